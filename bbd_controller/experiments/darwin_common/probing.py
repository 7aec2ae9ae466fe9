"""Shows a subject still stimuli, and names the patterns that they evoke."""

from collections.abc import Iterable, Sequence

import numpy as np

from bbd_controller.brains.darwin.brain import DarwinBrain
from bbd_controller.core.brain import Signals


def show(brain: DarwinBrain, stimuli: Iterable[Signals]) -> None:
    """Step a brain on some of its inputs, with the others silent."""
    silent = {channel.name: np.zeros(channel.shape, np.float32) for channel in brain.inputs}
    for stimulus in stimuli:
        brain.step({**silent, **stimulus})


def response(
    brain: DarwinBrain, stimulus: Signals, areas: Sequence[str], settling: int, measured: int = 1
) -> list[np.ndarray]:
    """Return each area's rates, averaged over `measured` cycles that follow `settling` cycles.

    The network starts from rest and does not learn. Its rates are then put back.
    """
    network, seen = brain.network, []
    before, was_learning = network.all_rates.copy(), network.is_learning
    network.all_rates[:], network.is_learning = 0, False
    show(brain, [stimulus] * settling)
    for _ in range(measured):
        show(brain, [stimulus])
        seen.append([network.rates[area].flatten() for area in areas])
    network.all_rates[:], network.is_learning = before, was_learning
    return [np.mean(cycles, axis=0) for cycles in zip(*seen, strict=True)]


def unit_length(patterns: np.ndarray) -> np.ndarray:
    return np.asarray(patterns / np.linalg.norm(patterns, axis=-1, keepdims=True).clip(1e-9))


def named_rightly(patterns: np.ndarray, means: np.ndarray) -> float:
    """Return the share of patterns (class, ..., unit) nearest in angle to their class's mean."""
    nearest = (patterns @ unit_length(means).T).argmax(axis=-1)
    return float((np.arange(len(means)) == nearest.T).mean())
