"""The task tick by tick, for one robot: the brain's side and the simulated world's."""

import colorsys
import math
from typing import Any

import numpy as np

from bbd_controller.adapters.colours import Colours
from bbd_controller.adapters.light_sensors import LightSensors
from bbd_controller.adapters.wheels import MOTORS, Wheels
from bbd_controller.brains.started import started
from bbd_controller.core.brain import Channel, Signals
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.runner import TickRunner
from bbd_controller.core.scene import Handle
from bbd_controller.core.signals import (
    IMAGE_TOPIC,
    LIGHTS_TOPIC,
    ODOMETRY_TOPIC,
    SCAN_TOPIC,
    Odometry,
    Outcome,
    Readings,
    Twist,
)
from bbd_controller.experiments.preference import sight, task
from bbd_controller.experiments.preference.config import PreferenceConfig
from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.population import Population, scalars
from bbd_controller.sim import arena, drive
from bbd_controller.sim.lamps import LampCamera

_COMMAND, _BODY = "linear_mps angular_radps", "x_m y_m heading_turn left_mps right_mps"
_LAMPS = "light A", "light B"


class _NeverHalting(Wheels):
    channels: tuple[Channel, ...] = (MOTORS,)

    def adapt(self, outputs: Signals) -> tuple[Twist, bool]:
        return super().adapt({**outputs, "halted": np.zeros(1)})


def make_runner(config: PreferenceConfig, file: BrainFile, seed: int) -> TickRunner:
    sensing, brain = config.sensing, started(file, config.dt_s, seed, config.tuning)
    if sensing.kind == "camera":
        return TickRunner(brain, [Colours(sensing.hues_deg)], _NeverHalting(config.body))
    return TickRunner(brain, [LightSensors(sensing.dark_level)], _NeverHalting(config.body))


@equation
def _sense(world: Block) -> None:
    sight.look(world.sight, world.body, world.lights, world.tick)


@equation
def _advance(world: Block) -> None:
    drive.drive(world.body, world.linear_mps, world.angular_radps)
    world.tick += 1


class PreferenceWorld:
    """An open floor, on which one pair of lights follows another."""

    def __init__(self, config: PreferenceConfig, seed: int) -> None:
        self._config, self._seed = config, seed
        self.state = state = Population({**task.world_layout(config), **scalars(_COMMAND)})
        state.fill(task.world_values(config, seed))
        self._sense, self._advance = state.bind(_sense), state.bind(_advance)
        self._linear_mps, self._angular_radps = map(state.view, _COMMAND.split())
        self._readings, *self._lights_m = (
            state.view(f"sight.{name}") for name in ("readings", "ahead_m", "left_m")
        )
        self._body = [state.view(f"body.{name}") for name in _BODY.split()]
        self._camera, sensing = None, config.sensing
        if sensing.kind == "camera":
            self._camera = LampCamera(
                sensing.width_px,
                sight.focal_widths(config),
                sensing.hues_deg,
                sensing.lamp_radius_m,
            )
        self._scan, self._ticks = arena.empty_scan(config.lidar), 0
        self._shown: list[dict[str, Any]] = []
        task.place(state, *task.draw_pair(config, seed, 0))

    def sense(self) -> Readings:
        self._sense()
        x_m, y_m, heading_turn, left_mps, right_mps = (value.item() for value in self._body)
        turning_radps = (right_mps - left_mps) / self._config.body.track_m
        twist = Twist((left_mps + right_mps) / 2, turning_radps)
        readings: dict[str, Any] = {
            ODOMETRY_TOPIC: Odometry(x_m, y_m, heading_turn * math.tau, twist)
        }
        if self._camera:
            readings[IMAGE_TOPIC] = self._camera.render(*self._lights_m)
        else:
            dark = np.float32(self._config.sensing.dark_level)
            readings[LIGHTS_TOPIC] = dark + (1 - dark) * self._readings
        if self._config.lidar.fitted and self._ticks % self._config.ticks_per_scan == 0:
            readings[SCAN_TOPIC] = self._scan
        return readings

    def handles(self) -> list[Handle]:
        sensing = self._config.sensing
        colours = (colorsys.hsv_to_rgb(hue / 360, 0.8, 0.9) for hue in sensing.hues_deg)
        return [
            Handle(name, x_m, y_m, 2 * sensing.lamp_radius_m, colour)
            for name, (x_m, y_m), colour in zip(_LAMPS, self._lights_at_m(), colours, strict=True)
        ]

    def move(self, name: str, x_m: float, y_m: float, z_m: float) -> None:
        self.state.view("lights.x_m")[_LAMPS.index(name)] = x_m
        self.state.view("lights.y_m")[_LAMPS.index(name)] = y_m

    def _lights_at_m(self) -> Any:
        return np.hstack([self.state[f"lights.{axis}_m"] for axis in "xy"]).tolist()

    def advance(self, command: Twist, halted: bool) -> bool:
        self._linear_mps[0], self._angular_radps[0] = command
        self._advance()
        self._ticks += 1
        if self._ticks % self._config.ticks_per_presentation == 0:
            final_m = task.distances_m(self.state)
            self._shown.append(
                {
                    "lights_m": self._lights_at_m(),
                    "final_distances_m": final_m.ravel().tolist(),
                    "chose": {0: "A", 1: "B"}.get(task.choice(self._config, final_m).item()),
                }
            )
            task.place(self.state, *task.draw_pair(self._config, self._seed, len(self._shown)))
        return False

    def outcome(self) -> Outcome:
        return {"presentations": list(self._shown)}
