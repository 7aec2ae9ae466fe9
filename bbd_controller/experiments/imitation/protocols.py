"""Measurements of a trained network in closed loop, which the paper calls mental imagery."""

from typing import NamedTuple

import numpy as np

from bbd_controller.brains.predictive import dynamics
from bbd_controller.brains.predictive.equations import MEAN, VARIANCE
from bbd_controller.brains.predictive.objective import SETTLING, buffer_of
from bbd_controller.brains.predictive.trained import TrainedNetwork
from bbd_controller.experiments.imitation import task
from bbd_controller.experiments.imitation.config import ImitationConfig
from bbd_controller.recording.demonstrations.samples import Demonstration

REPEATS, LONG_MOVES = 32, 60


class Imagery(NamedTuple):
    regenerated: float  # Share of the orders that come back from their own initial states.
    different: int  # Whole orders among REPEATS runs from one state.
    peak: float  # Variance at the choices over that in the rest of a move.
    peak_at_choice: float  # Share of moves whose greatest variance is at the choice.


class LongRun(NamedTuple):
    """Medians over the learnt initial states, without noise."""

    early_exponent: float  # Per step, over the taught length.
    late_exponent: float
    irregular_choices: float  # Before the moves repeat, or cease.


def _side(model: TrainedNetwork, buffer: np.ndarray) -> np.ndarray:
    """Return how far to the left the shoulder is imagined, as `Plan.side` has it."""
    column = model.metadata.signals.index("RShoulderRoll")
    roll_rad = model.scale.denormalise(buffer[:, MEAN])[:, column]
    rest_rad, left_rad = task.posture_rad(np.array([0.0, 1.0]))[:, 1]
    return np.asarray((roll_rad - rest_rad) / (left_rad - rest_rad))


def choices(side: np.ndarray) -> str:
    """Return a letter for each time that the arm goes far enough to a side, at whatever pace."""
    zone = np.sign(side) * (np.abs(side) >= task.FAR_ENOUGH)
    return "".join("RL"[int(z > 0)] for z in zone[1:][(np.diff(zone) != 0) & (zone[1:] != 0)])


def imagery(config: ImitationConfig, model: TrainedNetwork, demos: list[Demonstration]) -> Imagery:
    plan, names = task.plan(config, 0), model.metadata.intentions

    def imagined(index: int) -> str:
        return choices(_side(model, model.imagine(index, len(plan.side), sampling=1)))

    orders = {imagined(len(names) // 2) for _ in range(REPEATS)}
    variances = []
    for demo in demos:
        buffer, _ = buffer_of([model.scale.normalise(demo.values)], model.design.feedback)
        model.network.run(model.initial[names.index(demo.movement)], buffer)
        variance = buffer[:, VARIANCE, : model.network.signals]
        variances += [variance[span].mean(1) for span in plan.spans]
    by_move = np.array(variances)
    early = by_move.shape[1] // 3  # The object's direction is clear after a third of a move.
    return Imagery(
        float(np.mean([imagined(index) == name for index, name in enumerate(names)])),
        sum(len(order) == config.task.moves for order in orders),
        float(np.median(by_move[:, :early].max(axis=1) / np.median(by_move[:, early:], axis=1))),
        float(np.mean(by_move.argmax(axis=1) < early)),
    )


def irregular(letters: str) -> int:
    """Return how many letters come before a tail that repeats a pattern at least three times."""
    for first in range(len(letters)):
        tail = letters[first:]
        if any(tail[period:] == tail[:-period] for period in range(1, len(tail) // 3 + 1)):
            return first
    return len(letters)


def long_run(config: ImitationConfig, model: TrainedNetwork) -> LongRun:
    steps, rows = len(task.plan(config, 0).side), []
    long_steps = steps * LONG_MOVES // config.task.moves
    for index in range(len(model.metadata.intentions)):
        buffer = model.imagine(index, long_steps)
        state = model.network.run(model.initial[index], buffer[:SETTLING])[-1].copy()
        rates = dynamics.growth(model.network, state, long_steps + 2 * steps)[:, 0]
        chunks = len(rates) * steps // (long_steps + 2 * steps)
        late = rates[len(rates) // 2 : -2 * chunks].mean()
        rows.append((rates[:chunks].mean(), late, irregular(choices(_side(model, buffer)))))
    return LongRun(*np.median(rows, axis=0).tolist())
