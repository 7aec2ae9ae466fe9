"""A task with every stock part, and a compiled brain for it, as a user would write them."""

import math

import numpy as np

from bbd_controller import equations as eq


class Battery(eq.Part):
    @eq.equation
    def step(self, world):
        self.charge -= abs(world.left_mps + world.right_mps) * world.dt_s


class Difference(eq.CompiledInput):
    """The smoothed difference of two numbers."""

    @eq.equation
    def convert(self, reading, index):
        self.level += 0.5 * (reading[0] - reading[1] - self.level)
        return self.level


def stock_parts(config, draw):
    return {
        "room": eq.Walls([(-1, -1), (1.5, -1), (1.5, 1), (-1, 1), (-1, -1)], [(1, 0), (1, 1)]),
        "start": eq.Start(draw.uniform(-0.5, 0), draw.normal(0, 0.05), draw.uniform(-4, 4)),
        "wheels": eq.WheelFaults(lag_s=(0, 0.2), gain=(0.8, 1.2)),
        "lidar": eq.Lidar(sectors=3, view_rad=math.pi),
        "rays": eq.Rangefinders([0, math.pi / 2], reach_m=2),
        "bumper": eq.Bumper(),
        "near_lamp": eq.Lamp(0, 0.8),
        "far_lamp": eq.Lamp(1.25, 0.8, "B"),
        "beacon": eq.Beacon(1, -0.5, noise_m=0.001),
        "cue": eq.TimedCue([draw.choice([-1, 1]), 2], from_s=0.3, until_s=0.7),
        "smell": eq.Sensor(2),
        "goal": eq.Zone(0.3, 0, radius_m=0.3),
        "battery": Battery(charge=5),
        "totals": [0, 0],
    }


class Everything(eq.CompiledFloor):
    default_robot = "turtlebot3"
    defaults = {"duration_s": 6, "lidar.rays": 24, "limits.clearance_m": 0.01}  # noqa: RUF012
    parts = staticmethod(stock_parts)

    @staticmethod
    def senses(config):
        channel = eq.Channel("smell", (1,), "1")
        return [Difference("smell", channel, {"level": ()}, {"level": 0}, reading_size=2)]

    @eq.equation
    def sense(world):
        world.smell.value[0] = eq.exp(-world.goal.distance_m)
        world.smell.value[1] = 0.1 * eq.random_uniform(world)

    @eq.equation
    def step(world):
        world.totals[0] += world.touching
        world.totals[1] += eq.sin(world.heading_rad)
        world.done = eq.where(world.goal.stay_s > 1, 1, 0)

    @staticmethod
    def score(config, world):
        metrics = {"time_s": world.time_s, "touches": world.totals[0], "x_m": world.x_m}
        return eq.Score(world.done, world.battery.charge + world.totals[1], metrics)


class Mixer:
    inputs = "lidar", "rays", "bumper", "lights", "range_rate", "cue", "smell"
    outputs = "motors", "halted"
    gain = eq.Parameter(0.3, -1, 1)
    patience_s = eq.Parameter(100.0, 0, 100)
    weights = eq.Parameter([1.0, -1.0], -2, 2)
    turn = eq.State()
    age_s = eq.State(np.zeros(1))

    @eq.equation
    def begin(self):
        self.turn = 0.1 * eq.random_normal(self)

    @eq.equation
    def step(self):
        total = self.lidar[0] - self.rays[1] + self.bumper[0] + self.lights[0] + self.lights[3]
        total += self.range_rate[0] + self.cue[0] + self.smell[0] + eq.random_normal(self)
        self.turn += self.dt_s * (self.gain * total - self.turn)
        for wheel in range(2):
            self.motors[wheel] = 0.8 + self.weights[wheel] * eq.tanh(self.turn)
        self.age_s[0] += self.dt_s
        self.halted[0] = eq.where(self.age_s[0] > self.patience_s, 1, 0)
