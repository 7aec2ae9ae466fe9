"""The measurements of one reproduction."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bbd_controller.experiments.darwin7 import perception
from bbd_controller.experiments.darwin7.encounters import CORRECT, Encounter, correct
from bbd_controller.experiments.darwin7.frozen import GAINS
from bbd_controller.experiments.darwin7.sizes import Sizes

CRITERION = 0.9
NO_FIGURE = "yes, with no figure given"


@dataclass(frozen=True)
class Results:
    sizes: Sizes
    phases: dict[str, list[list[Encounter]]]  # By group or phase, then by subject.
    naive_it: np.ndarray  # (subject, class, block, view, unit).
    it: np.ndarray  # The same, after conditioning by sight.
    it_shape: tuple[int, int]
    aud: np.ndarray  # (subject, [naive, conditioned by sound], tone, unit).
    examples: np.ndarray  # An image of each class.
    frequency: np.ndarray  # (subject, class that was common, class tested).
    recognition: np.ndarray  # (subject, [behaving, shuffled, frozen at each gain]).
    adults: np.ndarray  # (run, class tested).
    history: np.ndarray  # (group, run, class tested).

    def untrained_blocks(self, phase: str) -> int:
        """Return how many blocks of each kind come before those that are scored."""
        return 0 if phase.startswith("tone") else self.sizes.training

    def curves(self, phase: str) -> np.ndarray:
        """Return right responses as ([good, bad], subject, block). A block never met is wrong."""
        blocks = self.untrained_blocks(phase) + self.sizes.scored
        right = np.zeros((len(CORRECT), len(self.phases[phase]), blocks))
        for row, kind in enumerate(CORRECT):
            for subject, encounters in enumerate(self.phases[phase]):
                met = correct(encounters, kind)[:blocks]
                right[row, subject, : len(met)] = met
        return right

    def scored(self, phase: str) -> np.ndarray:
        return self.curves(phase)[..., -self.sizes.scored :]

    def scores(self, phase: str) -> np.ndarray:
        """Return the share of right responses to good blocks, and to bad ones."""
        return np.asarray(self.scored(phase).mean(axis=(1, 2)))

    def best_frozen(self, area: str) -> str:
        """Return the frozen group that is best on its worse kind of block, and then overall."""
        groups = (f"frozen {area} {gain}" for gain in GAINS)
        return max(groups, key=lambda name: (self.scores(name).min(), self.scores(name).sum()))

    @cached_property
    def decoding(self) -> np.ndarray:
        """(subject, size of sample)."""
        return np.array([perception.decoding(each, seed) for seed, each in enumerate(self.it)])

    @property
    def when_common(self) -> np.ndarray:
        """Units that respond to a class when it was common: (subject, class)."""
        return np.diagonal(self.frequency, axis1=1, axis2=2)

    @property
    def when_rare(self) -> np.ndarray:
        """The same in the two runs in which it was rare: (run, subject, class)."""
        rolled = (np.roll(self.frequency, by, axis=1) for by in (1, 2))
        return np.array([np.diagonal(each, axis1=1, axis2=2) for each in rolled])
