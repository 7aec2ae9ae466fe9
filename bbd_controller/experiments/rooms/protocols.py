"""Measurements of two trained levels of experts: in hindsight, live, and in closed loop."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from bbd_controller.brains.predictive.hierarchy import Hierarchy, pool_gates
from bbd_controller.brains.predictive.tuning import MixtureTuning
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.experiments.rooms import maze
from bbd_controller.experiments.rooms.travels import Travel, scores, wins

NOISE = 0.35  # On each sense, whose taught range counts as 1.6.
# Without the top-down path, noise is best met by trusting each reading less, or by smoothing more.
CUTS = (0.1, 1), (0.3, 1), (0.1, 4), (0.0, 16)  # variance_gain, and times the stiffness.
FEWEST_CHANGES, FAMILIAR = 4, 0.75
_IMAGINED_TICKS = 500


class Guidance(NamedTuple):
    """The shares that the live brain gets right through noise."""

    experts: float  # Of ticks: the lower winner is that of hindsight, on the clean senses.
    places: float
    rooms: float


def hindsight(model: Hierarchy, own: Travel) -> tuple[np.ndarray, np.ndarray]:
    """Return each level's gates at every tick, fitted to the whole travel."""
    lower, upper = model.recognise(own.senses)
    strides = np.arange(len(lower)) // model.metadata.network.stride
    return lower, upper[np.minimum(strides, len(upper) - 1)]


def hindsight_wins(model: Hierarchy, travels: Sequence[Travel]) -> list[np.ndarray]:
    return wins((hindsight(model, own) for own in travels), travels)


def _live(model: Hierarchy, tuning: MixtureTuning, senses: np.ndarray) -> list[np.ndarray]:
    model.tune(tuning)
    model.reset(0)
    ticks = [[gates.copy() for gates in model.step(row)] for row in senses]
    return [np.array(level) for level in zip(*ticks, strict=True)]


def guidance(
    file: BrainFile, tuning: Any, known: Sequence[np.ndarray], fresh: Sequence[Travel], seed: int
) -> list[Guidance]:
    """Return the scores under `tuning`, and then with the top-down path cut, for each of CUTS."""
    model, random = Hierarchy(file), np.random.default_rng(seed)
    noisy = [random.normal(own.senses, NOISE * model.scale.unit) for own in fresh]
    clean = np.concatenate([hindsight(model, own)[0] for own in fresh]).argmax(axis=1)
    mixture, level = model.lower.mixture, model.lower.mixture.level

    def score(stiffer: float, **changes: float) -> Guidance:
        mixture.level = level.model_copy(update={"stiffness": stiffer * level.stiffness})
        own = tuning.model_copy(update=changes)
        gates = [_live(model, own, senses) for senses in noisy]
        agrees = np.concatenate([lower for lower, _ in gates]).argmax(axis=1) == clean
        return Guidance(
            *(float(each.mean()) for each in (agrees, *scores(known, wins(gates, fresh))))
        )

    return [score(1), *(score(stiffer, top_down=0, variance_gain=gain) for gain, stiffer in CUTS)]


def _triples(winners: np.ndarray) -> list[tuple[int, ...]]:
    """Return each run of three successive experts."""
    order = [expert for expert, _ in groupby(winners.tolist())]
    return list(zip(order, order[1:], order[2:], strict=False))


def generated_rooms(model: Hierarchy, travels: Sequence[Travel]) -> list[bool]:
    """Return, for each room, whether its upper expert generates the lower ones in the room's order.

    In closed loop they must change FEWEST_CHANGES times, and FAMILIAR of their triples must have
    occurred in that room.
    """
    stride, found = model.metadata.network.stride, []
    lower = np.concatenate([pool_gates(hindsight(model, own)[0], stride) for own in travels])
    rooms = np.concatenate([own.rooms[stride - 1 :: stride] for own in travels])
    leaders = hindsight_wins(model, travels)[1].argmax(axis=0)
    for room in range(len(maze.ROOMS)):
        tuning = MixtureTuning(imagine=True, intention=str(leaders[room] + 1))
        gates = _live(model, tuning, np.zeros((_IMAGINED_TICKS, 1)))[0]
        imagined = _triples(gates[stride:].argmax(axis=1))
        real = set(_triples(lower[rooms == room].argmax(axis=1)))
        familiar = sum(triple in real for triple in imagined)
        found.append(len(imagined) + 1 >= FEWEST_CHANGES and familiar >= FAMILIAR * len(imagined))
    return found
