"""The task tick by tick, for one robot: the brain's side and the simulated world's."""

import math
from typing import Any

import numpy as np

from bbd_controller.adapters.hearing import CALIBRATION_S
from bbd_controller.adapters.range_rate import RangeRate
from bbd_controller.adapters.wheels import Wheels
from bbd_controller.brains.started import started
from bbd_controller.core import nao
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.runner import TickRunner
from bbd_controller.core.scene import GOAL, Handle
from bbd_controller.core.signals import (
    AUDIO_TOPIC,
    JOINTS_TOPIC,
    ODOMETRY_TOPIC,
    RANGE_TOPIC,
    SCAN_TOPIC,
    Audio,
    Odometry,
    Outcome,
    Readings,
    Twist,
)
from bbd_controller.experiments.phonotaxis import scores, task
from bbd_controller.experiments.phonotaxis.config import PhonotaxisConfig
from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.population import Population, scalars
from bbd_controller.sim import arena
from bbd_controller.sim.acoustics import SoundField

_BEACON_M, _BEACON_COLOUR = 0.2, (0.84, 0.37, 0.0)


def make_runner(config: PhonotaxisConfig, file: BrainFile, seed: int) -> TickRunner:
    brain = started(file, config.dt_s, seed, config.tuning)
    return TickRunner(brain, [RangeRate(config.task.max_jump_m, config.dt_s)], Wheels(config.body))


@equation
def _sense(world: Block) -> None:
    world.range_m = task.sense_world(world)


@equation
def _advance(world: Block) -> None:
    task.move_world(world, world.linear_mps, world.angular_radps)
    world.tick += 1
    task.score_world(world)
    world.over = task.all_stopped(world, world.halted)


class PhonotaxisWorld:
    def __init__(self, config: PhonotaxisConfig, seed: int) -> None:
        self._config = config
        live = scalars("range_m linear_mps angular_radps halted")
        self.state = state = Population({**task.world_layout(config), **live, "over": int})
        state.fill(task.world_values(config, seed))
        state.bind(task.begin_world)()
        self._sense, self._advance = state.bind(_sense), state.bind(_advance)
        self._scan = arena.empty_scan(config.lidar)
        self._tick, self._over, self._ranges_m = map(state.view, ("tick", "over", "scan.ranges_m"))
        self._range_m, self._linear_mps, self._angular_radps, self._halted = map(state.view, live)
        self._body = [
            state.view(f"body.{name}")
            for name in ("x_m", "y_m", "heading_turn", "left_mps", "right_mps")
        ]
        self._beacon_m = state.view("beacon.x_m"), state.view("beacon.y_m")
        self._sound = None
        if config.listens:
            room_m = (config.arena.length_m, config.arena.width_m) if config.arena.walls else None
            beacon_m = task.scenery(config, seed).goal_m
            assert beacon_m is not None
            self._sound = SoundField(config.hearing, config.acoustics, room_m, beacon_m, seed)

    def sense(self) -> Readings:
        self._sense()
        x_m, y_m, heading_turn, left_mps, right_mps = (value.item() for value in self._body)
        twist = Twist(
            (left_mps + right_mps) / 2, (right_mps - left_mps) / self._config.body.track_m
        )
        tick, readings = self._tick.item(), dict[str, Any]()
        if self._sound:
            speed_mps = max(abs(left_mps), abs(right_mps))
            duration_s = self._config.dt_s if tick else CALIBRATION_S
            samples = self._sound.render(x_m, y_m, speed_mps, duration_s)
            readings[AUDIO_TOPIC] = Audio(samples, self._config.acoustics.rate_hz)
        else:
            readings[RANGE_TOPIC] = self._range_m.item()
        readings[ODOMETRY_TOPIC] = Odometry(x_m, y_m, heading_turn * math.tau, twist)
        if self._config.has_joints:
            readings[JOINTS_TOPIC] = dict(nao.STANDING)
        if self._config.lidar.fitted and tick % self._config.ticks_per_scan == 0:
            ranges_m = self._ranges_m if self._config.arena.walls else self._scan.ranges_m
            readings[SCAN_TOPIC] = self._scan._replace(ranges_m=ranges_m.copy())
        return readings

    def handles(self) -> list[Handle]:
        x_m, y_m = (value.item() for value in self._beacon_m)
        return [Handle(GOAL, x_m, y_m, _BEACON_M, _BEACON_COLOUR)]

    def move(self, name: str, x_m: float, y_m: float, z_m: float) -> None:
        room = self._config.arena
        if room.walls:
            half_m = np.array([room.length_m, room.width_m]) / 2 - room.margin_m
            x_m, y_m = np.clip((x_m, y_m), -half_m, half_m)
        self._beacon_m[0][0], self._beacon_m[1][0] = x_m, y_m
        if self._sound:
            self._sound.move_beacon((x_m, y_m))

    def advance(self, command: Twist, halted: bool) -> bool:
        self._linear_mps[0], self._angular_radps[0] = command
        self._halted[0] = halted
        self._advance()
        return bool(self._over.item())

    def outcome(self) -> Outcome:
        result = scores.score(self.state, self._config)
        return {
            "arrived": result.arrived.item(),
            "touched_wall": result.touched_wall.item(),
            "start_distance_m": result.start_m.item(),
            "final_distance_m": result.final_m.item(),
            "arrival_s": scores.finite_or_none(result.arrival_s),
            "efficiency": result.efficiency.item(),
            "f_d": result.f_d.item(),
            "f_p": result.f_p.item(),
        }
