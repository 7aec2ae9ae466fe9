"""Splits audio into frames, integrates their range changes, and reports the tracking status."""

import numpy as np

from bbd_controller.adapters.hearing.chirp import Chirp
from bbd_controller.adapters.hearing.drift import Drift
from bbd_controller.adapters.hearing.method import FRAMES_PER_S, MAX_STEP_M
from bbd_controller.adapters.hearing.tone import Tone
from bbd_controller.core.beacon_signal import Sound, check_rate

START_M = 100.0
_LOST_FRAMES = 5
_GONE_FRAMES = FRAMES_PER_S  # Longer than the gap when a sound file loops.
_MUTE = 1e-5  # Of full scale: less than one step of 16 bits.
_CLIPPED, _CLIPPED_FRACTION = 0.98, 0.01


class Listener:
    def __init__(self, sound: Sound, rate_hz: int) -> None:
        check_rate(sound, rate_hz)
        self._sound, self._rate_hz = sound, rate_hz
        self._estimator = (Chirp if sound.signal == "chirp" else Tone)(sound, rate_hz)
        self._drift = Drift(sound.speed_of_sound_mps)
        self._range_m = START_M
        self._missed = _GONE_FRAMES
        self._was_tracking = False
        self._frame = np.zeros(0)
        self.mark_gap()

    def mark_gap(self) -> None:
        """Restart framing, because samples were lost."""
        self._pending = np.zeros(0)
        self._frames = 0
        self._estimator.reset()
        self._drift.add(None)

    def hear(self, samples: np.ndarray, still: bool) -> list[float]:
        """Return the new ranges in metres, continuous up to an offset.

        `samples` are mono, with a full scale of 1. `still` is true while the command is zero.
        """
        clean = np.clip(samples, -1, 1).astype(float)
        clean[np.isnan(clean)] = 0
        pending, ranges_m = np.concatenate((self._pending, clean)), []
        while len(pending) >= self._estimator.window:
            start = self._frames * self._rate_hz // FRAMES_PER_S
            self._frames += 1
            self._frame = pending[: self._estimator.window].copy()
            if self._integrate(self._estimator.step_m(self._frame, start), still):
                ranges_m.append(self._range_m)
            pending = pending[self._frames * self._rate_hz // FRAMES_PER_S - start :]
        self._pending = pending.copy()
        return ranges_m

    def _integrate(self, step_m: float | None, still: bool) -> bool:
        if step_m is not None and abs(step_m) > MAX_STEP_M:
            step_m = None
        self._missed = self._missed + 1 if step_m is None else 0
        if still and self._missed < _GONE_FRAMES:
            self._drift.add(step_m)
        else:
            self._drift.restart()
        if self._missed == _GONE_FRAMES and self._sound.signal == "tone":
            self._drift.mps = None  # Only its steadiness distinguishes the tone from tonal noise.
        if step_m is None or self._drift.mps is None:
            return False
        self._range_m += step_m - self._drift.mps / FRAMES_PER_S
        self._was_tracking = True
        return True

    @property
    def tracking(self) -> bool:
        return self._drift.mps is not None and self._missed < _LOST_FRAMES

    @property
    def drift_ppm(self) -> float | None:
        """How much faster the beacon's clock runs than the microphone's, once that is known."""
        mps = self._drift.mps
        return None if mps is None else -mps / self._sound.speed_of_sound_mps * 1e6

    @property
    def status(self) -> str:
        remedy = self._input_problem()
        if self.tracking:
            state = "tracking"
        elif self._drift.mps is None and self._missed < _GONE_FRAMES:
            state = "calibrating: keep the robot still"
            if self._drift.unsteady:
                remedy = remedy or "the range is not steady: fix the beacon in place, or turn it up"
        else:
            state = "the beacon is lost" if self._was_tracking else "listening for the beacon"
            remedy = remedy or f"play the {self._sound.signal} of `bbd beacon`, or turn it up"
        return f"{state} ({remedy})" if remedy else state

    def _input_problem(self) -> str:
        if not len(self._frame):
            return ""
        if np.ptp(self._frame) < _MUTE:
            return "the microphone is silent: unmute it, or choose another"
        if (np.abs(self._frame) > _CLIPPED).mean() > _CLIPPED_FRACTION:
            return "the microphone is clipping: turn its gain or the beacon down"
        return ""
