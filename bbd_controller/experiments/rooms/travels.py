"""Simulates travels without a brain, and scores the winning experts against the ground truth."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import tee
from typing import NamedTuple

import numpy as np

from bbd_controller.brains.predictive.hierarchy import LEVELS
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.signals import SCAN_TOPIC, Outcome
from bbd_controller.experiments.base import RunContext
from bbd_controller.experiments.rooms import maze
from bbd_controller.experiments.rooms.config import RoomsConfig
from bbd_controller.experiments.rooms.task import RoomsTask
from bbd_controller.experiments.rooms.wall_follower import SENSES, WallFollower
from bbd_controller.kernels.vectors import LANES
from bbd_controller.runtime.setup import Setup

_NAMING_SEEDS = 2**62, 2**62 + 1  # Beyond any seed of a run or a batch.


class Travel(NamedTuple):
    """A row for each tick."""

    senses: np.ndarray
    points_m: np.ndarray
    places: np.ndarray
    rooms: np.ndarray


def travel(config: RoomsConfig, seed: int) -> Travel:
    """The wall follower steers, so no brain is needed. Commands do not pass through the gate."""
    task, rows = RoomsTask(config, seed), []
    follower = WallFollower(config.task.speed_mps, config.lidar.mount)
    for _ in range(config.ticks):
        senses = follower.adapt(task.sense()[SCAN_TOPIC])
        rows.append((senses, task.body.odometry[:2], *task.truth()))
        task.advance(follower.twist, False)
    return Travel(*map(np.array, zip(*rows, strict=True)))


def wins(gates: Iterable[Sequence[np.ndarray]], travels: Iterable[Travel]) -> list[np.ndarray]:
    """Return (experts, kinds) for each level: the share of each place, or room, that each wins."""
    counts = [np.zeros((LANES, len(kinds))) for kinds in (maze.PLACES, maze.ROOMS)]
    for levels, own in zip(gates, travels, strict=True):
        for won, level, truth in zip(counts, levels, (own.places, own.rooms), strict=True):
            np.add.at(won, (level.argmax(axis=1), truth), 1)
    return [won / np.maximum(won.sum(axis=0), 1) for won in counts]


def scores(known: Sequence[np.ndarray], fresh: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Return the share of each kind of place, and of each room, that the winning expert names.

    Both are `wins`. An expert is named after the kind of which it wins the largest `known` share.
    """
    return [
        (tested * (naming.argmax(axis=1)[:, None] == range(naming.shape[1]))).sum(axis=0)
        for naming, tested in zip(known, fresh, strict=True)
    ]


def evaluate(config: RoomsConfig, file: BrainFile, seeds: np.ndarray) -> Outcome:
    """Score the gates that are fitted online. Experts are labelled on two other travels."""

    def live_gates(own: Travel) -> list[np.ndarray]:
        brain = Setup.of("rooms", config).make_runner(RunContext(file)).brain
        ticks = [brain.step({SENSES.name: senses}) for senses in own.senses]
        return [np.vstack([tick.get(f"{level}_gates", 0) for tick in ticks]) for level in LEVELS]

    def live_wins(own: Iterable[int]) -> list[np.ndarray]:
        for_gates, for_truth = tee(map(partial(travel, config), own))
        return wins(map(live_gates, for_gates), for_truth)

    places, rooms = scores(live_wins(_NAMING_SEEDS), live_wins(seeds.tolist()))
    named = zip((f"{place}s_named" for place in maze.PLACES), places.tolist(), strict=True)
    return {"success_rate": float(rooms.mean()), **dict(named)}
