"""Estimates the drift between the beacon's and the microphone's clocks while the robot is still."""

import numpy as np

from bbd_controller.adapters.hearing.method import FRAMES_PER_S

CALIBRATION_S = 4.0  # After this long at standstill, a clean beacon is tracked.
MAX_DRIFT_PPM = 300
_MIN_FRAMES = 3 * FRAMES_PER_S
_OVERRIDE_FRAMES = 6 * FRAMES_PER_S
_MAX_FRAMES = 20 * FRAMES_PER_S
_REFIT_FRAMES = 10
_EDGE_FRAMES = 4  # Frames next to a gap hold only part of the sound.
_SCATTER_M = 0.004
_AGREEMENT_MPS = 0.003


class Drift:
    def __init__(self, speed_of_sound_mps: float) -> None:
        self.mps: float | None = None
        self.unsteady = False  # The last fit was rejected because the range was not steady.
        self._max_mps = MAX_DRIFT_PPM * 1e-6 * speed_of_sound_mps
        self._steps_m: list[float] = []
        self._run_length = 0
        self._added = 0

    def restart(self) -> None:
        """Discard the collected steps, because the robot is moving."""
        self._steps_m.clear()
        self._run_length, self.unsteady = 0, False

    def add(self, step_m: float | None) -> None:
        """Add one frame's change of range at standstill, or None for a missed frame."""
        if step_m is None:
            doubtful = min(self._run_length - _EDGE_FRAMES, _EDGE_FRAMES)
            if doubtful > 0:
                del self._steps_m[-doubtful:]
            self._run_length = 0
            return
        self._run_length += 1
        if self._run_length > _EDGE_FRAMES:
            self._steps_m.append(step_m)
            self._added += 1
            if self._added % _REFIT_FRAMES == 0 and len(self._steps_m) >= _MIN_FRAMES:
                self._fit()

    def _fit(self) -> None:
        del self._steps_m[:-_MAX_FRAMES]
        path_m = np.cumsum(self._steps_m)
        mps, scatter_m = _fit_line(path_m)
        # Reject a varying speed, as when the robot coasts or is carried.
        wander_mps = max(abs(_fit_line(part)[0] - mps) for part in np.array_split(path_m, 3))
        self.unsteady = (
            abs(mps) > self._max_mps or scatter_m > _SCATTER_M or wander_mps > _AGREEMENT_MPS
        )
        agrees = self.mps is None or abs(mps - self.mps) <= _AGREEMENT_MPS
        if self.unsteady:
            del self._steps_m[: _REFIT_FRAMES - _MIN_FRAMES]
        elif agrees or len(path_m) >= _OVERRIDE_FRAMES:
            self.mps = mps


def _fit_line(path_m: np.ndarray) -> tuple[float, float]:
    """Return the slope of the least-squares line, and the residuals' standard deviation."""
    times_s = (np.arange(len(path_m)) - (len(path_m) - 1) / 2) / FRAMES_PER_S
    mps = float((times_s * path_m).sum() / (times_s**2).sum())
    return mps, float((path_m - mps * times_s).std())
