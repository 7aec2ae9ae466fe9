"""Estimates the drift between the beacon's and the microphone's clocks while the robot is still."""

import numpy as np

from bbd_controller.adapters.hearing.method import FRAMES_PER_S

CALIBRATION_S = 4.0  # After this long at standstill, a clean beacon is tracked.
MAX_DRIFT_PPM = 300
_FIRST_FRAMES = 3 * FRAMES_PER_S
_OVERRULING_FRAMES = 6 * FRAMES_PER_S
_MOST_FRAMES = 20 * FRAMES_PER_S
_EVERY_FRAMES = 10
_EDGE_FRAMES = 4  # Frames next to a gap hold only part of the sound.
_SCATTER_M = 0.004
_AGREEMENT_MPS = 0.003


class Drift:
    def __init__(self, speed_of_sound_mps: float) -> None:
        self.mps: float | None = None
        self.unsteady = False  # The last fit was rejected because the range was not steady.
        self._most_mps = MAX_DRIFT_PPM * 1e-6 * speed_of_sound_mps
        self._steps_m: list[float] = []
        self._unbroken = 0
        self._taken = 0

    def restart(self) -> None:
        """Discard the collected steps, because the robot is moving."""
        self._steps_m.clear()
        self._unbroken, self.unsteady = 0, False

    def take(self, step_m: float | None) -> None:
        """Add one frame's change of range at standstill, or None for a missed frame."""
        if step_m is None:
            doubtful = min(self._unbroken - _EDGE_FRAMES, _EDGE_FRAMES)
            if doubtful > 0:
                del self._steps_m[-doubtful:]
            self._unbroken = 0
            return
        self._unbroken += 1
        if self._unbroken > _EDGE_FRAMES:
            self._steps_m.append(step_m)
            self._taken += 1
            if self._taken % _EVERY_FRAMES == 0 and len(self._steps_m) >= _FIRST_FRAMES:
                self._fit()

    def _fit(self) -> None:
        del self._steps_m[:-_MOST_FRAMES]
        path_m = np.cumsum(self._steps_m)
        mps, scatter_m = _line(path_m)
        # Reject a varying speed, as when the robot coasts or is carried.
        wander_mps = max(abs(_line(part)[0] - mps) for part in np.array_split(path_m, 3))
        self.unsteady = (
            abs(mps) > self._most_mps or scatter_m > _SCATTER_M or wander_mps > _AGREEMENT_MPS
        )
        if self.unsteady:
            del self._steps_m[: _EVERY_FRAMES - _FIRST_FRAMES]
        elif (
            self.mps is None
            or abs(mps - self.mps) <= _AGREEMENT_MPS
            or len(path_m) >= _OVERRULING_FRAMES
        ):
            self.mps = mps


def _line(path_m: np.ndarray) -> tuple[float, float]:
    """Return the slope of the least-squares line, and the residuals' standard deviation."""
    times_s = (np.arange(len(path_m)) - (len(path_m) - 1) / 2) / FRAMES_PER_S
    mps = float((times_s * path_m).sum() / (times_s**2).sum())
    return mps, float((path_m - mps * times_s).std())
