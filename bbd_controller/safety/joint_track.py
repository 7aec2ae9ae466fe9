"""How one joint's command follows its target. The gate calls these in Python; kernels can too."""

import math
from dataclasses import dataclass

from bbd_controller.core.joint_model import bounded
from bbd_controller.kernels.compiler import equation


@dataclass(slots=True)
class Track:
    """A joint's limits in its own unit, and how far its approach has come."""

    lower: float
    upper: float
    speed: float
    approach_speed: float  # Until it has met its target.
    passing: float  # A target that changes by more in one step has jumped over the joint.
    max_error: float  # From its command.
    has_met: bool = False
    gap: float = math.nan  # To the target, at the last step of the approach.
    turn_rad: float = 0.0  # Whole turns that are added to its targets. NaN until the first.


@equation
def step(track: Track, command: float, target: float, elapsed_s: float) -> float:
    reach = (track.speed if track.has_met else track.approach_speed) * elapsed_s
    return bounded(bounded(target, command - reach, command + reach), track.lower, track.upper)


@equation
def note_approach(track: Track, gap: float) -> None:
    """A joint meets its target also if that passes it, from nearby, between two steps."""
    before, track.gap = track.gap, gap
    if gap == 0 or (gap * before < 0 and abs(gap - before) <= track.passing):
        track.has_met = True


@equation
def lags(track: Track, command: float, position: float) -> bool:
    return abs(command - position) > track.max_error
