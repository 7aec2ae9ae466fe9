"""Tempo, amplitude and relative phase, cycle by cycle, from the arms' angles alone."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

_MIN_AMPLITUDE_RAD = 0.03
_SETTLING_S = 6.0  # Until then, the arms are still leaving the standing posture.
_PHASE_TOLERANCE_RAD = math.pi / 4


class Cycles(NamedTuple):
    """One entry for each whole swing of the left arm."""

    time_s: np.ndarray
    tempo_hz: np.ndarray
    amplitude_rad: np.ndarray
    phase_rad: np.ndarray  # By which the left arm leads, from -pi to pi.

    @property
    def is_in_phase(self) -> np.ndarray:
        return np.asarray(np.abs(self.phase_rad) < _PHASE_TOLERANCE_RAD)

    @property
    def is_anti_phase(self) -> np.ndarray:
        return np.asarray(np.abs(self.phase_rad) > math.pi - _PHASE_TOLERANCE_RAD)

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
    crossings_s = _upward_crossings_s(time_s, arms_rad[0]) if len(time_s) else ()
    wave = np.exp(-1j * math.tau * (share := np.linspace(0, 1, 32, endpoint=False)))
    for begin_s, end_s in pairwise(crossings_s):
        at_s = begin_s + share * (end_s - begin_s)
        left, right = (2 * np.mean(np.interp(at_s, time_s, arm) * wave) for arm in arms_rad)
        phase_rad = np.angle(left * right.conj()) if abs(right) > _MIN_AMPLITUDE_RAD else math.nan
        tempo_hz, amplitude_rad = 1 / (end_s - begin_s), (abs(left) + abs(right)) / 2
        rows.append(((begin_s + end_s) / 2, tempo_hz, amplitude_rad, phase_rad))
    return Cycles(*np.reshape(rows, (-1, 4)).T)


def cycles_of(gains: np.ndarray, time_s: np.ndarray, *positions: np.ndarray) -> Cycles:
    """Return the cycles of two joints that travel `gains` for each radian of the brain's."""
    unwrapped = np.array(positions)
    for each in unwrapped:  # A continuous joint may be reported within one turn.
        each[np.isfinite(each)] = np.unwrap(each[np.isfinite(each)])
    return find_cycles(time_s, *unwrapped / gains[:, None])


def _upward_crossings_s(time_s: np.ndarray, angle_rad: np.ndarray) -> np.ndarray:
    """Return the times at which the angle rises through its median, with hysteresis."""
    above_rad = angle_rad - np.median(angle_rad) - _MIN_AMPLITUDE_RAD
    clear = np.flatnonzero((above_rad > 0) | (above_rad < -2 * _MIN_AMPLITUDE_RAD))
    after = clear[1:][np.diff(np.sign(above_rad[clear])) > 0]
    share = above_rad[after] / (above_rad[after] - above_rad[after - 1])
    return np.asarray(time_s[after] - share * (time_s[after] - time_s[after - 1]))
