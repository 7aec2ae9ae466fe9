"""Imitation's part of a bag's report."""

from bbd_controller.analysis.figures import Fact, Subject
from bbd_controller.experiments.demonstration_common.figures import sections

__all__ = ["facts", "sections"]


def facts(_: Subject) -> dict[str, Fact]:
    return {
        "order": Fact("The partner's moves", "L is to the left, and R to the right."),
        "answer": Fact("The robot's moves"),
        "partner_moves": Fact("Moves shown"),
        "followed": Fact("Moves followed"),
    }
