"""Measurements of a trained network in closed loop, which the paper calls mental imagery."""

from typing import NamedTuple

import numpy as np

from bbd_controller.brains.predictive.equations import MEAN, VARIANCE, WEIGHT
from bbd_controller.brains.predictive.objective import buffer_of
from bbd_controller.brains.predictive.trained import TrainedNetwork
from bbd_controller.experiments.imitation import task
from bbd_controller.experiments.imitation.config import ImitationConfig
from bbd_controller.recording.demonstrations.samples import Demonstration

REPEATS = 32
_ONSET_TICKS = 4  # Of a move, by when a wrong expectation has shown.


class Imagery(NamedTuple):
    regenerated: float  # Share of the orders that come back from their own initial states.
    different: int  # Whole orders among REPEATS runs from one state.
    peak: float  # Variance at the choices over that in the rest of a move.
    peak_at_choice: float  # Share of moves whose greatest variance is at the choice.
    spread: float  # Deviation of the activity between choices, over that between all ticks.
    foretold: float  # Share of moves that the activity just before them foretells.


def imagined_side(model: TrainedNetwork, buffer: np.ndarray) -> np.ndarray:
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
        return choices(imagined_side(model, model.imagine(index, len(plan.side), sampling=1)))

    orders = {imagined(len(names) // 2) for _ in range(REPEATS)}
    variances, activities = [], []
    for demo in demos:
        buffer, _ = buffer_of([model.scale.normalise(demo.values)], model.design.feedback)
        states = model.network.run(model.initial[names.index(demo.movement)], buffer)
        activities.append(np.tanh(states))
        variance = buffer[:, VARIANCE, : model.network.signals]
        variances += [variance[span].mean(1) for span in plan.spans]
    by_move = np.array(variances)
    early = by_move.shape[1] // 3  # The object's direction is clear after a third of a move.
    activity = np.array(activities)
    at_choices = activity[:, [span.start for span in plan.spans]]
    sides = np.array([[task.SIDES[letter] for letter in demo.movement] for demo in demos])
    return Imagery(
        float(np.mean([imagined(index) == name for index, name in enumerate(names)])),
        sum(len(order) == config.task.moves for order in orders),
        float(np.median(by_move[:, :early].max(axis=1) / np.median(by_move[:, early:], axis=1))),
        float(np.mean(by_move.argmax(axis=1) < early)),
        float(np.sqrt(at_choices.var(axis=(0, 1)).sum() / activity.var(axis=(0, 1)).sum())),
        _foretold(at_choices, sides),
    )


def _foretold(activity: np.ndarray, sides: np.ndarray) -> float:
    """Return leave-one-out ridge regression's accuracy on `sides`, as (demonstration, move)."""
    features, right = np.insert(activity.astype(float), 0, 1, axis=2), []
    for held_out in range(len(sides)):
        known = np.concatenate(np.delete(features, held_out, axis=0))
        gram = known.T @ known + np.eye(known.shape[1])
        weights = np.linalg.solve(gram, known.T @ np.delete(sides, held_out, axis=0).ravel())
        right.append(features[held_out] @ weights * sides[held_out] > 0)
    return float(np.mean(right))


def regression_force(
    config: ImitationConfig, model: TrainedNetwork, demos: list[Demonstration]
) -> float:
    """Return the median length of the loss's gradient at the slow units, after a surprise.

    Each demonstration starts from the opposite order's initial state, and only the object counts.
    """
    end, lengths = task.plan(config, 0).spans[0].start + _ONSET_TICKS, []
    for demo in demos:
        buffer, spans = buffer_of([model.scale.normalise(demo.values[:end])], model.design.feedback)
        buffer[:, WEIGHT, model.network.signals - model.driven :] = 0
        opposite = model.metadata.intentions.index(
            demo.movement.translate(str.maketrans("LR", "RL"))
        )
        slopes = model.network.learn(buffer, spans, model.initial[[opposite]], 0)[2]
        lengths.append(np.linalg.norm(slopes[0, model.design.regressed]))
    return float(np.median(lengths))


def fix_variance(model: TrainedNetwork) -> None:
    """Make it predict `variance_floor` throughout."""
    lowest = {"variance": np.zeros(1), "variance_bias": np.full(1, -20.0)}
    model.network.set_parts(model.network.parts | lowest)
