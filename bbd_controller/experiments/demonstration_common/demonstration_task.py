"""The task of a robot that has no simulated tutor: to perform one of its demonstrations."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from bbd_controller.brains import open_brain, own_spec
from bbd_controller.brains.predictive.tuning import chosen_intention, random_intention
from bbd_controller.core.errors import UserError
from bbd_controller.core.scene import Partner
from bbd_controller.core.signals import JOINTS_TOPIC, LEADER_TOPIC, Outcome
from bbd_controller.experiments.base import Score
from bbd_controller.experiments.demonstration_common.config import DemonstrationConfig
from bbd_controller.experiments.demonstration_common.kept_demonstrations import (
    distances_rad,
    kept_demonstrations,
    match,
)
from bbd_controller.experiments.demonstration_common.task import JointsTask

_SCATTER_RAD = 0.3  # Of the start, about the robot's rest.
_OF_STILL, _NEAR_RAD = 0.25, 0.03  # The largest error: this share of a still arm's, or this much.
_LEADER_WAIT_S, _LEADER_PACES = 3.0, (0.8, 1.1)


class DemonstrationTask(JointsTask):
    """It starts far from the demonstrations, as a real arm does. A leader varies their pace."""

    def __init__(self, config: DemonstrationConfig, seed: int) -> None:
        super().__init__(config, seed)
        self._model, self._names = (model := config.joint_model), config.taught_joints
        self._per_rad = np.array([model.joints[name].per_rad for name in self._names])
        self._wraps = np.array([model.joints[name].wraps for name in self._names])
        scatter = self.random.uniform(-_SCATTER_RAD, _SCATTER_RAD, len(self._names)) * self._per_rad
        start = self._named(scatter + [model.rest[name] for name in self._names])
        self._start = model.inside_box(start, model.rest) or {n: model.rest[n] for n in start}
        self.body.place(self._start)
        self._demos = kept_demonstrations(open_brain(Path(config.brain)))
        self._trace: list[list[float]] = []
        self._intended = ""  # Any movement counts, without one.
        if movements := list(self._demos):
            index = None if config.leader else chosen_intention(config.tuning, movements)
            index = random_intention(seed, len(movements)) if index is None else index
            self._intended = movements[index] if index >= 0 else ""
        self._led = self._leaders_positions() if config.leader else None
        ticks = max((len(demo) for own in self._demos.values() for demo in own), default=0)
        self._kept_ticks = 2 * ticks + round(2 * config.longest_approach_s * config.rate_hz)

    def _named(self, positions: np.ndarray) -> dict[str, float]:
        return dict(zip(self._names, positions.tolist(), strict=True))

    def _leaders_positions(self) -> np.ndarray:
        """It waits where its demonstration begins, until the follower can be there."""
        if not self._demos:
            raise UserError(
                "a simulated leader performs a brain's demonstrations, and this brain has none"
            )
        demo = (own := self._demos[self._intended])[self.random.integers(len(own))]
        speeds = [self.config.joint_speed(name, is_approaching=True) for name in self._names]
        approach_s = (abs(demo[0] - [*self._start.values()]) / speeds).max()
        waited = round((approach_s + _LEADER_WAIT_S) * self.config.rate_hz)
        pace = self.random.uniform(*_LEADER_PACES)
        ticks = np.arange(-waited, len(demo) / pace + 1) * pace
        return np.column_stack([np.interp(ticks, np.arange(len(demo)), each) for each in demo.T])

    def _leader(self) -> dict[str, float]:
        assert self._led is not None
        return self._named(self._led[min(self.tick, len(self._led) - 1)])

    def partner(self) -> Partner | None:
        if self._led is None:
            return None
        return Partner(0.0, 1.5 * self._model.kinematics.reach_m, 0.0, self._leader())

    def sense(self) -> dict[str, Any]:
        readings = super().sense()
        if len(self._trace) < self._kept_ticks:
            self._trace.append([readings[JOINTS_TOPIC][name] for name in self._names])
        return readings if self._led is None else readings | {LEADER_TOPIC: self._leader()}

    def _hand_error_m(self, demo: np.ndarray, performed: np.ndarray) -> float:
        frame, hand = self._model.kinematics.frame, self._model.hands[-1]
        places_m = [
            [frame(hand, self._model.rest | self._named(row))[:3, 3] for row in each]
            for each in (demo, performed)
        ]
        return math.sqrt((np.diff(places_m, axis=0)[0] ** 2).sum(axis=1).mean())

    def outcome(self) -> Outcome:
        """The control is an arm that keeps still, in the demonstration's mean pose."""
        if not (self._demos and self._trace):
            return {}
        trace, units = np.array(self._trace), (self._per_rad, self._wraps)
        matches = [(match(t, trace, *units), n, t) for n, own in self._demos.items() for t in own]
        best, nearest, demo = min(matches, key=lambda each: each[0].error_rad)
        still_rad = math.sqrt((distances_rad(demo - demo.mean(axis=0), *units) ** 2).mean())
        is_near = best.error_rad < max(_OF_STILL * still_rad, _NEAR_RAD)
        return {
            "intended": self._intended or None,
            "performed": nearest if is_near else None,
            "nearest": nearest,
            "error_rad": best.error_rad,
            "still_error_rad": still_rad,
            "hand_error_m": self._hand_error_m(demo, trace[best.ticks]),
        }

    def score(self) -> Score:
        if not (result := self.outcome()):
            raise UserError(
                "on an arm, only a brain from `bbd train --robot` has demonstrations to score by"
            )
        success = bool(result["performed"]) and self._intended in ("", result["performed"])
        errors = {key: result[key] for key in ("error_rad", "still_error_rad", "hand_error_m")}
        return Score(success, success, errors)


def for_robot(config: DemonstrationConfig) -> dict[str, Any]:
    """Return the parts of an experiment that a robot with no simulated tutor has in their place."""
    score = None if own_spec(config.brain) else DemonstrationTask.score  # A class is not taught.
    return {} if config.has_tutor else {"task": DemonstrationTask, "score": score, "evaluate": None}


def summary(outcome: Outcome) -> str:
    if "nearest" not in outcome:
        return ""
    did = "performed" if outcome["performed"] else "did not perform a movement. The nearest is"
    return (
        f"The arm {did} {outcome['nearest']}: {outcome['error_rad']:.3f} rad from a "
        f"demonstration, and {1000 * outcome['hand_error_m']:.0f} mm at the hand. A still arm "
        f"is {outcome['still_error_rad']:.3f} rad from it."
    )
