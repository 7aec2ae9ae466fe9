"""Simulates the microphones' samples of beeping blocks."""

import math
from collections.abc import Iterable

import numpy as np

from bbd_controller.core.sensor_settings import Microphone

FULL_SCALE = 32767
_BEEPS_HZ = 5
_LOUD_WITHIN_M = 0.1  # Farther off, the amplitude falls with distance.
_NOISE_POOL_S = 4


class Beeper:
    def __init__(
        self, microphone: Microphone, dt_s: float, noise: float, random: np.random.Generator
    ) -> None:
        """`noise` is the noise's standard deviation, as a fraction of a loud tone's amplitude."""
        self._random, self._channels = random, microphone.channels
        self._time_s = np.arange(round(dt_s * microphone.rate_hz)) / microphone.rate_hz
        self._loud = FULL_SCALE * 10 ** (microphone.loud_dbfs / 20)
        pool = (_NOISE_POOL_S * microphone.rate_hz, microphone.channels)
        self._noise = _samples(random.normal(0, noise * self._loud, pool))
        self._waves: dict[float, np.ndarray] = {}

    def _wave(self, pitch_hz: float) -> np.ndarray:
        if pitch_hz not in self._waves:
            envelope = np.clip(4 * np.sin(math.tau * _BEEPS_HZ * self._time_s), 0, 1)
            wave = self._loud * envelope * np.sin(math.tau * pitch_hz * self._time_s)
            self._waves[pitch_hz] = wave.astype(np.float32)
        return self._waves[pitch_hz]

    def hear(self, beeps: Iterable[tuple[float, float, float]]) -> np.ndarray:
        """Return a tick's (samples, channels), given each beep's pitch, distance and bearing."""
        start = int(self._random.random() * (len(self._noise) - len(self._time_s)))
        sound = self._noise[start : start + len(self._time_s)].copy()
        for pitch_hz, distance_m, bearing_rad in beeps:
            level = _LOUD_WITHIN_M / max(distance_m, _LOUD_WITHIN_M)
            leftness = 0.5 * math.sin(bearing_rad) * (self._channels - 1)
            for channel, share in enumerate((1 + leftness, 1 - leftness)[: self._channels]):
                tone = self._wave(pitch_hz) * np.float32(level * share)
                sound[:, channel] = _samples(sound[:, channel] + tone)
        return sound


def _samples(sound: np.ndarray) -> np.ndarray:
    return np.asarray(np.minimum(np.maximum(sound, -FULL_SCALE), FULL_SCALE), np.int16)
