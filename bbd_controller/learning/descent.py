"""Training by gradient descent: Adam, on a flat array of parameters."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from bbd_controller.core.config import Count, Settings, setting
from bbd_controller.core.errors import Failure

_MOMENTUM, _MEMORY = 0.9, 0.99
_LAST_RATE = 0.02  # Of the first.
_STRETCH = 50  # Epochs between two looks at the progress.
_PATIENCE = 3  # Stretches in a row that may end far above the best.
_FAR = 10  # An error this many times another is far above it.


class Descent(Settings):
    epochs: Count = setting("Passes over the takes.", 1, 1_000_000)
    batch: Count = setting("Takes for each update of the weights.", 1, 10_000)
    rate: float = setting("Adam's first step. It falls along half a cosine.", 1e-6, 1000)


class Lesson(Protocol):
    start: np.ndarray  # float32, as are the gradients.
    scales: np.ndarray  # Of each parameter's step. 0 freezes it.
    takes: int

    def gradient(
        self, parameters: np.ndarray, takes: Sequence[int], seed: int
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
    loss: float = math.inf
    error: float = math.inf
    least_error: float = math.inf


class Diverged(Failure):
    pass


def descend(
    lesson: Lesson, settings: Descent, seed: int, begun: Progress | None = None
) -> Iterator[Progress]:
    """Yield the progress now and then, and at the end. What is yielded is never a diverged one."""
    now = begun or Progress(0, lesson.start, np.zeros((2, len(lesson.start)), np.float32))
    good_epoch, strikes = now.epoch, 0
    while now.epoch < settings.epochs:
        with np.errstate(all="ignore"):
            now = _stretch(lesson, settings, seed, now)
        is_finite = math.isfinite(now.loss + now.error) and np.isfinite(now.parameters).all()
        if is_finite and now.error <= _FAR * now.least_error and now.error < 1:
            good_epoch, strikes = now.epoch, 0
            now = replace(now, least_error=min(now.least_error, now.error))
            yield now
            continue
        strikes += 1
        if not is_finite or strikes == _PATIENCE or now.epoch == settings.epochs:
            raise Diverged(
                f"the training diverged after epoch {good_epoch}: its error is {now.error:.3g} at "
                f"epoch {now.epoch}. Try a training.rate below {settings.rate:g}"
            )


def trained(lesson: Lesson, settings: Descent, seed: int) -> np.ndarray:
    *_, last = descend(lesson, settings, seed)
    return last.parameters


def _stretch(lesson: Lesson, settings: Descent, seed: int, before: Progress) -> Progress:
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
