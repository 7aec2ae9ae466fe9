"""An experiment of your own: find one lamp on an open floor, and stay by it."""

import cmath
import math

import numpy as np

from bbd_controller.adapters.light_sensors import LightSensors
from bbd_controller.core.config import setting
from bbd_controller.core.signals import LIGHTS_TOPIC, Scenery
from bbd_controller.experiments.base import Score
from bbd_controller.experiments.floor import Floor, FloorConfig, floor_experiment

FACING = np.exp([1j * math.pi / 3, -1j * math.pi / 3])  # Of the left and the right sensor.


class Config(FloorConfig):
    lamp_m: float = setting("How far away the lamp is.", 0.5, 10, default=2.0)
    arrival_m: float = setting("Within this distance the robot is there.", 0.05, 1, default=0.4)
    dark_level: float = setting("What a sensor reads with the lamp off.", 0, 0.9, default=0.0)


def lamp_at_m(config, seed):
    """Return x + y * 1j."""
    return cmath.rect(config.lamp_m, np.random.default_rng(seed).uniform(0, math.tau))


def scenery(config, seed):
    lamp_m = lamp_at_m(config, seed)
    return Scenery((lamp_m.real, lamp_m.imag), config.arrival_m, [])


class Room(Floor):
    """The robot should find the lamp, and stay by it."""

    def __init__(self, config, seed):
        super().__init__(config, seed)
        self.lamp_m = lamp_at_m(config, seed)

    def to_lamp_m(self):
        """Return ahead + left * 1j."""
        x_m, y_m, heading_rad, _ = self.pose
        return (self.lamp_m - complex(x_m, y_m)) * cmath.rect(1, -heading_rad)

    def sense(self):
        distance_m, bearing_rad = cmath.polar(self.to_lamp_m())
        facing = np.maximum((cmath.rect(1, bearing_rad) / FACING).real, 0)
        light, dark = facing / (1 + (distance_m / 1.5) ** 2), self.config.dark_level
        readings = dark + (1 - dark) * np.array([*light, 0, 0], np.float32)
        return super().sense() | {LIGHTS_TOPIC: readings}

    def outcome(self):
        away_m = abs(self.to_lamp_m())
        return {"final_distance_m": away_m, "summary": f"Ended {away_m:.2f} m from the lamp."}


def judge(config, outcome):
    away_m = outcome["final_distance_m"]
    return Score(success=away_m < config.arrival_m, fitness=1 / (1 + away_m))


PHOTOTAXIS = floor_experiment(
    Config,
    Room,
    senses=lambda config: [LightSensors(config.dark_level)],
    scenery=scenery,
    judge=judge,
    defaults={"brain": "vehicle.py:Vehicle", "duration_s": 20},
)
