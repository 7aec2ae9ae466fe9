"""The record of each encounter with a block, and its scoring."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from bbd_controller.core.brain import Signals
from bbd_controller.core.sensor_settings import TASTELESS

Response = Literal["appetitive", "aversive", "none"]
Kind = Literal["good", "bad", "unknown"]
CORRECT: dict[Kind, Response] = {"good": "appetitive", "bad": "aversive"}
_ACTIVE = 0.02  # The mean rate at which IT counts as seeing, and Aud as hearing.


@dataclass(frozen=True)
class Encounter:
    time_s: float  # Of the brain's own ticks.
    kind: Kind  # By taste. A simulation also knows it of a block that was not tasted.
    response: Response  # Before tasting: the conditioned response.
    trigger: str  # What was active at the first response: sight, sound, both, taste or nothing.
    tasted: bool
    taste_response: Response
    value_before: float  # The value area's highest mean rate from first sight until any taste.
    value_after: float  # The same from the taste on.
    looked_s: float = 0.0  # At the block, before the jaws closed or the robot withdrew.
    held_s: float = 0.0  # With the jaws closed.


@dataclass
class Visit:
    """An encounter in progress."""

    seen_ticks: int = 0
    near_ticks: int = 0
    arrived_ticks: int = 0
    closed_ticks: int = 0
    tasted_ticks: int = 0
    kind: Kind = "unknown"
    response: Response = "none"
    trigger: str = "nothing"
    taste_response: Response = "none"
    value_before: float = 0.0
    value_after: float = 0.0

    def record(self, outputs: Signals, response: Response, taste: float) -> None:
        if self.closed_ticks and self.kind == "unknown" and taste != TASTELESS:
            self.kind = "good" if taste > 0 else "bad"
        if self.kind != "unknown":
            self.tasted_ticks += 1
            self.value_after = max(self.value_after, outputs["value"].item())
            if response != "none":
                self.taste_response = response
                self.trigger = "taste" if self.response == "none" else self.trigger
        elif taste == TASTELESS:  # A response to a taste that came early is not conditioned.
            self.value_before = max(self.value_before, outputs["value"].item())
            if response not in ("none", self.response):
                sees, hears = (outputs[name].item() > _ACTIVE for name in ("seeing", "hearing"))
                self.trigger = ("nothing", "sight", "sound", "both")[sees + 2 * hears]
                self.response = response

    def encounter(self, tick: int, dt_s: float) -> Encounter:
        looked_ticks = max(self.arrived_ticks - self.closed_ticks - 1, 0)
        return Encounter(
            *(tick * dt_s, self.kind, self.response, self.trigger, self.kind != "unknown"),
            *(self.taste_response, self.value_before, self.value_after),
            looked_s=round(looked_ticks * dt_s, 6),
            held_s=round(self.closed_ticks * dt_s, 6),
        )


def correct(encounters: Sequence[Encounter], kind: Kind) -> np.ndarray:
    """Return, for each block of a kind in turn, whether the response before tasting was right."""
    return np.array([each.response == CORRECT[kind] for each in encounters if each.kind == kind])
