"""The beacon's signal: a periodic sound, the same at any sample rate."""

import math
from typing import Literal

import numpy as np
from pydantic import model_validator

from bbd_controller.core.config import Count, Settings, setting
from bbd_controller.core.errors import UserError

CHIRPS_PER_S = 25
MAX_RATE_HZ = 384_000
PEAK = 0.7  # Of full scale: a player's resampler overshoots.
_USABLE_FRACTION = 0.45  # Of a sample rate: converters filter out what is above.
_FADE_HZ = 300  # At each end of the chirp's band, so that its ends do not click.
_MIN_BAND_HZ = 4000


class Sound(Settings):
    """The beacon and the listener must agree on all but the speed of sound."""

    signal: Literal["chirp", "tone"] = setting(
        "The beacon's sound. A chirp is ranged by its arrival time, and a tone by its "
        "phase, which echoes disturb.",
        default="chirp",
    )
    tone_hz: Count = setting(
        "Frequency of the tone. Avoid multiples of 50 and 60, which mains hum has.",
        300,
        4000,
        default=570,
    )
    chirp_low_hz: Count = setting("Frequency at which the chirp starts.", 500, 16_000, default=2000)
    chirp_high_hz: Count = setting(
        "Frequency at which the chirp ends.", 4500, 21_000, default=14_000
    )
    speed_of_sound_mps: float = setting(
        "Speed of sound: 343 in air at 20 degrees C.", 300, 400, default=343.0
    )

    @model_validator(mode="after")
    def _band_is_wide(self) -> "Sound":
        if self.chirp_high_hz - self.chirp_low_hz < _MIN_BAND_HZ:
            raise ValueError(
                f"hearing.chirp_high_hz should be at least {_MIN_BAND_HZ} above "
                "hearing.chirp_low_hz"
            )
        return self

    @property
    def repeats_hz(self) -> int:
        return CHIRPS_PER_S if self.signal == "chirp" else self.tone_hz


def check_rate(sound: Sound, rate_hz: int) -> None:
    """Refuse a sample rate that cannot carry the sound."""
    key = "chirp_high_hz" if sound.signal == "chirp" else "tone_hz"
    min_hz = math.ceil(getattr(sound, key) / _USABLE_FRACTION)
    if rate_hz < min_hz:
        raise UserError(
            f"a sample rate of {rate_hz} Hz is too low for the {sound.signal}, which needs "
            f"{min_hz} Hz: use 44100 or 48000 Hz, or lower hearing.{key}"
        )
    if rate_hz > MAX_RATE_HZ:
        raise UserError(f"a sample rate of {rate_hz} Hz is over the limit of {MAX_RATE_HZ} Hz")


def sweep_share(sound: Sound, hz: np.ndarray) -> np.ndarray:
    """Return how far into the chirp each frequency sounds, from 0 to 1."""
    span = math.log(sound.chirp_high_hz / sound.chirp_low_hz)
    return np.asarray(np.log(hz / sound.chirp_low_hz) / span)


def harmonics(sound: Sound) -> tuple[np.ndarray, np.ndarray]:
    """Return the multiples of `repeats_hz` that make up the sound, and their complex amplitudes.

    The chirp is exponential. A linear one would be mimicked by the harmonics of a motor.
    """
    if sound.signal == "tone":
        return np.array([1]), np.array([-1j * PEAK])
    low_hz, high_hz = sound.chirp_low_hz, sound.chirp_high_hz
    numbers = np.arange(low_hz // CHIRPS_PER_S + 1, -(-high_hz // CHIRPS_PER_S))
    hz = numbers * CHIRPS_PER_S
    turns = numbers * (sweep_share(sound, hz) - 1 / math.log(high_hz / low_hz))  # Its integral.
    fade = np.sin(np.minimum(np.minimum(hz - low_hz, high_hz - hz) / _FADE_HZ, 1) * math.pi / 2)
    amplitudes = fade / np.sqrt(hz) * np.exp(-1j * math.tau * turns)
    return numbers, amplitudes * PEAK / np.abs(_synthesise(numbers, amplitudes, 2**15)).max()


def waveform(sound: Sound, rate_hz: int) -> np.ndarray:
    """Return the fewest float32 samples that hold whole periods, and so loop without a seam."""
    check_rate(sound, rate_hz)
    common_hz = math.gcd(rate_hz, sound.repeats_hz)
    numbers, amplitudes = harmonics(sound)
    return _synthesise(numbers * (sound.repeats_hz // common_hz), amplitudes, rate_hz // common_hz)


def period(sound: Sound, points: int) -> np.ndarray:
    """Return one period as a float32 table."""
    return _synthesise(*harmonics(sound), points)


def _synthesise(bins: np.ndarray, amplitudes: np.ndarray, points: int) -> np.ndarray:
    spectrum = np.zeros(points // 2 + 1, complex)
    spectrum[bins] = amplitudes * points / 2
    return np.fft.irfft(spectrum, points).astype(np.float32)
