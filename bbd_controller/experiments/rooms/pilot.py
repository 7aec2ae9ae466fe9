"""A reflex that keeps a wall on the right, and tells the brain what it senses and does."""

import math
from typing import Any

import numpy as np

from bbd_controller.core.brain import Channel, Signals
from bbd_controller.core.signals import SCAN_TOPIC, STILL, Scan, Twist

SECTORS = "ahead", "ahead_left", "behind_left", "behind", "behind_right", "ahead_right"
SIGNALS = [*(f"{sector}_m" for sector in SECTORS), "turn_radps"]
SENSES = Channel("senses", (len(SIGNALS),), "m, rad/s")
_FARTHEST_M = 1.5
_LOOK_AHEAD_M, _WALL_M, _RIGHT_RAD = 0.25, 0.45, (-2.4, 0.2)
_GAIN_HZ, _PULL_RAD_PER_M, _STEEPEST_RAD, _FASTEST_RADPS = 1.5, 2.0, 0.6, 1.2


class Pilot:
    """The input adapter. The brain only watches: nothing that it says steers the robot."""

    topic, channel = SCAN_TOPIC, SENSES

    def __init__(self, speed_mps: float) -> None:
        self._speed_mps, self.twist = speed_mps, STILL

    def is_valid(self, reading: Any) -> bool:
        return len(reading.ranges_m) >= 2 * len(SECTORS) and not np.isnan(reading.ranges_m).any()

    def rebase(self) -> None:
        """A scan has no past."""

    def adapt(self, reading: Scan) -> np.ndarray:
        ranges_m = np.clip(reading.ranges_m, reading.min_m, reading.max_m).astype(float)
        angles_rad = reading.first_rad + reading.step_rad * np.arange(len(ranges_m))
        rays = np.exp(1j * angles_rad)
        self.twist = Twist(self._speed_mps, _turn_radps(ranges_m * rays, np.angle(rays)))
        # Each sector weighs the rays around its middle, as a wide beam would.
        middles = np.exp(2j * np.pi * np.arange(len(SECTORS)) / len(SECTORS))
        beams = np.abs(np.angle(rays / middles[:, None])) < 1.1 * np.pi / len(SECTORS)
        sectors_m = beams @ np.minimum(ranges_m, _FARTHEST_M) / beams.sum(axis=1)
        return np.append(sectors_m, self.twist.angular_radps).astype(np.float32)


def _turn_radps(echoes_m: np.ndarray, angles_rad: np.ndarray) -> float:
    """Turn so that the nearest wall on the right, seen from a little ahead, comes abeam."""
    right = echoes_m[(_RIGHT_RAD[0] < angles_rad) & (angles_rad < _RIGHT_RAD[1])] - _LOOK_AHEAD_M
    wall = complex(right[np.abs(right).argmin()])
    away_rad = min(max(_PULL_RAD_PER_M * (_WALL_M - abs(wall)), -_STEEPEST_RAD), _STEEPEST_RAD)
    error_rad = math.atan2(wall.real, -wall.imag) + away_rad
    return min(max(_GAIN_HZ * error_rad, -_FASTEST_RADPS), _FASTEST_RADPS)


class Wheels:
    """The output adapter. It passes on the pilot's motion, and tells of each change of expert."""

    def __init__(self, pilot: Pilot, channels: tuple[Channel, ...]) -> None:
        self._pilot, self.channels = pilot, channels
        self.events: list[dict[str, int]] = []

    def adapt(self, outputs: Signals) -> tuple[Twist, bool]:
        winners = {name.removesuffix("_gates"): int(g.argmax()) + 1 for name, g in outputs.items()}
        if [winners] != self.events[-1:]:
            self.events.append(winners)
        return self._pilot.twist, False
