"""Compares a movement with what the gate would pass, and slows one that is too fast for it."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from bbd_controller.recording.demonstrations.settings import SignalsConfig

SPEED_WINDOW_S = 0.3  # Over less, a speed is mostly the encoder's noise.
_RANGE_TOLERANCE_RAD, _BOX_TOLERANCE_M, _SPEED_TOLERANCE = 0.02, 0.005, 1.05
_SLOWED_TO = 0.9  # Of the limit, which leaves a brain room to catch up.
_MOST_POSES = 1000  # Of a demonstration, at which the hand is checked.
_Demos = Sequence[np.ndarray]  # Each is (ticks, taught joints).


def speeds(positions: np.ndarray, dt_s: float) -> np.ndarray:
    """Return the speed about each step from one tick to the next."""
    half = round(SPEED_WINDOW_S / dt_s) // 2
    steps = np.arange(len(positions) - 1)
    first, last = np.maximum(steps - half, 0), np.minimum(steps + half + 1, len(steps))
    return np.asarray(abs(positions[last] - positions[first]).T / ((last - first) * dt_s)).T


def _up(value: float) -> float:
    """Return a positive number, rounded up to two digits."""
    step = 10.0 ** (math.floor(math.log10(value)) - 1)
    return math.ceil(value / step) * step


def speed_problem(config: SignalsConfig, demos: _Demos) -> str:
    """Name the joint that is most over its speed limit, and the settings that would allow all."""
    names, joints = config.taught_joints, config.joint_model.joints
    peaks = np.max([speeds(demo, config.dt_s).max(axis=0) for demo in demos], axis=0).tolist()
    named = zip(names, peaks, strict=True)
    over = {n: peak for n, peak in named if peak > config.joint_speed(n) * _SPEED_TOLERANCE}
    if not over:
        return ""
    worst = max(over, key=lambda name: over[name] / config.joint_speed(name))
    needs = [
        f"{key}={_up(max(own)):g}"
        for unit, key in (("rad", "limits.joint_radps"), ("m", "limits.joint_mps"))
        if (own := [peak for name, peak in over.items() if joints[name].unit == unit])
    ]
    advice = f"{' and '.join(needs)} in the robot's profile would allow that"
    for name in [name for name, peak in over.items() if peak > joints[name].velocity][:1]:
        advice = f"the URDF allows {name} only {joints[name].velocity:g}"
    speed = f"{over[worst]:.2g} {joints[worst].unit}/s"
    return f"{worst} moves at {speed}, and the gate passes {config.joint_speed(worst):g}; {advice}"


def place_problem(config: SignalsConfig, positions: np.ndarray) -> str:
    """Say how a demonstration leaves `joints.ranges` or the hand's box, and what would allow it."""
    model, names = config.joint_model, config.taught_joints
    for name, own in zip(names, positions.T, strict=True):
        joint, low, high = model.joints[name], own.min(), own.max()
        is_past = max(joint.lower - low, high - joint.upper) > _RANGE_TOLERANCE_RAD * joint.per_rad
        if is_past and name in dict(config.joints.ranges):
            return (
                f"{name} goes from {low:.3g} to {high:.3g} {joint.unit}, and joints.ranges keeps "
                f"it within {joint.lower:g} to {joint.upper:g}: widen that, or teach it again"
            )
    # Where an untaught joint will be is not known, unless it is only a finger.
    arm = set.intersection(*({*model.moving(hand)} for hand in model.hands))
    if not (model.box_m and arm <= {*names}):
        return ""
    rows = positions[:: math.ceil(len(positions) / _MOST_POSES)].tolist()
    hands_m = np.vstack(
        [model.hands_m(model.rest | dict(zip(names, r, strict=True))) for r in rows]
    )
    for axis, (lower_m, upper_m), own_m in zip("xyz", model.box_m, hands_m.T, strict=True):
        if max(lower_m - own_m.min(), own_m.max() - upper_m) > _BOX_TOLERANCE_M:
            return (
                f"the hand's {axis} goes from {own_m.min():.3f} to {own_m.max():.3f} m, and "
                f"joints.hand_box_m keeps it within {lower_m:g} to {upper_m:g}: widen that, or "
                "teach it again"
            )
    return ""


def slowed_ticks(config: SignalsConfig, positions: np.ndarray) -> np.ndarray:
    """Return the tick that each tick becomes, if the motion is slowed only where it must be."""
    allowed = _SLOWED_TO * np.array([config.joint_speed(name) for name in config.taught_joints])
    stretch = np.maximum((abs(np.diff(positions, axis=0)) / config.dt_s / allowed).max(axis=1), 1)
    half = round(SPEED_WINDOW_S / config.dt_s) // 2
    for reduce in (np.max, np.mean):  # Smooth, and nowhere less.
        stretch = reduce(sliding_window_view(np.pad(stretch, half, "edge"), 2 * half + 1), axis=1)
    return np.asarray(np.r_[0, np.cumsum(stretch)])
