"""Training by gradient descent: Adam, on a flat array of parameters."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from bbd_controller.core.config import Count, Settings, setting
from bbd_controller.core.errors import Failure

_MOMENTUM, _MEMORY = 0.9, 0.99
_LAST_RATE = 0.02  # Of the first.
_STRETCH = 50  # Epochs between two looks at the progress.
# An error is bad at this many times the least so far, or the untrained one. It may be bad for
# _PATIENCE epochs, since most such leaps heal.
_FAR, _WORSE, _PATIENCE = 10, 1.1, 150


class Descent(Settings):
    epochs: Count = setting("Passes over the takes.", 1, 1_000_000)
    batch: Count = setting("Takes for each update of the weights.", 1, 10_000)
    rate: float = setting("Adam's first step. It falls along half a cosine.", 1e-6, 1000)


class Objective(Protocol):
    start: np.ndarray  # float32, as are the gradients.
    scales: np.ndarray  # Of each parameter's step. 0 freezes it.
    takes: int

    def gradient(
        self, parameters: np.ndarray, takes: np.ndarray, seed: int
    ) -> tuple[float, np.ndarray]:
        """Return the mean loss of some takes, and its gradient. The seed sets any noise."""

    def error(self) -> float:
        """Return the RMS error of the latest predictions of every take."""


@dataclass(frozen=True)
class Progress:
    """All that is needed to go on, bit for bit."""

    epoch: int
    parameters: np.ndarray
    moments: np.ndarray  # Adam's two.
    loss: float
    error: float
    least_error: float


class Diverged(Failure):
    pass


def descend(
    lesson: Objective, settings: Descent, seed: int, begun: Progress | None = None
) -> Iterator[Progress]:
    """Yield the progress at the start, now and then, and at the end; never a diverged one."""
    loss, _ = lesson.gradient(lesson.start, np.arange(lesson.takes), seed)
    untrained, moments = lesson.error(), np.zeros((2, len(lesson.start)), np.float32)
    now = good = begun or Progress(0, lesson.start, moments, loss, untrained, untrained)
    yield good
    while now.epoch < settings.epochs:
        with np.errstate(all="ignore"):
            now = _stretch(lesson, settings, seed, now)
        is_finite = math.isfinite(now.loss) and np.isfinite(now.parameters).all()
        if is_finite and now.error <= min(_FAR * now.least_error, _WORSE * untrained):
            now = good = replace(now, least_error=min(now.least_error, now.error))
            yield good
        elif not is_finite or now.epoch >= min(good.epoch + _PATIENCE, settings.epochs):
            raise Diverged(
                f"the training diverged: its error was {good.error:.3g} at epoch {good.epoch}, and "
                f"{now.error:.3g} at epoch {now.epoch}. Try a training.rate below {settings.rate:g}"
            )


def trained(lesson: Objective, settings: Descent, seed: int) -> np.ndarray:
    return deque(descend(lesson, settings, seed), maxlen=1)[0].parameters


def _stretch(lesson: Objective, settings: Descent, seed: int, before: Progress) -> Progress:
    parameters, moments = before.parameters.copy(), before.moments.copy()
    mean, square = moments
    random, losses = np.random.default_rng([seed, before.epoch]), []
    batches = -(-lesson.takes // settings.batch)
    end = min(before.epoch + _STRETCH, settings.epochs)
    for epoch in range(before.epoch, end):
        fall = (1 + math.cos(math.pi * epoch / settings.epochs)) / 2
        rate, order = settings.rate * max(fall, _LAST_RATE), random.permutation(lesson.takes)
        for batch in range(batches):
            noise_seed = int(random.integers(2**63))
            loss, gradient = lesson.gradient(parameters, order[batch::batches], noise_seed)
            losses.append(loss)
            # One steep batch would leave Adam's steps tiny for long after.
            gradient /= max(1.0, math.sqrt(gradient @ gradient))
            mean += (1 - _MOMENTUM) * (gradient - mean)
            square += (1 - _MEMORY) * (gradient * gradient - square)
            updates = epoch * batches + batch + 1
            step = rate * math.sqrt(1 - _MEMORY**updates) / (1 - _MOMENTUM**updates)
            parameters -= step * lesson.scales * mean / (np.sqrt(square) + 1e-10)
    loss = float(np.mean(losses[-batches:]))
    return Progress(end, parameters, moments, loss, lesson.error(), before.least_error)
