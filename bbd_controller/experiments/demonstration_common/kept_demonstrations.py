"""The demonstrations that a brain file keeps for scoring, and how near an arm came to one."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bbd_controller.brains.predictive.storage import FAMILY, read_array
from bbd_controller.brains.predictive.trained import TrainedNetwork
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.errors import UserError

_MOST_OF_A_MOVEMENT = 5
_Demos = dict[str, list[np.ndarray]]  # By movement. Each is (ticks, taught joints).


def demonstration_arrays(demos: Sequence[Sequence[np.ndarray]]) -> dict[str, np.ndarray]:
    """Return the arrays that keep the first demonstrations of each movement."""
    kept = [(n, demo) for n, own in enumerate(demos) for demo in own[:_MOST_OF_A_MOVEMENT]]
    sizes = np.array([(movement, len(demo)) for movement, demo in kept])
    return {"takes": np.vstack([demo for _, demo in kept]), "take_sizes": sizes}


def kept_demonstrations(file: BrainFile) -> _Demos:
    if file.header.family != FAMILY or "take_sizes" not in file.arrays:
        return {}
    names = (model := TrainedNetwork(file)).metadata.intentions
    sizes = read_array(file, "take_sizes", (file.arrays["take_sizes"].size // 2, 2))
    movements, ticks = sizes.astype(int).T
    if {*movements} != {*range(len(names))} or ticks.min() < 2:
        raise UserError("the brain is damaged: its demonstrations are not those of its movements")
    demos = np.split(read_array(file, "takes", (ticks.sum(), model.driven)), np.cumsum(ticks[:-1]))
    return {
        name: [demos[i] for i in np.flatnonzero(movements == n)] for n, name in enumerate(names)
    }


class Match(NamedTuple):
    error_rad: float  # RMS over the demonstration, of the distance over all joints.
    ticks: np.ndarray  # Of the trace, for each of the demonstration.


def distances_rad(gaps: np.ndarray, per_rad: np.ndarray, wraps: np.ndarray) -> np.ndarray:
    gaps_rad = gaps / per_rad
    gaps_rad[:, wraps] = (gaps_rad[:, wraps] + np.pi) % (2 * np.pi) - np.pi
    return np.asarray(np.sqrt(np.einsum("tj,tj->t", gaps_rad, gaps_rad)))


def match(demo: np.ndarray, trace: np.ndarray, per_rad: np.ndarray, wraps: np.ndarray) -> Match:
    """Align a whole demonstration with any part of a trace, which may be up to twice as slow."""
    costs, steps = np.zeros(len(trace)), np.zeros((len(demo), len(trace)), np.int8)
    before = np.full((3, len(trace)), np.inf)
    for row, positions in zip(steps, demo, strict=True):
        before[0], before[1, 1:], before[2, 2:] = costs, costs[:-1], costs[:-2]
        row[:] = before.argmin(axis=0)
        costs = before.min(axis=0) + distances_rad(trace - positions, per_rad, wraps) ** 2
    ticks = [int(costs.argmin())]
    for row in steps[:0:-1]:
        ticks.append(ticks[-1] - int(row[ticks[-1]]))
    return Match(float(np.sqrt(costs.min() / len(demo))), np.array(ticks[::-1]))
