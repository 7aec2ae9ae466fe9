"""How well trials went."""

from typing import NamedTuple

import numpy as np

from bbd_controller.experiments.phonotaxis.config import PhonotaxisConfig
from bbd_controller.kernels.population import Population


class Scores(NamedTuple):
    """One entry a trial."""

    start_m: np.ndarray
    final_m: np.ndarray
    arrived: np.ndarray  # Ended within the arrival distance.
    stopped: np.ndarray  # Halted by itself and came to rest.
    touched_wall: np.ndarray
    success: np.ndarray  # Arrived, and never touched a wall.
    arrival_s: np.ndarray  # When it first came within the arrival distance; inf if never.
    stop_s: np.ndarray  # inf if never.
    efficiency: np.ndarray  # A straight line to that distance at top speed, over arrival_s.
    f_d: np.ndarray
    f_p: np.ndarray


def score(trials: Population, config: PhonotaxisConfig) -> Scores:
    start_m, final_m, arrival_tick, stop_tick, near_ticks = (
        trials[path].astype(float)
        for path in (
            "score.start_m",
            "beacon.distance_m",
            "score.arrival_tick",
            "score.stop_tick",
            "score.near_ticks",
        )
    )
    arrived = trials["beacon.distance_m"] < trials["score.arrival_m"]
    stopped, touched = np.isfinite(stop_tick), trials["room.touched"] > 0
    success = arrived & ~touched
    arrival_s = arrival_tick * config.dt_s
    straight_s = (start_m - config.task.arrival_m) / config.body.top_speed_mps
    # A block ends early once all its robots have stopped; they would have stayed where they are.
    resting_ticks = np.where(arrived & stopped, np.maximum(config.ticks - trials["tick"], 0), 0)
    return Scores(
        start_m=start_m,
        final_m=final_m,
        arrived=arrived,
        stopped=stopped,
        touched_wall=touched,
        success=success,
        arrival_s=arrival_s,
        stop_s=stop_tick * config.dt_s,
        efficiency=np.where(success, straight_s / arrival_s, 0.0),
        f_d=np.maximum(1 - final_m / start_m, 0.0),
        f_p=(near_ticks + resting_ticks) / config.ticks,
    )


def fitness(trials: Population, config: PhonotaxisConfig) -> np.ndarray:
    scores = score(trials, config)
    total = scores.f_d + scores.f_p
    if config.task.fitness == "thesis":
        return np.asarray(total)
    # F_D and F_P lead the way while nobody arrives. Then: end close, and get there quickly.
    total += 1 / (1 + (scores.final_m / config.task.arrival_m) ** 2)
    total += scores.success + scores.efficiency
    # Backwards would do as well in simulation, but many real bases limit reversing.
    total += np.clip(trials["score.forward_m"] / scores.start_m, -1, 1)
    # Halt there, and soon. A unit that comes near its threshold earns a little, to lead the way.
    short = np.maximum(1 - trials["brain.halt_level"].max(axis=0, initial=-np.inf), 0)
    halting = np.where(scores.stopped, 2 - scores.stop_s / config.duration_s, 0.5 / (1 + short))
    return np.asarray(total + scores.success * halting)


def finite_or_none(value: np.ndarray | np.floating) -> float | None:
    """JSON has no infinity, so "never" is null."""
    return float(value.item()) if np.isfinite(value) else None
