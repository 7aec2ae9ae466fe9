"""The NAO's head and arms, from Aldebaran's documentation of the v6. The v4 and v5 agree."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np


class Joint(NamedTuple):
    """A hand's position is its opening, from 0 to 1, and not an angle."""

    min_rad: float
    max_rad: float
    top_radps: float
    parent: str  # The joint before it, or "torso".
    axis: int  # 0, 1 or 2 for x, y or z; -1 for a hand.
    offset_m: tuple[float, float, float] = (0.0, 0.0, 0.0)


class Camera(NamedTuple):
    offset_m: tuple[float, float, float]  # From the head's joints.
    down_rad: float


def _arm(side: str, sign: int) -> dict[str, Joint]:
    def mirrored(low: float, high: float) -> tuple[float, float]:
        return (low, high) if sign > 0 else (-high, -low)

    parts = {
        "ShoulderPitch": (-2.0857, 2.0857, 8.27, 1, (0.0, sign * 0.098, 0.1)),
        "ShoulderRoll": (*mirrored(-0.3142, 1.3265), 7.19, 2, (0.0, 0.0, 0.0)),
        "ElbowYaw": (-2.0857, 2.0857, 8.27, 0, (0.105, sign * 0.015, 0.0)),
        "ElbowRoll": (*mirrored(-1.5446, -0.0349), 7.19, 2, (0.0, 0.0, 0.0)),
        "WristYaw": (-1.8238, 1.8238, 24.6, 0, (0.05595, 0.0, 0.0)),
        "Hand": (0.0, 1.0, 8.33, -1, (0.05775, 0.0, -0.01231)),
    }
    joints, parent = {}, "torso"
    for part, (low, high, top, axis, offset_m) in parts.items():
        joints[side + part] = Joint(low, high, top, parent, axis, offset_m)
        parent = side + part
    return joints


HEAD_YAW, HEAD_PITCH = "HeadYaw", "HeadPitch"
LEFT_ARM, RIGHT_ARM = tuple(_arm("L", 1)), tuple(_arm("R", -1))
JOINTS = {
    HEAD_YAW: Joint(-2.0857, 2.0857, 8.27, "torso", 2, (0.0, 0.0, 0.1265)),
    HEAD_PITCH: Joint(-0.6720, 0.5149, 7.19, HEAD_YAW, 1),
    **_arm("L", 1),
    **_arm("R", -1),
}
CAMERAS = {
    "top": Camera((0.05871, 0.0, 0.06364), 0.0209),
    "bottom": Camera((0.05071, 0.0, 0.01774), 0.6929),
}
VIEW_RAD = 0.9826, 0.7627  # Of either camera: across, and down.
TORSO_HEIGHT_M = 0.333  # With straight legs.
# Near the robot's own standing posture: looking ahead, with the arms hanging.
_STANDING_RAD = 0.0, 0.0, 1.4, 0.3, -1.39, -1.0, 0.0, 0.25, 1.4, -0.3, 1.39, 1.0, 0.0, 0.25
STANDING = dict(zip(JOINTS, _STANDING_RAD, strict=True))
WALK_MPS, WALK_RADPS = 0.095, 0.83  # At most, with the default gait.
WALK_DELAY_S = 0.8  # Before a new walk command acts.
AUDIO_RATE_HZ, AUDIO_BUFFER_S = 48_000, 0.17
SONAR_RANGE_M, SONAR_CONE_RAD = (0.2, 0.8), 1.047

# The head would hit the shoulders outside this: absolute yaw, and minimum and maximum pitch.
HEAD_ENVELOPE_RAD = np.array(
    [
        (0.0, -0.672, 0.5149),
        (0.486, -0.672, 0.422),
        (0.756, -0.548, 0.370),
        (0.903, -0.480, 0.330),
        (1.090, -0.430, 0.300),
        (1.527, -0.330, 0.200),
        (2.086, -0.449, 0.330),
    ]
)


def within(joint: str, angle_rad: float) -> float:
    return min(max(angle_rad, JOINTS[joint].min_rad), JOINTS[joint].max_rad)


def pitch_range_rad(yaw_rad: float) -> tuple[float, float]:
    yaws, lows, highs = HEAD_ENVELOPE_RAD.T
    return float(np.interp(abs(yaw_rad), yaws, lows)), float(np.interp(abs(yaw_rad), yaws, highs))


def allowed(angles_rad: Mapping[str, float]) -> dict[str, float]:
    """Return the nearest angles within the limits. Give both head joints, or neither."""
    nearest = {name: within(name, angle_rad) for name, angle_rad in angles_rad.items()}
    if HEAD_YAW in nearest:
        low_rad, high_rad = pitch_range_rad(nearest[HEAD_YAW])
        nearest[HEAD_PITCH] = min(high_rad, max(low_rad, nearest[HEAD_PITCH]))
    return nearest
