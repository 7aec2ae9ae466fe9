"""Training by gradient descent: Adam, on a flat array of parameters."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from bbd_controller.core.config import Count, Settings, setting
from bbd_controller.core.errors import Failure

_BETA1, _BETA2 = 0.9, 0.99
_FINAL_RATE = 0.02  # As a fraction of the initial learning rate.
_CHECK_EPOCHS = 50  # Epochs between divergence checks.
# Training has diverged if, for _PATIENCE epochs, the error exceeds the first factor times its
# minimum so far, or the second times the untrained error. Shorter spikes usually recover.
_MAX_OVER_BEST, _MAX_OVER_UNTRAINED, _PATIENCE = 10, 1.1, 150


class Descent(Settings):
    epochs: Count = setting("Passes over the training data.", 1, 1_000_000)
    batch: Count = setting("Sequences per weight update.", 1, 10_000)
    rate: float = setting("Adam's initial learning rate, with cosine decay.", 1e-6, 1000)


class Objective(Protocol):
    start: np.ndarray  # float32, as are the gradients.
    scales: np.ndarray  # Multiplies each parameter's step. 0 freezes it.
    sequence_count: int

    def gradient(
        self, parameters: np.ndarray, sequences: np.ndarray, seed: int
    ) -> tuple[float, np.ndarray]:
        """Return the mean loss over these sequences, and its gradient. The seed sets any noise."""

    def error(self) -> float:
        """Return the RMS error of the latest predictions of all sequences."""


@dataclass(frozen=True)
class Progress:
    """The state from which training resumes bit for bit."""

    epoch: int
    parameters: np.ndarray
    moments: np.ndarray  # Adam's first and second moments.
    loss: float
    error: float
    least_error: float


class Diverged(Failure):
    pass


def descend(
    objective: Objective, settings: Descent, seed: int, resume_from: Progress | None = None
) -> Iterator[Progress]:
    """Yield the state at the start, periodically and at the end; never a diverged one."""
    loss, _ = objective.gradient(objective.start, np.arange(objective.sequence_count), seed)
    untrained, moments = objective.error(), np.zeros((2, len(objective.start)), np.float32)
    now = good = resume_from or Progress(0, objective.start, moments, loss, untrained, untrained)
    yield good
    while now.epoch < settings.epochs:
        with np.errstate(all="ignore"):
            now = _run_epochs(objective, settings, seed, now)
        is_finite = math.isfinite(now.loss) and np.isfinite(now.parameters).all()
        tolerated = min(_MAX_OVER_BEST * now.least_error, _MAX_OVER_UNTRAINED * untrained)
        if is_finite and now.error <= tolerated:
            now = good = replace(now, least_error=min(now.least_error, now.error))
            yield good
        elif not is_finite or now.epoch >= min(good.epoch + _PATIENCE, settings.epochs):
            raise Diverged(
                f"the training diverged: its error was {good.error:.3g} at epoch {good.epoch}, and "
                f"{now.error:.3g} at epoch {now.epoch}. Try a training.rate below {settings.rate:g}"
            )


def trained(objective: Objective, settings: Descent, seed: int) -> np.ndarray:
    return deque(descend(objective, settings, seed), maxlen=1)[0].parameters


def _run_epochs(objective: Objective, settings: Descent, seed: int, before: Progress) -> Progress:
    parameters, moments = before.parameters.copy(), before.moments.copy()
    mean, square = moments
    random, losses = np.random.default_rng([seed, before.epoch]), []
    batches = -(-objective.sequence_count // settings.batch)
    end = min(before.epoch + _CHECK_EPOCHS, settings.epochs)
    for epoch in range(before.epoch, end):
        decay = (1 + math.cos(math.pi * epoch / settings.epochs)) / 2
        rate, order = (
            settings.rate * max(decay, _FINAL_RATE),
            random.permutation(objective.sequence_count),
        )
        for batch in range(batches):
            noise_seed = int(random.integers(2**63))
            loss, gradient = objective.gradient(parameters, order[batch::batches], noise_seed)
            losses.append(loss)
            # Clip the norm, or one large gradient would shrink Adam's steps for long after.
            gradient /= max(1.0, math.sqrt(gradient @ gradient))
            mean += (1 - _BETA1) * (gradient - mean)
            square += (1 - _BETA2) * (gradient * gradient - square)
            updates = epoch * batches + batch + 1
            step = rate * math.sqrt(1 - _BETA2**updates) / (1 - _BETA1**updates)
            parameters -= step * objective.scales * mean / (np.sqrt(square) + 1e-10)
    loss = float(np.mean(losses[-batches:]))
    return Progress(end, parameters, moments, loss, objective.error(), before.least_error)
