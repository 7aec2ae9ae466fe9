"""Transient chaos in a long closed-loop run of the Wide network: its measurement and its claim."""

from typing import NamedTuple

import numpy as np

from bbd_controller.brains.predictive import dynamics
from bbd_controller.brains.predictive.dynamics import NEUTRAL
from bbd_controller.brains.predictive.objective import SETTLING
from bbd_controller.brains.predictive.trained import TrainedNetwork
from bbd_controller.experiments.imitation.config import ImitationConfig
from bbd_controller.experiments.imitation.protocols import choices, imagined_side
from bbd_controller.reproduce import intervals, prevalence
from bbd_controller.reproduce.claim import Claim

LONG_MOVES, PUBLISHED_CHOICES, _STARTS = 3000, 20, 5
_CYCLE_CHOICES = 50  # Random choices repeat for a while by chance, but never for so long.
_EXPONENT_MOVES = 50  # An exponent is measured over at most so many.
_ALIGNING_CHUNKS = 20  # Of `dynamics.growth`, whose direction has yet to align there.


class LongRun(NamedTuple):
    """Medians over several learnt initial states, without noise."""

    early_exponent: float  # Per step, over the irregular choices.
    late_exponent: float  # After LONG_MOVES.
    irregular_choices: float
    cyclic_choices: float  # Those after the irregular ones.


def irregular(letters: str, shortest_tail: int = _CYCLE_CHOICES) -> int:
    """Return how many letters come before a tail that repeats a pattern at least three times."""
    codes, fewest = np.frombuffer(letters.encode(), np.uint8), len(letters)
    for period in range(1, len(codes) // 3 + 1):
        first = np.flatnonzero(codes[period:] != codes[:-period]).max(initial=-1) + 1
        if len(codes) - first >= max(3 * period, shortest_tail):
            fewest = min(fewest, int(first))
    return fewest


def long_run(config: ImitationConfig, model: TrainedNetwork) -> LongRun:
    network, rows = model.network, []
    move_ticks = round((config.task.move_s[0] + config.task.pause_s[0]) * config.rate_hz)

    def exponent(state: np.ndarray, moves: int) -> float:
        steps = moves * move_ticks + _ALIGNING_CHUNKS * dynamics.CHUNK
        return float(dynamics.growth(network, state, steps)[:-_ALIGNING_CHUNKS].mean())

    for index in np.linspace(0, len(model.initial) - 2, _STARTS).astype(int):
        buffer = model.imagine(index, LONG_MOVES * move_ticks)
        last = network.tape.state[len(buffer) - SETTLING].copy()
        first = network.run(model.initial[index], buffer[:SETTLING])[-1].copy()
        count = irregular(letters := choices(imagined_side(model, buffer)))
        early = exponent(first, min(max(count, config.task.moves), _EXPONENT_MOVES))
        rows.append((early, exponent(last, _EXPONENT_MOVES), count, len(letters) - count))
    return LongRun(*np.median(rows, axis=0).tolist())


def _is_chaotic(longs: np.ndarray) -> np.ndarray:
    early, _, count, _ = longs.T
    return np.asarray((early > NEUTRAL) & (count > PUBLISHED_CHOICES))


def judge(longs: np.ndarray, held: np.ndarray, fitted: str) -> Claim:
    """Each has a `LongRun` for each network: intact, and with its slow units held."""
    early, late, count, cyclic = longs.T
    chaotic = _is_chaotic(longs)
    transient = chaotic & (late <= NEUTRAL) & (cyclic > 0)
    lengths = ", ".join(f"{each:.0f}" for each in np.sort(count[transient])) or "none"
    return Claim.judge(
        "The Wide network's choices come from transient chaos",
        f"over {PUBLISHED_CHOICES} pseudo-random choices, and then a cycle, in one network",
        f"{prevalence.count(chaotic)} networks make over {PUBLISHED_CHOICES} irregular choices "
        f"with a Lyapunov exponent above {NEUTRAL} a step (mean of all {early.mean():+.4f}). In "
        f"{prevalence.count(transient)} a cycle follows within {LONG_MOVES:,} moves; choices "
        f"before it: {lengths}",
        prevalence.recurs(transient),
        intervals.wilson({"chaos": chaotic, "transient": transient}, "trainings"),
        control=prevalence.rarer("chaos with the slow units held", chaotic, _is_chaotic(held)),
        fitted=fitted,
    )
