"""A T-maze with a delayed cue: a short signal at the start says which arm to take later.

bbd evolve examples/tmaze.py:TMaze --brain ctrnn
"""

import math

from bbd_controller import equations as eq


class TMaze(eq.CompiledFloor):
    default_robot = "turtlebot3"
    defaults = {
        "duration_s": 35,
        "lidar.rays": 24,  # Enough for three sectors, and quick to simulate.
        "network.tau_s": [0.2, 10],
        "evolution.generations": 400,
    }

    class Config(eq.FloorConfig):
        cue_s: float = eq.setting("How long the cue is shown.", 0, 100, default=2.0)
        stem_m: float = eq.setting("The farthest start from the junction.", 0, 10, default=1.5)
        nearest_m: float = eq.setting("The nearest start.", 0, 10, default=0.0)

    @staticmethod
    def parts(config, draw):
        side = draw.choice([-1, 1])  # Right or left, for each trial.
        start_m = -draw.uniform(config.nearest_m, config.stem_m)  # Short delays are learnt first.
        back_m = -config.stem_m - 0.6
        half = [(back_m, 0), (back_m, 0.6), (0, 0.6), (0, 2), (1.2, 2), (1.2, 0)]
        return {
            "walls": eq.Walls(half, [(x_m, -y_m) for x_m, y_m in half]),
            "start": eq.Start(start_m, draw.uniform(-0.15, 0.15), draw.uniform(-0.3, 0.3)),
            "wheels": eq.WheelFaults(lag_s=(0, 0.2), gain=(0.9, 1.1)),
            "lidar": eq.Lidar(sectors=3, view_rad=math.pi),
            "cue": eq.TimedCue(side, until_s=config.cue_s),
            "goal": eq.Zone(0.6, 1.4 * side, radius_m=0.5),
            "wrong_arm": eq.Zone(0.6, -1.4 * side, radius_m=0.5, colour=(0.8, 0.4, 0)),
        }

    @staticmethod
    @eq.equation
    def step(world):
        world.done = eq.larger(world.goal.inside, world.wrong_arm.inside)

    @staticmethod
    def score(config, world):
        reached, wrong = world.goal.inside, world.wrong_arm.inside
        fitness = reached - wrong - world.goal.distance_m / 3  # The distance gives a slope.
        return eq.Score(reached, fitness, {"wrong_arm": wrong, "time_s": world.time_s})
