"""Whole travels without ROS, and how well the winning experts match the truth."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.signals import SCAN_TOPIC
from bbd_controller.experiments.base import Outcome
from bbd_controller.experiments.rooms import maze
from bbd_controller.experiments.rooms.config import RoomsConfig
from bbd_controller.experiments.rooms.live import RoomsWorld, make_runner
from bbd_controller.experiments.rooms.pilot import SENSES, Pilot

_NAMING_SEEDS = 2**62, 2**62 + 1  # Beyond any seed of a run or a batch.


class Travel(NamedTuple):
    """A row for each tick."""

    senses: np.ndarray
    points_m: np.ndarray
    places: np.ndarray
    rooms: np.ndarray


def travel(config: RoomsConfig, seed: int) -> Travel:
    """The pilot alone steers, so a travel needs no brain. It is not passed through the gate."""
    world, pilot, rows = RoomsWorld(config, seed), Pilot(config.task.speed_mps), []
    for _ in range(config.ticks):
        rows.append((pilot.adapt(world.sense()[SCAN_TOPIC]), world.pose[:2], *world.truth()))
        world.advance(pilot.twist, False)
    return Travel(*map(np.array, zip(*rows, strict=True)))


def shares(gates: np.ndarray, truth: np.ndarray, kinds: int) -> np.ndarray:
    """Return (experts, kinds): the share of each kind's steps that each expert wins."""
    counts = np.zeros((gates.shape[1], kinds))
    np.add.at(counts, (gates.argmax(axis=1), truth), 1)
    return np.asarray(counts / np.maximum(counts.sum(axis=0), 1))


def recalls(known: np.ndarray, fresh: np.ndarray) -> np.ndarray:
    """Name each expert by its `known` shares. Return how much of each kind is named rightly."""
    return np.asarray(
        (fresh * (known.argmax(axis=1)[:, None] == range(known.shape[1]))).sum(axis=0)
    )


def _live_shares(
    config: RoomsConfig, file: BrainFile, seeds: Sequence[int]
) -> tuple[np.ndarray, np.ndarray]:
    rows = []
    for seed in seeds:
        brain, own = make_runner(config, file, seed).brain, travel(config, seed)
        for senses, place, room in zip(own.senses, own.places, own.rooms, strict=True):
            rows.append((*brain.step({SENSES.name: senses}).values(), place, room))
    lower, upper, places, rooms = map(np.array, zip(*rows, strict=True))
    return shares(lower, places, len(maze.PLACES)), shares(upper, rooms, len(maze.ROOMS))


def evaluate(config: RoomsConfig, file: BrainFile, seeds: np.ndarray, _: int) -> Outcome:
    """Score the live gates, which have no hindsight. Experts are named on two other travels."""
    known, fresh = (_live_shares(config, file, each) for each in (_NAMING_SEEDS, seeds.tolist()))
    places, rooms = map(recalls, known, fresh)
    by_place = {
        f"{name}s_named": float(rate) for name, rate in zip(maze.PLACES, places, strict=True)
    }
    return {"success_rate": float(rooms.mean()), **by_place}
