"""The task tick by tick, for one agent: the brain's side and the simulated world's."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from bbd_controller.brains.started import started
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.runner import TickRunner
from bbd_controller.core.scene import Beam, Handle
from bbd_controller.core.signals import (
    ODOMETRY_TOPIC,
    RAYS_TOPIC,
    Odometry,
    Outcome,
    Readings,
    Twist,
)
from bbd_controller.experiments.catcher import channels, task
from bbd_controller.experiments.catcher.config import CatcherConfig
from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.population import Population, scalars

_COLOURS = (0.0, 0.45, 0.7), (0.84, 0.37, 0.0)  # Circles, and diamonds.


def make_runner(config: CatcherConfig, file: BrainFile, seed: int) -> TickRunner:
    brain = started(file, config.dt_s, seed, config.tuning)
    inputs = [channels.AsRead(channel) for channel in channels.inputs(config)]
    return TickRunner(brain, inputs, channels.Slider(config.body.top_speed_mps))


@equation
def _sense(world: Block) -> None:
    task.sense_world(world)


@equation
def _advance(world: Block) -> None:
    task.move_world(world, world.asked_mps, world.asked_focus)
    world.tick += 1


class CatcherWorld:
    """Drops one object after another. The body slides along x, and cannot turn."""

    def __init__(self, config: CatcherConfig, seed: int) -> None:
        self._config, self._seed = config, seed
        asked = scalars("asked_mps asked_focus")
        self.state = state = Population({**task.world_layout(config), **asked})
        state.fill({**task.world_values(config, seed), "asked_focus": task.FIRST_FOCUS})
        self._asked_mps, self._asked_focus = map(state.view, asked)
        self._tick, self._hits, self._x_m, self._speed_mps = map(
            state.view, ("tick", "rays.hits", "body.x_m", "body.speed_mps")
        )
        self._sense, self._advance = state.bind(_sense), state.bind(_advance)
        self._landed: list[dict[str, Any]] = []
        self._begin_drop()

    def _begin_drop(self) -> None:
        self._drop = task.draw_drop(self._config, self._seed, len(self._landed))
        task.begin_drop(self.state, self._config, self._drop)

    def sense(self) -> Readings:
        self._sense()
        readings = {
            RAYS_TOPIC: self._hits.copy(),
            ODOMETRY_TOPIC: Odometry(
                self._x_m.item(), 0.0, 0.0, Twist(self._speed_mps.item(), 0.0)
            ),
        }
        if self._config.task.instruction != "oscillator":
            readings[channels.INSTRUCTION.name] = self._drop.wants_diamond.astype(np.float32)
        return readings

    def handles(self) -> list[Handle]:
        """There is no object during the pause before a drop."""
        if self._tick.item() < self._config.pause_ticks:
            return []
        x_m, height_m = (self.state[f"object.{name}"].item() for name in ("x_m", "height_m"))
        is_diamond, width_m = self._drop.is_diamond.item(), 2 * self._drop.half_width_m.item()
        z_m = height_m + self._config.body.wheel_radius_m  # Heights count from the body's centre.
        thing = Handle("object", x_m, 0.0, width_m, _COLOURS[is_diamond], z_m)
        return [thing._replace(shape="diamond") if is_diamond else thing]

    def move(self, name: str, x_m: float, y_m: float, z_m: float) -> None:
        """Only sideways: it lands when its time is up."""
        self.state.view("object.x_m")[0] = x_m

    def beams(self) -> list[Beam]:
        body, rays, x_m = self._config.body, self._config.rays, self._x_m.item()
        shut_rad, open_rad = rays.fan_rad
        fan_rad = shut_rad + (open_rad - shut_rad) * self.state["body.focus"].item()
        reach_m, z_m, beams = body.radius_m + rays.length_m, body.wheel_radius_m, []
        for ray, hit in enumerate(self._hits.tolist()):
            lean_rad = fan_rad * (ray / (rays.count - 1) - 0.5)
            tip_m = x_m + reach_m * math.sin(lean_rad), 0.0, z_m + reach_m * math.cos(lean_rad)
            beams.append(Beam((x_m, 0.0, z_m), tip_m, bool(hit)))
        return beams

    def set_effectors(self, effectors: Mapping[str, float]) -> None:
        """A focus that is not named stays where it is."""
        self._asked_focus[0] = effectors.get(channels.FOCUS.name, self._asked_focus[0])

    def advance(self, command: Twist, halted: bool) -> bool:
        self._asked_mps[0] = command.linear_mps
        self._advance()
        if self._tick.item() == self._config.ticks_per_drop:
            self._land()
            self._begin_drop()
        return False

    def _land(self) -> None:
        drop, gap_m = self._drop, task.gap_m(self.state)
        told = "diamonds" if drop.wants_diamond.item() else "circles"
        self._landed.append(
            {
                "time_s": (len(self._landed) + 1) * self._config.ticks_per_drop * self._config.dt_s,
                "shape": "diamond" if drop.is_diamond.item() else "circle",
                "size_m": drop.size_m.item(),
                "x_m": self.state["object.x_m"].item(),
                "told": None if self._config.task.instruction == "oscillator" else told,
                "gap_m": gap_m.item(),
                "caught": task.is_caught(self._config, drop, gap_m).item(),
            }
        )

    def outcome(self) -> Outcome:
        return {"drops": list(self._landed)}
