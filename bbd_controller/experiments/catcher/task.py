"""The task as equations. Populations run them fused; a live run spreads them over nodes."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bbd_controller.brains.ctrnn import network
from bbd_controller.brains.ctrnn.tuning import tuned
from bbd_controller.core.seeds import generator_state, uniform
from bbd_controller.core.signals import Twist
from bbd_controller.experiments.catcher.config import CatcherConfig
from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.lanes import Lanes, Mask, fma, where
from bbd_controller.kernels.numerics import chance, clamp, larger, sin_cos
from bbd_controller.kernels.pairing import fill_by_brain
from bbd_controller.kernels.population import Layout, Population, Values, is_on, scalars, switch
from bbd_controller.kernels.rollout import fuse, roll_out
from bbd_controller.safety import limits

FIRST_FOCUS = 0.5


class Drop(NamedTuple):
    """One entry an agent."""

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


def world_layout(config: CatcherConfig) -> Layout:
    return {
        "tick": int,  # Of this drop, which begins with its pause.
        "pause_ticks": int,
        "body": scalars("x_m speed_mps focus dt_s"),
        "object": scalars("x_m height_m fall_m half_width_m is_diamond offset_m"),
        "rays": {"hits": (config.rays.count,), **scalars("shut_turn opening_turn reach_m")},
        **scalars("noise generator instruction"),
    }


def world_values(config: CatcherConfig, seeds: ArrayLike) -> Values:
    shut_turn, open_turn = np.divide(config.rays.fan_rad, math.tau)
    return {
        "pause_ticks": config.pause_ticks,
        "body": {"focus": FIRST_FOCUS, "dt_s": config.dt_s},
        "object": {"fall_m": config.task.fall_mps * config.dt_s},
        "rays": {
            "shut_turn": shut_turn,
            "opening_turn": open_turn - shut_turn,
            "reach_m": config.body.radius_m + config.rays.length_m,
        },
        "noise": config.rays.noise,
        "generator": generator_state(seeds, "ray noise"),
    }


def begin_drop(world: Population, config: CatcherConfig, drop: Drop) -> None:
    falling: Values = {
        "height_m": config.task.height_m,
        "offset_m": drop.offset_m,
        "half_width_m": drop.half_width_m,
        "is_diamond": drop.is_diamond,
    }
    world.fill({"tick": 0, "object": falling, "instruction": drop.wants_diamond})


def gap_m(world: Population) -> np.ndarray:
    return np.asarray(np.abs(world["object.x_m"] - world["body.x_m"]))


def is_caught(config: CatcherConfig, drop: Drop, final_gap_m: np.ndarray) -> np.ndarray:
    """A catch is any overlap along x as the object lands. Anything else is an avoidance."""
    return np.asarray(final_gap_m < config.body.radius_m + drop.half_width_m)


@equation
def _meets(world: Block, sin: Lanes, cos: Lanes) -> Mask:
    """Whether a ray from the agent's centre, within 45 degrees of upright, meets the object."""
    it, reach_m = world.object, world.rays.reach_m
    x_m, y_m, half_m = it.x_m - world.body.x_m, it.height_m, it.half_width_m
    across_m = fma(x_m, cos, -y_m * sin)
    beyond_m = larger(fma(x_m, sin, fma(y_m, cos, -reach_m)), 0)
    circle = fma(beyond_m, beyond_m, across_m * across_m) < half_m * half_m
    # The ray passes between the side corners, and its tip is past both lower edges.
    tip_inside = abs(fma(-reach_m, sin, x_m)) + fma(-reach_m, cos, y_m) < half_m
    diamond = (abs(across_m) < half_m * cos) & tip_inside
    return ((it.is_diamond > 0) & diamond) | (~(it.is_diamond > 0) & circle)


@equation
def sense_world(world: Block) -> None:
    rays, last = world.rays, len(world.rays.hits) - 1
    if world.tick == world.pause_ticks:
        world.object.x_m = world.body.x_m + world.object.offset_m
    if world.tick < world.pause_ticks:
        for ray in range(last + 1):
            rays.hits[ray] = 0.0
    else:
        fan_turn = fma(rays.opening_turn, world.body.focus, rays.shut_turn)
        for ray in range(last // 2 + 1):
            sin, cos = sin_cos(fan_turn * (0.5 - ray / last))
            rays.hits[ray] = where(_meets(world, -sin, cos), 1, 0)
            rays.hits[last - ray] = where(_meets(world, sin, cos), 1, 0)
    for ray in range(last + 1):
        draw, world.generator = chance(world.generator)
        rays.hits[ray] = where(draw < world.noise, 1 - rays.hits[ray], rays.hits[ray])


@equation
def move_world(world: Block, speed_mps: Lanes, focus: Lanes) -> None:
    world.body.speed_mps, world.body.focus = speed_mps, clamp(focus, 0.0, 1.0)
    world.body.x_m = fma(speed_mps, world.body.dt_s, world.body.x_m)
    if world.tick >= world.pause_ticks:
        world.object.height_m -= world.object.fall_m


@equation
def _observe(trial: Block) -> None:
    network.observe(trial.brain)


@equation
def _sense(trial: Block) -> None:
    sense_world(trial)
    rays = len(trial.rays.hits)
    for ray in range(rays):
        trial.brain.inputs[ray] = trial.rays.hits[ray]
    for last in range(rays, len(trial.brain.inputs)):  # A self-instructing brain has none.
        trial.brain.inputs[last] = trial.instruction


@equation
def _act(trial: Block) -> None:
    speed_mps = trial.brain.outputs[0] * trial.top_speed_mps
    if is_on(trial.limited):
        limits.limit(trial.limiter, speed_mps, trial.limiter.angular_radps)
        speed_mps = trial.limiter.linear_mps
    move_world(trial, speed_mps, trial.brain.outputs[1])


@equation
def _never_done(trial: Block) -> bool:
    return False


_ROLLOUT = fuse(_sense, network.step, _act, _never_done)


class Catchers:
    """Every brain on every seed, brain by brain. They keep their state from drop to drop."""

    def __init__(
        self, config: CatcherConfig, parameters: network.Parameters, seeds: np.ndarray, workers: int
    ) -> None:
        self._workers = workers
        neurons, brains = parameters["bias"].shape
        self.seeds, top_mps = np.tile(seeds, brains), config.body.top_speed_mps
        layout: Layout = {
            "ticks": int,
            "limited": switch(limits.can_bind(config.limits, Twist(top_mps, 0), config.dt_s)),
            "brain": network.layout(parameters),
            "limiter": limits.LAYOUT,
            **scalars("top_speed_mps"),
            **world_layout(config),
        }
        self.state = state = Population(layout, len(self.seeds))
        constants = network.constants(
            tuned(parameters, config.tuning), layout["brain"], config.dt_s
        )
        fill_by_brain(state, "brain", constants, len(seeds))
        state.fill(
            {
                "brain": network.initial_state(self.seeds, neurons),
                "limiter": limits.constants(config.limits, config.dt_s),
                "top_speed_mps": top_mps,
                **world_values(config, self.seeds),
            }
        )
        state.bind(_observe)()

    def run(self, until_tick: int) -> np.ndarray:
        """Go on with the present drop, and return each gap; NaN for a brain that diverged."""
        self.state.fill({"ticks": until_tick})
        roll_out(_ROLLOUT, self.state, self._workers)
        return np.where(np.isfinite(self.state["brain.state"]).all(0), gap_m(self.state), np.nan)
