"""Range from a tone's phase, which turns once per wavelength, as in Aguilera (2011)."""

import cmath
import math

import numpy as np

from bbd_controller.adapters.hearing.method import FRAMES_PER_S, MAX_STEP_M
from bbd_controller.core.beacon_signal import Sound

_WINDOW_S = 0.06
_NOISE_OFFSETS_HZ = np.array([-100, -83, -67, -50, 50, 67, 83, 100])  # Where the noise is measured.
_MIN_SNR = 4.0  # The minimum ratio of the tone's amplitude to the noise's.
_FADED = 0.4  # Below this fraction of its recent amplitude, the tone is only an echo.
_LEVEL_DECAY = 0.95  # Decay of the recent amplitude, per frame.
_CONFIRM_FRAMES = 5  # Noise or a voice that crosses the tone's frequency does not stay there.
_LOST_FRAMES = 3


class Tone:
    def __init__(self, sound: Sound, rate_hz: int) -> None:
        self.window = round(rate_hz * _WINDOW_S)
        self._rate_hz, self._tone_hz = rate_hz, sound.tone_hz
        probed_hz = sound.tone_hz + np.r_[0, _NOISE_OFFSETS_HZ]
        turns = np.outer(probed_hz, np.arange(self.window) / rate_hz)
        probes = np.exp(-1j * math.tau * turns) * np.hanning(self.window)
        self._probes = np.vstack([probes.real, probes.imag])
        self._m_per_rad = sound.speed_of_sound_mps / sound.tone_hz / math.tau
        self._level = 0.0
        self._missed = FRAMES_PER_S
        self.reset()

    def reset(self) -> None:
        self._phasor = 0j
        self._clear_frames = 0

    def step_m(self, frame: np.ndarray, start: int) -> float | None:
        real, imaginary = np.einsum("pn,n->p", self._probes, frame).reshape(2, -1)
        turns = start * self._tone_hz % self._rate_hz / self._rate_hz
        phasor = complex(real[0], imaginary[0]) * cmath.exp(-1j * math.tau * turns)
        before, self._phasor = self._phasor, phasor
        step_m = cmath.phase(before * phasor.conjugate()) * self._m_per_rad
        noise = np.sort(np.hypot(real[1:], imaginary[1:]))
        threshold = max(_MIN_SNR * noise[len(noise) // 2], _FADED * self._level)
        is_clear = min(abs(phasor), abs(before)) > threshold and abs(step_m) <= MAX_STEP_M
        self._clear_frames = self._clear_frames + 1 if is_clear else 0
        self._level *= _LEVEL_DECAY
        if not is_clear or (self._missed >= _LOST_FRAMES and self._clear_frames < _CONFIRM_FRAMES):
            self._missed += 1
            return None
        self._missed = 0
        self._level = max(self._level, min(abs(phasor), abs(before)))
        return step_m
