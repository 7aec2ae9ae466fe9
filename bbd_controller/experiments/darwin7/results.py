"""The measurements of one reproduction."""

from dataclasses import dataclass

import numpy as np

from bbd_controller.experiments.darwin7.encounters import CORRECT, Encounter, correct
from bbd_controller.experiments.darwin_common.subjects import rank_sum_p


@dataclass(frozen=True)
class Results:
    phases: dict[str, list[list[Encounter]]]  # By group or phase, then by subject.
    patterns: np.ndarray  # IT after conditioning by sight: (subject, class, clip, view, unit).
    it_shape: tuple[int, int]
    examples: np.ndarray  # An image of each class.
    decoding: np.ndarray  # (subject, size of sample).
    frequency: np.ndarray  # (subject, class that was common, class tested).
    shuffling: np.ndarray  # (subject, [in order, shuffled]).
    history: np.ndarray  # (group, run, class tested).

    def curves(self, phase: str, blocks: int) -> np.ndarray:
        """Return right responses as ([good, bad], subject, block). A block never met is wrong."""
        right = np.zeros((len(CORRECT), len(self.phases[phase]), blocks))
        for row, kind in enumerate(CORRECT):
            for subject, encounters in enumerate(self.phases[phase]):
                met = correct(encounters, kind)[:blocks]
                right[row, subject, : len(met)] = met
        return right

    @property
    def common_and_rare(self) -> tuple[np.ndarray, np.ndarray]:
        """Units that respond to a class when it was common, and when rare: (subject, class)."""
        common = np.diagonal(self.frequency, axis1=1, axis2=2)
        return common, (self.frequency.sum(axis=1) - common) / (common.shape[1] - 1)

    @property
    def history_p(self) -> np.ndarray:
        """Rank-sum tests against the control: (group after the control, class)."""
        return np.array([rank_sum_p(group, self.history[0]) for group in self.history[1:]])
