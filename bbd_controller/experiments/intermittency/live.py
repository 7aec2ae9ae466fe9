"""The chase tick by tick, for one robot: the brain's side and the simulated world's."""

import math
from typing import Any

import numpy as np

from bbd_controller.adapters.light_sensors import LightSensors
from bbd_controller.adapters.wheels import Wheels
from bbd_controller.brains.started import started
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.runner import TickRunner
from bbd_controller.core.signals import (
    LIGHTS_TOPIC,
    ODOMETRY_TOPIC,
    SCAN_TOPIC,
    Mark,
    Odometry,
    Outcome,
    Readings,
    Twist,
)
from bbd_controller.experiments.intermittency import task
from bbd_controller.experiments.intermittency.config import IntermittencyConfig
from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.population import Population, scalars
from bbd_controller.runtime.scene_tracker import Handle
from bbd_controller.sim import arena

_BODY = "x_m y_m heading_turn left_mps right_mps"
_PREY_SIZE_M, _PREY_COLOUR = 0.08, (0.9, 0.6, 0.0)
_FARTHEST_M = 1000
_MOST_CATCHES_LISTED = 200


def make_runner(config: IntermittencyConfig, file: BrainFile, seed: int) -> TickRunner:
    brain = started(file, config.dt_s, seed, config.tuning)
    return TickRunner(brain, [LightSensors(config.sensing.dark_level)], Wheels(config.body))


@equation
def _advance(world: Block) -> None:
    task.move_world(world, world.linear_mps, world.angular_radps)
    world.tick += 1


class ToadWorld:
    """An open floor, on which a new prey follows each one that is caught."""

    def __init__(self, config: IntermittencyConfig, seed: int) -> None:
        self._config, command = config, scalars("linear_mps angular_radps")
        self.state = state = Population({**task.world_layout(config), **command})
        state.fill(task.world_values(config, seed))
        self._sense, self._advance = state.bind(task.sense_world), state.bind(_advance)
        self._linear_mps, self._angular_radps = map(state.view, command)
        self._tick, self._readings, self._catches, *self._prey_m = map(
            state.view, ("tick", "eyes.readings", "score.catches", "prey.x_m", "prey.y_m")
        )
        self._body = [state.view(f"body.{name}") for name in _BODY.split()]
        self._scan, self._caught = arena.empty_scan(config.lidar), list[dict[str, float]]()

    def sense(self) -> Readings:
        self._sense()
        x_m, y_m, heading_turn, left_mps, right_mps = (value.item() for value in self._body)
        turning_radps = (right_mps - left_mps) / self._config.body.track_m
        twist = Twist((left_mps + right_mps) / 2, turning_radps)
        dark = np.float32(self._config.sensing.dark_level)
        readings: dict[str, Any] = {
            LIGHTS_TOPIC: dark + (1 - dark) * self._readings,
            ODOMETRY_TOPIC: Odometry(x_m, y_m, heading_turn * math.tau, twist),
        }
        if self._config.lidar.fitted and self._tick.item() % self._config.ticks_per_scan == 0:
            readings[SCAN_TOPIC] = self._scan
        return readings

    def advance(self, command: Twist, halted: bool) -> bool:
        self._linear_mps[0], self._angular_radps[0] = command
        self._advance()
        if len(self._caught) < min(self._catches.item(), _MOST_CATCHES_LISTED):
            time_s = self._tick.item() * self._config.dt_s
            self._caught.append(
                {"time_s": time_s, "x_m": self._body[0].item(), "y_m": self._body[1].item()}
            )
        return False

    def marks(self) -> list[Mark]:
        x_m, y_m = (value.item() for value in self._prey_m)
        return [Mark(x_m, y_m, _PREY_SIZE_M, _PREY_COLOUR)]

    def handles(self) -> list[Handle]:
        return [Handle("prey", *mark[:4]) for mark in self.marks()]

    def move(self, name: str, x_m: float, y_m: float, z_m: float) -> None:
        self._prey_m[0][0], self._prey_m[1][0] = np.clip((x_m, y_m), -_FARTHEST_M, _FARTHEST_M)

    def outcome(self) -> Outcome:
        scores = task.scores(self.state, self._config.dt_s)
        return {
            "catches": int(self._catches.item()),
            **{name: score.item() for name, score in scores.items()},
            "caught": list(self._caught),
        }
