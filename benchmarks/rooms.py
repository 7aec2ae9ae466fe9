"""What a moving microphone hears in a shoebox room, from pyroomacoustics' impulse responses."""

import math

import numpy as np
import pyroomacoustics as pra
from scipy.signal import butter, sosfilt

from bbd_controller.core.beacon_signal import Sound, harmonics
from bbd_controller.sim.acoustics import (
    MICROPHONE_HEIGHT_M,
    Acoustics,
    Noise,
    amplitude,
    digitise,
)

TAIL_SHARE = 0.001  # Of the energy, in the latest echoes, which are left out.
_TAPS, _TABLE_STEPS = 17, 20  # Of the fractional delays: flat enough up to 14 kHz.
_RT60_TOLERANCE = 0.02


class Room:
    """Stands in for a SoundField. Its surfaces absorb what makes the measured RT60 as asked.

    The sound is periodic, so one impulse response gives all that is heard at a place. There is a
    new one for each call, and fading from the last to it makes the Doppler shift.
    """

    def __init__(
        self,
        sound: Sound,
        acoustics: Acoustics,
        size_m: tuple[float, float, float],
        beacon_m: tuple[float, float],
        start_m: tuple[float, float],
        seed: int,
    ) -> None:
        self._rate_hz, self._sound_mps = acoustics.rate_hz, sound.speed_of_sound_mps
        self._corner_m = np.array([-size_m[0] / 2, -size_m[1] / 2, 0])
        self.source_m = self.place_m(*beacon_m) + np.array([0, 0, acoustics.beacon_height_m])
        self._find_images(size_m, acoustics.rt60_s, start_m)
        common_hz = math.gcd(self._rate_hz, sound.repeats_hz)
        self._period = self._rate_hz // common_hz  # In whole samples.
        numbers, lines = harmonics(sound)
        self._numbers = numbers * (sound.repeats_hz // common_hz)
        rms = math.sqrt((np.abs(lines) ** 2).sum() / 2)
        self._lines = lines * (amplitude(acoustics.beacon_db) / rms * self._period / 2)
        self._gain_turns = acoustics.clock_offset_ppm * 1e-6 / self._period  # In each sample.
        self._noise = Noise(acoustics, seed)
        self._sample = int(np.random.default_rng([seed, 1]).integers(self._period))
        self._at_m, self._response = start_m, self._frequency_response(start_m)
        self._heard = self._one_period()

    def place_m(self, x_m: float, y_m: float) -> np.ndarray:
        """Return the microphone's place as pyroomacoustics has it."""
        return np.array([x_m, y_m, MICROPHONE_HEIGHT_M]) - self._corner_m

    def _find_images(
        self, size_m: tuple[float, float, float], rt60_s: float, start_m: tuple[float, float]
    ) -> None:
        reach_m = self._sound_mps * rt60_s
        self.order = math.ceil(reach_m * math.hypot(*(1 / side_m for side_m in size_m)))
        room = pra.ShoeBox(size_m, self._rate_hz, max_order=self.order)
        room.add_source(self.source_m).add_microphone(self.place_m(*start_m))
        room.image_source_model()
        source = room.sources[0]
        paths_m = np.linalg.norm(source.images.T - self.place_m(*start_m), axis=1)
        near = np.flatnonzero(paths_m < reach_m)
        near = near[paths_m[near].argsort()]
        self._images_m = np.ascontiguousarray(source.images[:, near], np.float32)
        # Sabine's formula is only a start: a shoebox's echoes die away more slowly than it says.
        loss = 0.161 / (4 * sum(1 / side_m for side_m in size_m) * rt60_s)
        for _ in range(20):
            self._gains = np.exp(-loss * source.orders[near]).astype(np.float32)
            self.rt60_s = measure_rt60_s(self.impulse_response(start_m), self._rate_hz)
            if abs(self.rt60_s / rt60_s - 1) < _RT60_TOLERANCE:
                break
            loss *= (self.rt60_s / rt60_s) ** 0.8
        self.absorption = 1 - math.exp(-2 * loss)
        energy = np.cumsum((self._gains / paths_m[near]) ** 2)
        kept = np.searchsorted(energy, (1 - TAIL_SHARE) * energy[-1]) + 1
        self._images_m, self._gains = self._images_m[:, :kept].copy(), self._gains[:kept]

    def impulse_response(self, at_m: tuple[float, float]) -> np.ndarray:
        offsets_m = self._images_m - self.place_m(*at_m).astype(np.float32)[:, None]
        paths_m = np.sqrt(np.einsum("ai,ai->i", offsets_m, offsets_m))
        times_s = paths_m / np.float32(self._sound_mps) + np.float32(_TAPS / self._rate_hz)
        response = np.zeros(int(times_s.max() * self._rate_hz) + _TAPS, np.float32)
        pra.libroom.rir_builder(
            response, times_s, self._gains / paths_m, self._rate_hz, _TAPS, _TABLE_STEPS, 1
        )
        return response

    def _frequency_response(self, at_m: tuple[float, float]) -> np.ndarray:
        response = self.impulse_response(at_m)
        folded = np.pad(response, (0, -len(response) % self._period)).reshape(-1, self._period)
        return np.fft.rfft(folded.sum(axis=0))[self._numbers]

    def _one_period(self) -> np.ndarray:
        spectrum = np.zeros(self._period // 2 + 1, complex)
        ahead = np.exp(1j * math.tau * self._numbers * self._gain_turns * self._sample)
        spectrum[self._numbers] = self._lines * self._response * ahead
        return np.fft.irfft(spectrum, self._period)

    def render(self, x_m: float, y_m: float, speed_mps: float, duration_s: float) -> np.ndarray:
        count = round(duration_s * self._rate_hz)
        rows = (self._sample + np.arange(count)) % self._period
        self._sample += count
        if (x_m, y_m) != self._at_m:
            self._at_m, self._response = (x_m, y_m), self._frequency_response((x_m, y_m))
        before, self._heard = self._heard[rows], self._one_period()
        pressure = before + (self._heard[rows] - before) * (np.arange(count) / count)
        return digitise(pressure + self._noise.render(speed_mps, count))


def measure_rt60_s(response: np.ndarray, rate_hz: int) -> float:
    """T20, above 300 Hz: below that, image sources of one sign add up to a false rumble."""
    audible = sosfilt(butter(4, 300, "highpass", fs=rate_hz, output="sos"), response)
    return float(pra.experimental.measure_rt60(audible, rate_hz, decay_db=20))
