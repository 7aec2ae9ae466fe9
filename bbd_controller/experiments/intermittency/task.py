"""The chase as equations. Populations run them fused; a live run spreads them over nodes."""

import math
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from bbd_controller.adapters import wheels
from bbd_controller.brains.intermittent import toad
from bbd_controller.core.seeds import generator_state, uniform
from bbd_controller.experiments.intermittency.config import IntermittencyConfig
from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.lanes import Lanes, Mask, fma, sqrt, where
from bbd_controller.kernels.numerics import chance, larger, sin_cos
from bbd_controller.kernels.population import Layout, Population, Values, scalars
from bbd_controller.kernels.rollout import fuse, roll_out
from bbd_controller.safety import limits
from bbd_controller.sim import drive

_DIAGONAL = math.sqrt(0.5)


def world_layout(config: IntermittencyConfig) -> Layout:
    return {
        "tick": int,
        "body": drive.layout(config.disturbances),
        "prey": scalars("x_m y_m heading_turn step_m dart_chance range_m caught_m generator"),
        "eyes": {"readings": (4,), **scalars("half_m2 blurred_mps")},
        "score": scalars("catches going_ticks aim_sum"),
    }


def world_values(config: IntermittencyConfig, seeds: ArrayLike) -> Values:
    prey = config.prey
    (bearing_rad,) = uniform(seeds, "bearing", (0, math.tau))
    return {
        "body": drive.constants(config.body, config.disturbances, seeds, config.dt_s),
        "prey": {
            "x_m": prey.range_m * np.cos(bearing_rad),
            "y_m": prey.range_m * np.sin(bearing_rad),
            "heading_turn": uniform(seeds, "heading", (-0.5, 0.5))[0],
            "step_m": uniform(seeds, "speed", prey.speed_mps)[0] * config.dt_s,
            "dart_chance": -math.expm1(-prey.darts_hz * config.dt_s),
            "range_m": prey.range_m,
            "caught_m": prey.caught_m,
            "generator": generator_state(seeds, "prey"),
        },
        "eyes": {
            "half_m2": config.sensing.half_distance_m**2,
            "blurred_mps": config.sensing.blurred_mps,
        },
    }


@equation
def _from_toad(world: Block) -> tuple[Lanes, Lanes, Lanes]:
    """Return how far the prey is ahead, to the left, and away."""
    sin, cos = sin_cos(world.body.heading_turn)
    east_m, north_m = world.prey.x_m - world.body.x_m, world.prey.y_m - world.body.y_m
    ahead_m, left_m = fma(east_m, cos, north_m * sin), fma(north_m, cos, -east_m * sin)
    return ahead_m, left_m, sqrt(fma(ahead_m, ahead_m, fma(left_m, left_m, 1e-12)))


@equation
def _is_going(world: Block) -> Mask:
    return abs(world.body.left_mps + world.body.right_mps) > 2 * world.eyes.blurred_mps


@equation
def sense_world(world: Block) -> None:
    """Four light sensors face along the diagonals, and each sees half the plane."""
    ahead_m, left_m, distance_m = _from_toad(world)
    eyes = world.eyes
    scale = _DIAGONAL * eyes.half_m2 / (fma(distance_m, distance_m, eyes.half_m2) * distance_m)
    scale = where(_is_going(world), 0, scale)
    eyes.readings[0] = larger(ahead_m + left_m, 0) * scale
    eyes.readings[1] = larger(ahead_m - left_m, 0) * scale
    eyes.readings[2] = larger(left_m - ahead_m, 0) * scale
    eyes.readings[3] = larger(-ahead_m - left_m, 0) * scale


@equation
def move_world(world: Block, linear_mps: Lanes, angular_radps: Lanes) -> None:
    """Move both, count the tick, and replace a prey that is caught."""
    drive.drive(world.body, linear_mps, angular_radps)
    prey, score = world.prey, world.score
    dart, prey.generator = chance(prey.generator)
    direction, prey.generator = chance(prey.generator)
    sin, cos = sin_cos(prey.heading_turn)
    is_out = fma(prey.x_m, prey.x_m, prey.y_m * prey.y_m) > prey.range_m * prey.range_m
    strays = is_out & (fma(prey.x_m, cos, prey.y_m * sin) > 0)
    step_m = where(strays, 0, prey.step_m)
    prey.x_m, prey.y_m = fma(step_m, cos, prey.x_m), fma(step_m, sin, prey.y_m)
    darts = strays | (dart < prey.dart_chance)
    prey.heading_turn = where(darts, direction - 0.5, prey.heading_turn)

    ahead_m, _, distance_m = _from_toad(world)
    going, caught = _is_going(world), distance_m < prey.caught_m
    score.going_ticks += where(going, 1, 0)
    score.aim_sum += where(going, ahead_m / distance_m, 0)
    score.catches += where(caught, 1, 0)
    sin, cos = sin_cos(direction - 0.5)
    prey.x_m = where(caught, prey.range_m * cos, prey.x_m)
    prey.y_m = where(caught, prey.range_m * sin, prey.y_m)


@equation
def _sense(trial: Block) -> None:
    sense_world(trial)
    for eye in range(4):
        trial.brain.inputs[eye] = trial.eyes.readings[eye]


@equation
def _act(trial: Block) -> None:
    linear, angular = wheels.steer(trial.wheels, trial.brain.outputs[0], trial.brain.outputs[1])
    limits.limit(trial.limiter, linear, angular)
    move_world(trial, trial.limiter.linear_mps, trial.limiter.angular_radps)


@equation
def _never_done(trial: Block) -> bool:
    return False


_ROLLOUT = fuse(_sense, toad.step, _act, _never_done)


def run_trials(
    config: IntermittencyConfig,
    parameters: Mapping[str, np.ndarray],
    seeds: np.ndarray,
    workers: int,
) -> Population:
    """Run agent i's brain on trial i, and return the population as it ends."""
    parts = {"brain": toad.LAYOUT, "wheels": wheels.LAYOUT, "limiter": limits.LAYOUT}
    trials = Population({"ticks": int, **parts, **world_layout(config)}, len(seeds))
    trials.fill(
        {
            "ticks": config.ticks,
            "brain": {
                **toad.constants(parameters, config.tuning, config.dt_s),
                **toad.initial_state(seeds),
            },
            "wheels": wheels.constants(config.body),
            "limiter": limits.constants(config.limits, config.dt_s),
            **world_values(config, seeds),
        }
    )
    roll_out(_ROLLOUT, trials, workers)
    return trials


def scores(trials: Population, dt_s: float) -> dict[str, np.ndarray]:
    """Return each trial's scores so far. Performance is that of eq. 4.3."""
    ticks = np.maximum(trials["tick"], 1)
    return {
        "catches_per_minute": trials["score.catches"] / (ticks * dt_s / 60),
        "performance": trials["score.aim_sum"] / ticks,
        "deploying_share": trials["score.going_ticks"] / ticks,
    }
