"""A reflex that keeps a wall on the right, and gives the brain its ranges and its turn."""

import math

import numpy as np

from bbd_controller.core.brain import Channel, Signals
from bbd_controller.core.signals import SCAN_TOPIC, STILL, LidarMount, Scan, Twist

SECTORS = "ahead", "ahead_left", "behind_left", "behind", "behind_right", "ahead_right"
SIGNALS = [*(f"{sector}_m" for sector in SECTORS), "turn_radps"]
SENSES = Channel("senses", (len(SIGNALS),), "m, rad/s")
_FARTHEST_M = 1.5
_NO_ECHO_M = 1000.0  # For a lidar that states no longest range.
_MIDDLES = np.exp(2j * np.pi * np.arange(len(SECTORS)) / len(SECTORS))
_LOOK_AHEAD_M, _WALL_M, _RIGHT_RAD = 0.25, 0.45, (-2.4, 0.2)
_GAIN_HZ, _PULL_RAD_PER_M, _STEEPEST_RAD, _FASTEST_RADPS = 1.5, 2.0, 0.6, 1.2


class WallFollower:
    """The input adapter. The brain's outputs do not steer the robot."""

    topic, channel = SCAN_TOPIC, SENSES

    def __init__(self, speed_mps: float, mount: LidarMount | None = None) -> None:
        self._speed_mps, self._mount, self.twist = speed_mps, mount or LidarMount(), STILL

    def is_valid(self, reading: Scan) -> bool:
        ranges_m, rays = _measured(reading, self._mount)
        return len(ranges_m) >= 2 * len(SECTORS) and bool(_is_on_right(np.angle(rays)).any())

    def flaw(self, reading: Scan) -> str:
        if not self.is_valid(reading):
            return f"needs {2 * len(SECTORS)} rays with a reading, some of them on the right"
        seen = _beams(_measured(reading, self._mount)[1]).any(axis=1)
        unseen = ", ".join(SECTORS[index] for index in np.flatnonzero(~seen))
        return unseen and f"does not see {unseen}, which is interpolated from the nearest rays"

    def rebase(self) -> None:
        """It keeps no earlier readings."""

    def adapt(self, reading: Scan) -> np.ndarray:
        ranges_m, rays = _measured(reading, self._mount)
        angles_rad, near_m = np.angle(rays), np.minimum(ranges_m, _FARTHEST_M)
        self.twist = Twist(self._speed_mps, _turn_radps(ranges_m * rays, angles_rad))
        counts = (beams := _beams(rays)).sum(axis=1)
        sectors_m = beams @ near_m / np.maximum(counts, 1)
        if (unseen := counts == 0).any():
            middles_rad = np.angle(_MIDDLES[unseen])
            sectors_m[unseen] = np.interp(middles_rad, angles_rad, near_m, period=math.tau)
        return np.append(sectors_m, self.twist.angular_radps).astype(np.float32)


def _measured(scan: Scan, mount: LidarMount) -> tuple[np.ndarray, np.ndarray]:
    """Return the range, and the direction as a complex number, of each ray that has a reading."""
    angles_rad = mount.bearing_rad(scan.first_rad + scan.step_rad * np.arange(len(scan.ranges_m)))
    is_read = (scan.ranges_m == -math.inf) | ((scan.ranges_m > 0) & (scan.ranges_m >= scan.min_m))
    is_read &= np.isfinite(angles_rad) & (0 <= scan.min_m < scan.max_m)
    ranges_m = np.clip(scan.ranges_m[is_read], scan.min_m, min(scan.max_m, _NO_ECHO_M))
    return ranges_m.astype(float), np.exp(1j * angles_rad[is_read])


def _beams(rays: np.ndarray) -> np.ndarray:
    """Return (sector, ray): each sector has the rays around its middle, as a wide beam would."""
    return np.asarray(np.abs(np.angle(rays / _MIDDLES[:, None])) < 1.1 * np.pi / len(SECTORS))


def _is_on_right(angles_rad: np.ndarray) -> np.ndarray:
    return (_RIGHT_RAD[0] < angles_rad) & (angles_rad < _RIGHT_RAD[1])


def _turn_radps(echoes_m: np.ndarray, angles_rad: np.ndarray) -> float:
    """Turn so that the nearest wall on the right, seen from a little ahead, comes abeam."""
    right = echoes_m[_is_on_right(angles_rad)] - _LOOK_AHEAD_M
    wall = complex(right[np.abs(right).argmin()])
    away_rad = min(max(_PULL_RAD_PER_M * (_WALL_M - abs(wall)), -_STEEPEST_RAD), _STEEPEST_RAD)
    error_rad = math.atan2(wall.real, -wall.imag) + away_rad
    return min(max(_GAIN_HZ * error_rad, -_FASTEST_RADPS), _FASTEST_RADPS)


class Wheels:
    """The output adapter. It passes on the follower's velocity, and logs changes of expert."""

    def __init__(self, follower: WallFollower, channels: tuple[Channel, ...]) -> None:
        self._follower, self.channels = follower, channels
        self.events: list[dict[str, int]] = []

    def adapt(self, outputs: Signals) -> tuple[Twist, bool]:
        winners = {name.removesuffix("_gates"): int(g.argmax()) + 1 for name, g in outputs.items()}
        if [winners] != self.events[-1:]:
            self.events.append(winners)
        return self._follower.twist, False
