"""Converts a tick's audio to the loudness in each frequency band of two cochleae."""

import math
from functools import lru_cache
from typing import Any

import cv2
import numpy as np

from bbd_controller.core.adapter import InputAdapter
from bbd_controller.core.beacon_signal import MAX_RATE_HZ
from bbd_controller.core.brain import Channel
from bbd_controller.core.sensor_settings import Microphone
from bbd_controller.core.signals import AUDIO_TOPIC, Audio
from bbd_controller.kernels.compiler import compiled
from bbd_controller.messages import sensors

LOWEST_HZ, BAND_HZ, BANDS = 2000, 50, 64
RANGE_DB = 30  # From silence, 0, to a loud tone, 1.
_LEAST = np.float32(1e-6)  # So that silence has a logarithm.
SOUND = Channel("sound", (2, BANDS), "1")
# OpenCV packs a spectrum as the mean, and then the real and the imaginary part of each band.
_BAND_PARTS = slice(2 * (LOWEST_HZ // BAND_HZ) - 1, 2 * (LOWEST_HZ // BAND_HZ + BANDS) - 1)


class Cochleae(InputAdapter):
    """The channel `sound`, from `audio`: the loudness in each frequency band of two ears.

    Mono audio feeds both. A band gives its loudest frame, so a short beep counts fully.

    Args:
        microphone: Settings whose `loud_dbfs` is the level that reads 1.
    """

    topic = AUDIO_TOPIC
    message = sensors.AUDIO
    channel = SOUND

    def __init__(self, microphone: Microphone) -> None:
        self._loud_dbfs = microphone.loud_dbfs
        read_only, levels = np.frombuffer(bytes(8), np.int16).reshape(2, 2), np.zeros((2, 2), "f4")
        self._frame = compiled(_frame, read_only, levels[0], np.zeros((2, 2)))
        self._scale = compiled(_scale, levels, levels)

    def is_valid(self, reading: Audio) -> bool:
        samples, rate_hz = reading
        is_sound = samples.dtype == np.int16 and samples.shape[1:] in ((), (1,), (2,))
        return is_sound and 2 * (LOWEST_HZ + BAND_HZ * BANDS) < rate_hz <= MAX_RATE_HZ

    def adapt(self, reading: Audio) -> np.ndarray:
        levels = np.zeros(SOUND.shape, np.float32)
        window = _window(reading.rate_hz, self._loud_dbfs)
        if frames := len(reading.samples) // len(window):
            latest = reading.samples[-frames * len(window) :].reshape(frames * len(window), -1)
            framed = np.empty((latest.shape[1] * frames, len(window)))
            self._frame(np.ascontiguousarray(latest), window, framed)
            # Not a product with a filter bank: BLAS's threads stall for milliseconds under load.
            parts = cv2.dft(framed, framed, cv2.DFT_ROWS)[:, _BAND_PARTS].astype(np.float32)
            bands = np.abs(parts.view(np.complex64)).reshape(-1, frames, BANDS).max(axis=1)
            self._scale(np.log10(bands + _LEAST), levels)
        return levels


def _frame(samples: Any, window: Any, framed: Any) -> None:
    """Give `framed` a row for each channel and frame."""
    frames = len(samples) // len(window)
    for row in range(len(framed)):
        own = samples[row % frames * len(window) :, row // frames]
        for at in range(len(window)):
            framed[row, at] = np.float32(own[at]) * window[at]


def _scale(decades: Any, levels: Any) -> None:
    for ear in range(len(levels)):
        for band in range(BANDS):
            level = np.float32(1) + decades[ear % len(decades), band] * np.float32(20 / RANGE_DB)
            levels[ear, band] = min(max(level, 0), 1)


@lru_cache(4)
def _window(rate_hz: int, loud_dbfs: float) -> np.ndarray:
    """Return a Hann window whose FFT bins are one band wide, scaled so that a loud tone is 1."""
    length = round(rate_hz / BAND_HZ)
    window = np.sin(math.pi * (np.arange(length) + 0.5) / length) ** 2
    return np.asarray(window / (window.sum() / 2 * 32767 * 10 ** (loud_dbfs / 20)), np.float32)
