"""The catcher's task: objects fall one after another, to be caught or avoided as instructed."""

import math
from collections.abc import Iterator, Mapping
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bbd_controller.core.errors import UserError
from bbd_controller.core.scene import Beam, Handle
from bbd_controller.core.seeds import generator_state, uniform
from bbd_controller.core.signals import Outcome
from bbd_controller.experiments.base import Score
from bbd_controller.experiments.catcher.body import INSTRUCTION, RAYS, Rail
from bbd_controller.experiments.catcher.config import CatcherConfig
from bbd_controller.experiments.catcher.oscillator import INSTRUCTION_NEURON
from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.lanes import Lanes, Mask, fma, where
from bbd_controller.kernels.numerics import larger, sin_cos, uniform_sample
from bbd_controller.kernels.population import Layout, Values, scalars
from bbd_controller.runtime.vector_task import CompiledTask, VectorTask

_TRAINING_DROPS = 2  # The second tests a brain that is no longer at rest.
# Ignoring either the shape or the instruction scores one half, which gives a search no gradient.
# A small cost for not being under the object early in the drop provides one.
_TRACKING_WEIGHT, _TRACKING_TIME_SHARE = 0.15, 0.4
_FAR_RADII = 4  # A gap of this many body radii has the whole of that cost.
_COLOURS = (0.0, 0.45, 0.7), (0.84, 0.37, 0.0)  # Circles, and diamonds.


class Drop(NamedTuple):
    """Each field has one entry per agent."""

    offset_m: np.ndarray
    size_m: np.ndarray
    is_diamond: np.ndarray
    wants_diamond: np.ndarray  # The instruction.

    @property
    def half_width_m(self) -> np.ndarray:
        return np.asarray(self.size_m / np.where(self.is_diamond, math.sqrt(2), 2))


def draw_drop(config: CatcherConfig, seeds: ArrayLike, number: int) -> Drop:
    task = config.task
    shape, instruction = uniform(seeds, f"drop {number}", count=2)
    return Drop(
        uniform(seeds, f"offset {number}", task.offset_m)[0],
        uniform(seeds, f"size {number}", task.size_m)[0],
        shape < {"circle": 0, "diamond": 1}.get(task.shape, 0.5),
        instruction < {"circles": 0, "diamonds": 1}.get(task.instruction, 0.5),
    )


class Landing(NamedTuple):
    """Each field has one entry per agent."""

    drop: Drop
    x_m: np.ndarray  # Of the object.
    gap_m: np.ndarray
    caught: np.ndarray  # Any overlap along x. Anything else is an avoidance.
    fitness: np.ndarray

    @property
    def obeyed(self) -> np.ndarray:
        return np.asarray(self.caught == (self.drop.is_diamond == self.drop.wants_diamond))


@equation
def _ray_hits(world: Block, sin: Lanes, cos: Lanes) -> Mask:
    """Whether a ray from the agent's centre, within 45 degrees of upright, hits the object."""
    target, reach_m = world.object, world.rays.reach_m
    x_m, y_m, half_m = target.x_m - world.body.x_m, target.height_m, target.half_width_m
    across_m = fma(x_m, cos, -y_m * sin)
    beyond_m = larger(fma(x_m, sin, fma(y_m, cos, -reach_m)), 0)
    circle = fma(beyond_m, beyond_m, across_m * across_m) < half_m * half_m
    # The ray passes between the side corners, and its tip is past both lower edges.
    tip_inside = abs(fma(-reach_m, sin, x_m)) + fma(-reach_m, cos, y_m) < half_m
    diamond = (abs(across_m) < half_m * cos) & tip_inside
    return ((target.is_diamond > 0) & diamond) | (~(target.is_diamond > 0) & circle)


