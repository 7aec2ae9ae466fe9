"""The task as equations. Populations run them fused; a live run spreads them over nodes."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from bbd_controller.adapters import range_rate, wheels
from bbd_controller.brains.oscillator import kuramoto
from bbd_controller.brains.oscillator.tuning import tuned
from bbd_controller.core.nao import WALK_DELAY_S
from bbd_controller.core.seeds import uniform
from bbd_controller.core.signals import Scenery
from bbd_controller.experiments.phonotaxis.config import PhonotaxisConfig
from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.lanes import Lanes, any_lane, where
from bbd_controller.kernels.numerics import smaller
from bbd_controller.kernels.population import Layout, Population, Values, is_on, scalars, switch
from bbd_controller.kernels.rollout import fuse, roll_out
from bbd_controller.safety import limits, obstacles
from bbd_controller.sim import arena, beacon, drive

_NEVER = np.inf


def world_layout(config: PhonotaxisConfig) -> Layout:
    return {
        "tick": int,
        "ticks_per_scan": int,
        "body": drive.layout(
            config.disturbances, round(config.has_joints * WALK_DELAY_S / config.dt_s)
        ),
        "beacon": beacon.layout(config.disturbances, config.dt_s),
        "room": arena.LAYOUT,
        "score": {
            **scalars("start_m arrival_m arrival_tick stop_tick near_ticks forward_m"),
            "has_odometer": switch(config.task.fitness == "arrival"),
        },
        "flight": {
            "is_moving": switch(config.task.goal_speed_mps > 0),
            **scalars("step_x_m step_y_m slows_at_tick slows_to"),
        },
        "walled": switch(config.arena.walls),
        # On an open floor there is nothing to scan, and the compiler drops that work.
        "scan": obstacles.layout(config.lidar.rays * (config.arena.walls and config.lidar.fitted)),
    }


def scenery(config: PhonotaxisConfig, seed: int) -> Scenery:
    _, goal_m = arena.place(config.arena, config.task.start_distance_m, seed)
    x_m, y_m = goal_m.astype(np.float32).ravel().tolist()  # As the kernels have it.
    still_m = None if config.task.goal_speed_mps else (x_m, y_m)
    return Scenery(still_m, config.task.arrival_m, arena.corners(config.arena))


def world_values(config: PhonotaxisConfig, seeds: ArrayLike) -> Values:
    start_m, goal_m = arena.place(config.arena, config.task.start_distance_m, seeds)
    step_m = (goal_m - start_m) / np.hypot(*(goal_m - start_m))
    step_m *= config.task.goal_speed_mps * config.dt_s
    return {
        "ticks_per_scan": config.ticks_per_scan,
        "flight": {
            "step_x_m": step_m[0],
            "step_y_m": step_m[1],
            "slows_at_tick": round(config.task.goal_slows_at_s * config.rate_hz),
            "slows_to": config.task.goal_slows_to,
        },
        "body": {
            **drive.constants(config.body, config.disturbances, seeds, config.dt_s),
            "x_m": start_m[0],
            "y_m": start_m[1],
            "heading_turn": uniform(seeds, "heading", (-0.5, 0.5))[0],
        },
        "beacon": {
            **beacon.constants(config.disturbances, seeds, config.dt_s),
            "x_m": goal_m[0],
            "y_m": goal_m[1],
        },
        "room": arena.constants(config.arena, config.body),
        "score": {"arrival_m": config.task.arrival_m, "arrival_tick": _NEVER, "stop_tick": _NEVER},
        "scan": obstacles.geometry(arena.empty_scan(config.lidar), config),
    }


@equation
def begin_world(world: Block) -> None:
    beacon.measure_distance(world.beacon, world.body)
    beacon.begin_history(world.beacon)
    world.score.start_m = world.beacon.distance_m


@equation
def _scan_is_due(world: Block) -> bool:
    return is_on(world.scan.ranges_m) and bool(world.tick % world.ticks_per_scan == 0)


@equation
def sense_world(world: Block) -> Lanes:
    """Take a scan if one is due, and return the range that is read."""
    if _scan_is_due(world):
        arena.cast_rays(world.room, world.body, world.scan)
    return beacon.read_range(world.beacon, world.tick)


@equation
def move_world(world: Block, linear_mps: Lanes, angular_radps: Lanes) -> None:
    drive.drive(world.body, linear_mps, angular_radps)
    if is_on(world.walled):
        arena.keep_inside(world.room, world.body)
    if is_on(world.flight.is_moving):
        flight = world.flight
        pace = where(flight.slows_at_tick > world.tick, 1, flight.slows_to)
        pace = where(world.score.stop_tick < _NEVER, 0, pace)  # That trial is over.
        world.beacon.x_m += pace * flight.step_x_m
        world.beacon.y_m += pace * flight.step_y_m
    beacon.measure_distance(world.beacon, world.body)


@equation
def score_world(world: Block) -> None:
    """Count the tick just taken."""
    score = world.score
    near = world.beacon.distance_m < score.arrival_m
    score.arrival_tick = where(near, smaller(score.arrival_tick, world.tick), score.arrival_tick)
    score.near_ticks = where(near, score.near_ticks + 1, score.near_ticks)
    if is_on(score.has_odometer):
        score.forward_m += (world.body.left_mps + world.body.right_mps) * world.body.half_dt_s


@equation
def all_stopped(world: Block, halted: Lanes) -> bool:
    """A trial is over once its brain has halted and its wheels are at rest."""
    score = world.score
    stopped = (halted > 0) & (world.body.left_mps == 0) & (world.body.right_mps == 0)
    score.stop_tick = where(stopped, smaller(score.stop_tick, world.tick), score.stop_tick)
    return not any_lane(~stopped)


@equation
def _begin(trial: Block) -> None:
    begin_world(trial)
    kuramoto.observe(trial.brain)


@equation
def _sense(trial: Block) -> None:
    trial.brain.inputs[0] = range_rate.differentiate(trial.hearing, sense_world(trial))
    if _scan_is_due(trial):
        obstacles.find_obstacles(trial.scan, trial.limiter)


@equation
def _act(trial: Block) -> None:
    linear, angular = wheels.steer(trial.wheels, trial.brain.outputs[0], trial.brain.outputs[1])
    if is_on(trial.limited):
        limits.limit(trial.limiter, linear, angular)
        linear, angular = trial.limiter.linear_mps, trial.limiter.angular_radps
    move_world(trial, linear, angular)


@equation
def _score(trial: Block) -> bool:
    score_world(trial)
    return kuramoto.can_halt(trial.brain) and all_stopped(trial, trial.brain.halted)


_ROLLOUT = fuse(_sense, kuramoto.step, _act, _score)


def run_trials(
    config: PhonotaxisConfig, parameters: Mapping[str, np.ndarray], seeds: np.ndarray, workers: int
) -> Population:
    """Run agent i's brain on trial i, and return the population as it ends.

    Agents are the last axis of `parameters`; an axis of one is a brain that all share.
    """
    trials = lay_out(config, parameters, seeds)
    run_until(trials, config.ticks, workers)
    return trials


def run_until(trials: Population, tick: int, workers: int) -> None:
    """Begin the trials, or go on with them. For a few ticks, no `workers` is the fastest."""
    if trials.blocks["tick"][0] == 0:
        trials.bind(_begin)()
    trials.fill({"ticks": tick})
    if workers:
        roll_out(_ROLLOUT, trials, workers)
    else:
        trials.bind(_ROLLOUT)()


def lay_out(
    config: PhonotaxisConfig, parameters: Mapping[str, np.ndarray], seeds: np.ndarray
) -> Population:
    """Return trials that have not begun."""
    fastest = wheels.fastest(config.body, np.abs(parameters["readout"]).sum(axis=1).max())
    layout: Layout = {
        "ticks": int,
        "limited": switch(
            config.arena.walls or limits.can_bind(config.limits, fastest, config.dt_s)
        ),
        "brain": kuramoto.layout(parameters, plastic=config.tuning.hebbian_rate_hz > 0),
        "hearing": range_rate.LAYOUT,
        "wheels": wheels.LAYOUT,
        "limiter": limits.LAYOUT,
        **world_layout(config),
    }
    trials = Population(layout, len(seeds))
    oscillators = len(parameters["frequency_radps"])
    trials.fill(
        {
            "brain": {
                **kuramoto.constants(
                    tuned(parameters, config.tuning), layout["brain"], config.dt_s
                ),
                **kuramoto.initial_state(seeds, oscillators),
            },
            "hearing": range_rate.constants(config.task.max_jump_m, config.dt_s),
            "wheels": wheels.constants(config.body),
            "limiter": limits.constants(config.limits, config.dt_s),
            **world_values(config, seeds),
        }
    )
    return trials
