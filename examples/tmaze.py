"""A T-maze with a delayed cue: a signal at the start says which arm to take at the far end.

bbd evolve examples/tmaze.py:TMaze --brain ctrnn
"""

import math

from bbd_controller import equations as eq


class TMaze(eq.CompiledFloor):
    default_robot = "turtlebot3"
    defaults = {"duration_s": 30, "lidar.rays": 40}  # Few rays are quick to simulate.

    class Config(eq.FloorConfig):
        stem_m: float = eq.setting("From the start to the junction.", 0.5, 10, default=1.5)
        cue_s: float = eq.setting("How long the cue is shown.", 0, 100, default=1.0)

    @staticmethod
    def parts(config, draw):
        side = draw.choice([-1, 1])  # Right or left, for each trial.
        near_m, far_m = config.stem_m, config.stem_m + 1.2
        half = [(-0.6, 0), (-0.6, 0.6), (near_m, 0.6), (near_m, 2), (far_m, 2), (far_m, 0)]
        return {
            "walls": eq.Walls(half, [(x_m, -y_m) for x_m, y_m in half]),
            "start": eq.Start(y_m=draw.uniform(-0.15, 0.15), heading_rad=draw.uniform(-0.3, 0.3)),
            "wheels": eq.WheelFaults(lag_s=(0, 0.2), gain=(0.9, 1.1)),
            "lidar": eq.Lidar(sectors=3, view_rad=math.pi),
            "cue": eq.TimedCue(side, until_s=config.cue_s),
            "goal": eq.Zone(near_m + 0.6, 1.4 * side, radius_m=0.5),
            "wrong_arm": eq.Zone(near_m + 0.6, -1.4 * side, radius_m=0.5, colour=(0.8, 0.4, 0)),
        }

    @staticmethod
    @eq.equation
    def step(world):
        world.done = eq.larger(world.goal.inside, world.wrong_arm.inside)

    @staticmethod
    def score(config, world):
        """Nearness to the goal gives evolution a slope to climb."""
        reached = world.goal.inside
        fitness = reached + 1 / (1 + world.goal.distance_m)
        return eq.Score(reached, fitness, {"wrong_arm": world.wrong_arm.inside})
