"""The sample sizes of the protocol."""

from typing import NamedTuple

from bbd_controller.reproduce.context import ReproduceContext

TRAINING, SCORED = 10, 10  # Blocks of each kind.
_QUICK = 4  # Subjects or runs: the fewest with which a rank-sum test can reach 0.05.


class Sizes(NamedTuple):
    subjects: int
    control_subjects: int  # Of the groups that the paper does not have.
    frozen_subjects: int  # At each gain.
    training: int  # Blocks of each kind.
    scored: int
    presentations: int  # Of each class.
    test_blocks: int  # Of each class.
    history_runs: int

    @classmethod
    def of(cls, run: ReproduceContext) -> "Sizes":
        """The paper has 7 subjects, 10 blocks of training, 8 presentations and 10 runs."""
        return cls(
            subjects=run.size(7, _QUICK),
            control_subjects=run.size(7, 1),
            frozen_subjects=run.size(3, 1),
            training=run.size(TRAINING, TRAINING),
            scored=run.size(SCORED, 4),
            presentations=run.size(8, 8),
            test_blocks=run.size(8, 4),
            history_runs=run.size(10, _QUICK),
        )
