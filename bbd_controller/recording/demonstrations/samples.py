"""Validates a demonstration's samples, and resamples them at the brain's tick rate."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from bbd_controller.core import nao
from bbd_controller.core.errors import UserError

HEAD = nao.HEAD_YAW, nao.HEAD_PITCH
LONGEST_GAP_S, LONGEST_DEMONSTRATION_S, MIN_TICKS = 0.5, 600.0, 10
_TOLERANCE_RAD = 0.1  # A joint that is pushed against its stop reads a little past it.


class Demonstration(NamedTuple):
    movement: str
    values: np.ndarray  # (ticks, signals)
    head_rad: dict[str, float] = {}  # noqa: RUF012


class Samples(NamedTuple):
    time_s: np.ndarray
    values: np.ndarray
    where: Callable[[int], str]  # Describes where a sample is in its file.
    longest_gap_s: float = LONGEST_GAP_S  # The longest gap that is interpolated.


def movement_of(name: str) -> str:
    """Return a name without its final number: wave_1 and wave_2 are both `wave`."""
    return re.sub(r"[\s._-]*\(?\d+\)?$", "", name) or "take"


def _check(name: str, samples: Samples) -> None:
    time_s, values, where, longest_gap_s = samples
    steps_s = np.diff(time_s)
    for index in np.flatnonzero((steps_s < 0) | (steps_s > longest_gap_s + 1e-6))[:1] + 1:
        if (step_s := steps_s[index - 1]) < 0:
            raise UserError(f"{where(index)}: the time goes back by {-step_s:g} s")
        hint = "; times should be in seconds" * bool(np.median(steps_s) > LONGEST_GAP_S)
        raise UserError(
            f"{where(index)}: a gap of {step_s:g} s in {name} ends here, and the most that is "
            f"bridged is {longest_gap_s:g} s{hint}"
        )
    joint = nao.JOINTS.get(name)
    low, high = (joint.lower, joint.upper) if joint else (-1.0, 1.0)
    in_range = (values >= low - _TOLERANCE_RAD) & (values <= high + _TOLERANCE_RAD)
    for index in np.flatnonzero(~in_range)[:1]:
        unit = (
            "; angles should be in radians, not degrees" if joint else " (the edges of the image)"
        )
        raise UserError(
            f"{where(index)}: {name} is {values[index]:g}, outside its range of {low:g} to "
            f"{high:g}{unit}"
        )


def on_ticks(
    source: str, movement: str, columns: Mapping[str, Samples], signals: Sequence[str], dt_s: float
) -> Demonstration:
    """Return the interval that all signals cover, interpolated at every tick."""
    for signal in dict.fromkeys([*signals, *(joint for joint in HEAD if joint in columns)]):
        _check(signal, columns[signal])
    used = [columns[signal] for signal in signals]
    firsts_s, lasts_s = ([each.time_s[end] for each in used] for end in (0, -1))
    for signal, first_s, last_s in zip(signals, firsts_s, lasts_s, strict=True):
        for end, missed_s in ((0, first_s - min(firsts_s)), (-1, max(lasts_s) - last_s)):
            if missed_s > LONGEST_GAP_S + 1e-6:
                place, side = columns[signal].where(end), "after" if end else "before"
                raise UserError(f"{place}: {signal} has a gap of {missed_s:g} s {side} this")
    span_s = min(lasts_s) - max(firsts_s)
    if not MIN_TICKS * dt_s <= span_s <= LONGEST_DEMONSTRATION_S:
        raise UserError(
            f"{source} lasts {max(span_s, 0):g} s, and a demonstration should last from "
            f"{MIN_TICKS * dt_s:g} to {LONGEST_DEMONSTRATION_S:g} s"
        )
    ticks_s = np.arange(int(span_s / dt_s + 1e-3) + 1) * dt_s
    values = [np.interp(ticks_s, each.time_s - max(firsts_s), each.values) for each in used]
    head = {j: float(np.median(columns[j].values)) for j in HEAD if j in columns}
    return Demonstration(movement, np.column_stack(values).astype(np.float32), head)
