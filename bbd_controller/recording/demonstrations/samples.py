"""Validates a demonstration's samples, and resamples them at the brain's tick rate."""

import math
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from bbd_controller.core.errors import UserError
from bbd_controller.core.joint_model import Range
from bbd_controller.recording.demonstrations.limits import speeds
from bbd_controller.recording.demonstrations.settings import SignalsConfig

LONGEST_GAP_S, LONGEST_DEMONSTRATION_S, MIN_TICKS = 0.5, 600.0, 10
_TOLERANCE_RAD = 0.1  # A joint that is pushed against its stop reads a little past it.
_PICTURE = Range(-1, 1, math.inf, "")
_UNITS = {"rad": "angles should be in radians, not degrees", "m": "lengths should be in metres"}


class Demonstration(NamedTuple):
    movement: str
    values: np.ndarray  # (ticks, signals)
    head_rad: dict[str, float] = {}  # noqa: RUF012
    joints: tuple[str, ...] = ()  # Of one that was read from a file.


class Samples(NamedTuple):
    time_s: np.ndarray
    values: np.ndarray
    where: Callable[[int], str]  # Describes where a sample is in its file.
    longest_gap_s: float = LONGEST_GAP_S  # The longest gap that is interpolated.


def movement_of(name: str) -> str:
    """Return a name without its final number: wave_1 and wave_2 are both `wave`."""
    return re.sub(r"[\s._-]*\(?\d+\)?$", "", name) or "take"


def _check(name: str, samples: Samples, config: SignalsConfig) -> None:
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
    joint = config.joint_model.joints.get(name, _PICTURE)
    is_narrowed = name in dict(config.joints.ranges)
    # Just outside joints.ranges the unit is not in doubt, and `place_problem` says what to do.
    tolerance = joint.per_rad * (math.tau if is_narrowed else _TOLERANCE_RAD)
    for index in np.flatnonzero(abs(np.clip(values, *joint[:2]) - values) > tolerance)[:1]:
        is_far = abs(values).max() > math.tau * joint.per_rad
        unit = (
            f"; {_UNITS[joint.unit]}" * bool(is_far) if joint.kind else " (the edges of the image)"
        )
        raise UserError(
            f"{where(index)}: {name} is {values[index]:g}, outside its range of {joint.lower:g} "
            f"to {joint.upper:g}{unit}"
        )


def _refuse_degrees(source: str, name: str, angles_rad: np.ndarray, dt_s: float) -> None:
    """On a joint with a wide range, only the speed can tell."""
    if (speed := speeds(angles_rad, dt_s).max()) > math.tau:
        raise UserError(f"{source}: {name} turns by {speed:.3g} a second; {_UNITS['rad']}")


def on_ticks(
    source: str, movement: str, columns: Mapping[str, Samples], config: SignalsConfig
) -> Demonstration:
    """Return the interval that all signals cover, interpolated at every tick."""
    signals, dt_s, joints = config.signals, config.dt_s, config.joint_model.joints
    head, columns = [joint for joint in config.gaze_joints if joint in columns], dict(columns)
    for signal in dict.fromkeys([*signals, *head]):
        if signal not in columns:
            raise UserError(f"{source} has no values for {signal}")
        if joints.get(signal, _PICTURE).kind == "continuous":  # Some drivers wrap it.
            columns[signal] = columns[signal]._replace(values=np.unwrap(columns[signal].values))
        _check(signal, columns[signal], config)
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
    for signal, own in zip(signals, values, strict=True):
        joint = joints.get(signal, _PICTURE)
        if joint.unit == "rad" and joint.upper - joint.lower > math.tau - _TOLERANCE_RAD:
            _refuse_degrees(source, signal, own, dt_s)
    head_rad = {joint: float(np.median(columns[joint].values)) for joint in head}
    table = np.column_stack(values).astype(np.float32)
    return Demonstration(movement, table, head_rad, config.taught_joints)
