"""The record of each encounter with a block, and its scoring."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

Response = Literal["appetitive", "aversive", "none"]
Kind = Literal["good", "bad", "unknown"]
CORRECT: dict[Kind, Response] = {"good": "appetitive", "bad": "aversive"}


@dataclass(frozen=True)
class Encounter:
    time_s: float  # Of the brain's own ticks.
    kind: Kind  # By taste. A simulation also knows it of a block that was not tasted.
    response: Response  # Before tasting: the conditioned response.
    trigger: str  # What was active at the first response: sight, sound, both, taste or nothing.
    tasted: bool
    taste_response: Response
    value_before: float  # The value area's highest mean rate near the block, before any taste.
    value_after: float  # The same from the taste on.


def correct(encounters: Sequence[Encounter], kind: Kind) -> np.ndarray:
    """Return, for each block of a kind in turn, whether the response before tasting was right."""
    return np.array([each.response == CORRECT[kind] for each in encounters if each.kind == kind])