@equation
def _sense(world: Block) -> None:
    rays, last = world.rays, len(world.hits) - 1
    if world.tick == world.release_tick:
        world.object.x_m = world.body.x_m + world.object.offset_m
    if world.tick < world.release_tick:
        for ray in range(last + 1):
            world.hits[ray] = 0.0
    else:
        fan_turn = fma(rays.opening_turn, world.body.focus, rays.shut_turn)
        for ray in range(last // 2 + 1):
            sin, cos = sin_cos(fan_turn * (0.5 - ray / last))
            world.hits[ray] = where(_ray_hits(world, -sin, cos), 1, 0)
            world.hits[last - ray] = where(_ray_hits(world, sin, cos), 1, 0)
    for ray in range(last + 1):
        draw, world.generator = uniform_sample(world.generator)
        world.hits[ray] = where(draw < world.noise, 1 - world.hits[ray], world.hits[ray])


@equation
def _step(world: Block) -> None:
    if world.tick > world.release_tick:
        world.object.height_m -= world.object.fall_m


class CatcherTrials(VectorTask):
    """Agents keep their state from drop to drop."""

    body_type, lane_keys = Rail, ()
    variants = 4  # Both shapes, under both instructions.
    sense, step = _sense, _step

    @classmethod
    def readings(cls, config: CatcherConfig) -> Mapping[str, str]:
        return {RAYS: "hits", INSTRUCTION.name: "instruction"}

    @classmethod
    def layout(cls, config: CatcherConfig) -> Layout:
        return {
            "hits": (config.rays.count,),
            "instruction": (1,),
            "release_tick": int,  # When the current drop's pause ends.
            "object": scalars("x_m height_m fall_m half_width_m is_diamond offset_m"),
            "rays": scalars("shut_turn opening_turn reach_m"),
            **scalars("noise generator"),
        }

    @classmethod
    def values(cls, config: CatcherConfig, seeds: ArrayLike) -> Values:
        shut_turn, open_turn = np.divide(config.rays.fan_rad, math.tau)
        return {
            "object": {"fall_m": config.task.fall_mps * config.dt_s},
            "rays": {
                "shut_turn": shut_turn,
                "opening_turn": open_turn - shut_turn,
                "reach_m": config.body.radius_m + config.rays.length_m,
            },
            "noise": config.rays.noise,
            "generator": generator_state(seeds, "ray noise"),
        }

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.landings: list[Landing] = []

    def release(self, drop: Drop) -> None:
        """Begin a drop, with its pause."""
        self.drop, config = drop, self.config
        falling: Values = {
            "height_m": config.task.height_m,
            "offset_m": drop.offset_m,
            "half_width_m": drop.half_width_m,
            "is_diamond": drop.is_diamond,
        }
        self.state.fill({"object": falling, "instruction": drop.wants_diamond})
        self.state.fill({"release_tick": self.tick + config.pause_ticks})

    def stages(self) -> Iterator[int]:
        """To evaluate, a trial is as many whole drops as fit in `duration_s`, and at least one."""
        numbers = {"evolve": range(_TRAINING_DROPS), "evaluate": range(self.config.drops_per_trial)}
        for number in numbers.get(self.mode, count()):
            drop = draw_drop(self.config, self.seeds, number)
            is_diamond = drop.is_diamond ^ (self.variant % 2 == 1)
            wants_diamond = drop.wants_diamond ^ (self.variant >= 2)
            yield from self._run_drop(Drop(drop.offset_m, drop.size_m, is_diamond, wants_diamond))

    def _run_drop(self, drop: Drop) -> Iterator[int]:
        config, state, ticks = self.config, self.state, self.config.ticks_per_drop
        self.release(drop)
        far_m, tracked = _FAR_RADII * config.body.radius_m, round(_TRACKING_TIME_SHARE * ticks)
        decided = (config.pause_ticks + ticks) // 2
        is_self_instructed = config.task.instruction == "oscillator" and self.mode == "evaluate"
        if is_self_instructed and "brain.rate" not in state:
            raise UserError("only a CTRNN with the oscillator is scored without instructions")
        done = 0
        for stop in sorted({tracked, decided if is_self_instructed else tracked, ticks}):
            yield stop - done
            done, gap_m = stop, np.abs(state["object.x_m"] - state["body.x_m"])
            if stop == tracked:
                astray = np.minimum(gap_m / far_m, 1)
            if stop == decided and is_self_instructed:
                drop = drop._replace(wants_diamond=state["brain.rate"][INSTRUCTION_NEURON] > 0.5)
        # The reward is full from one body radius on the right side of touching.
        clearance_m = gap_m - (config.body.radius_m + drop.half_width_m)
        avoided = np.clip(0.5 + clearance_m / (2 * config.body.radius_m), 0, 1)
        reward = np.where(drop.is_diamond == drop.wants_diamond, 1 - avoided, avoided)
        caught, fitness = clearance_m < 0, reward - _TRACKING_WEIGHT * astray
        self.landings.append(Landing(drop, state["object.x_m"], gap_m, caught, fitness))

    def progress(self) -> np.ndarray:
        earned = sum((each.fitness for each in self.landings), np.zeros(len(self.seeds)))
        return np.asarray(earned / self.config.drops_per_trial)

    def score(self) -> Score:
        """Success is the share of the drops on which it did as instructed."""
        rows = [
            (each.obeyed, each.caught, each.fitness, each.drop.is_diamond, each.drop.wants_diamond)
            for each in self.landings
        ]
        obeyed, caught, fitness, is_diamond, wants_diamond = np.swapaxes(rows, 0, 1)
        shares = {
            "told_diamonds": wants_diamond,
            "told_diamonds_obeyed": wants_diamond * obeyed,
            "diamonds": is_diamond,
            "diamonds_caught": is_diamond * caught,
            "caught": caught,
        }
        metrics = {name: values.mean(axis=0) for name, values in shares.items()}
        return Score(obeyed.mean(axis=0), fitness.mean(axis=0), metrics)


class CatcherTask(CompiledTask):
    vector_type = CatcherTrials

    def sense(self) -> dict[str, Any]:
        readings = super().sense()
        if self.config.task.instruction == "oscillator" and self.trial.mode != "evolve":
            del readings[INSTRUCTION.name]
        return readings

    def handles(self) -> list[Handle]:
        """There is no object during the pause before a drop."""
        if self.trial.tick < self.state["release_tick"].item():
            return []
        x_m, height_m = (self.state[f"object.{name}"].item() for name in ("x_m", "height_m"))
        is_diamond = self.trial.drop.is_diamond.item()
        width_m = 2 * self.trial.drop.half_width_m.item()
        z_m = height_m + self.config.body.wheel_radius_m  # Heights count from the body's centre.
        handle = Handle("object", x_m, 0.0, width_m, _COLOURS[is_diamond], z_m)
        if is_diamond:
            return [handle._replace(shape="diamond", label="diamond")]
        return [handle._replace(label="circle")]

    def move(self, name: str, x_m: float, y_m: float, z_m: float) -> None:
        """The object moves only along x, so that it still lands on time."""
        self.state.view("object.x_m")[0] = x_m

    def beams(self) -> list[Beam]:
        body, rays, x_m = self.config.body, self.config.rays, self.body.odometry.x_m
        shut_rad, open_rad = rays.fan_rad
        fan_rad = shut_rad + (open_rad - shut_rad) * self.state["body.focus"].item()
        reach_m, z_m, beams = body.radius_m + rays.length_m, body.wheel_radius_m, []
        for ray, hit in enumerate(self.state.view("hits").tolist()):
            angle_rad = fan_rad * (ray / (rays.count - 1) - 0.5)
            tip_m = x_m + reach_m * math.sin(angle_rad), 0.0, z_m + reach_m * math.cos(angle_rad)
            beams.append(Beam((x_m, 0.0, z_m), tip_m, bool(hit)))
        return beams

    def outcome(self) -> Outcome:
        config = self.config
        told = (None, None) if config.task.instruction == "oscillator" else ("circles", "diamonds")
        drops = [
            {
                "time_s": number * config.ticks_per_drop * config.dt_s,
                "shape": "diamond" if drop.is_diamond.item() else "circle",
                "size_m": drop.size_m.item(),
                "x_m": x_m.item(),
                "told": told[drop.wants_diamond.item()],
                "gap_m": gap_m.item(),
                "caught": caught.item(),
            }
            for number, (drop, x_m, gap_m, caught, _) in enumerate(self.trial.landings, 1)
        ]
        return {"drops": drops}
