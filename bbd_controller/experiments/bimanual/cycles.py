"""Tempo, amplitude and relative phase, cycle by cycle, from the arms' angles alone."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

_LEAST_SWING_RAD = 0.03
_SETTLING_S = 6.0  # The arms are still on their way from the standing posture.
_NEAR_RAD = math.pi / 4


class Cycles(NamedTuple):
    """One entry for each whole swing of the left arm."""

    time_s: np.ndarray
    tempo_hz: np.ndarray
    amplitude_rad: np.ndarray
    phase_rad: np.ndarray  # By which the left arm leads, from -pi to pi.

    @property
    def is_in_phase(self) -> np.ndarray:
        return np.asarray(np.abs(self.phase_rad) < _NEAR_RAD)

    @property
    def is_anti_phase(self) -> np.ndarray:
        return np.asarray(np.abs(self.phase_rad) > math.pi - _NEAR_RAD)

    @property
    def switch(self) -> int | None:
        """Return the last cycle in anti-phase before the first in phase, if there was a switch."""
        in_phase = np.flatnonzero(self.is_in_phase)
        before = np.flatnonzero(self.is_anti_phase[: in_phase[0]]) if len(in_phase) else in_phase
        return int(before[-1]) if len(before) else None


def find_cycles(time_s: np.ndarray, left_rad: np.ndarray, right_rad: np.ndarray) -> Cycles:
    kept = (time_s >= _SETTLING_S) & np.isfinite(left_rad + right_rad)
    time_s, arms_rad = time_s[kept], np.array([left_rad[kept], right_rad[kept]])
    rows = []
    rises_s = _rises_s(time_s, arms_rad[0]) if len(time_s) else ()
    for begin_s, end_s in pairwise(rises_s):
        share = np.linspace(0, 1, 32, endpoint=False)
        at_s, wave = begin_s + share * (end_s - begin_s), np.exp(-1j * math.tau * share)
        left, right = (2 * np.mean(np.interp(at_s, time_s, arm) * wave) for arm in arms_rad)
        phase_rad = np.angle(left * right.conj()) if abs(right) > _LEAST_SWING_RAD else math.nan
        tempo_hz, amplitude_rad = 1 / (end_s - begin_s), (abs(left) + abs(right)) / 2
        rows.append(((begin_s + end_s) / 2, tempo_hz, amplitude_rad, phase_rad))
    return Cycles(*np.reshape(rows, (-1, 4)).T)


def _rises_s(time_s: np.ndarray, angle_rad: np.ndarray) -> np.ndarray:
    """Return when the angle rises through a little above its middle, from a little below."""
    above_rad = angle_rad - np.median(angle_rad) - _LEAST_SWING_RAD
    clear = np.flatnonzero((above_rad > 0) | (above_rad < -2 * _LEAST_SWING_RAD))
    after = clear[1:][np.diff(np.sign(above_rad[clear])) > 0]
    share = above_rad[after] / (above_rad[after] - above_rad[after - 1])
    return np.asarray(time_s[after] - share * (time_s[after] - time_s[after - 1]))
