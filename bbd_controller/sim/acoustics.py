"""Simulates a microphone on a moving robot: the beacon, its first echoes, motors and noise."""

import itertools
import math

import numpy as np

from bbd_controller.core.beacon_signal import MAX_RATE_HZ, Sound, check_rate, period
from bbd_controller.core.config import Count, Settings, setting
from bbd_controller.kernels.compiler import compiled

FULL_SCALE_DB = 100.0  # The sound pressure level whose RMS is the microphone's full scale.
MICROPHONE_HEIGHT_M = 0.2
_CEILING_M = 2.7
_REFLECTIONS = 2
_TABLE_POINTS = 2**15
_MOTOR_SPEED_MPS = 0.22  # At which `motor_db` holds.
_WHINE_HZ_PER_MPS = 3000.0
_WHINE_HARMONICS = 12
_XY = tuple[float, float]


class Acoustics(Settings):
    """Levels are sound pressure levels. The microphone clips at 100 dB."""

    beacon_height_m: float = setting(
        "Height of the beacon above the microphone.", 0.05, 2, default=0.25
    )
    beacon_db: float = setting("Level of the beacon, 1 m away.", 0, 120, default=70.0)
    rt60_s: float = setting("Reverberation time of the room; 0 for no echoes.", 0, 2, default=0.3)
    clock_offset_ppm: float = setting(
        "How much faster the beacon's clock runs than the microphone's.", -1000, 1000, default=50.0
    )
    noise_db: float = setting("Level of white background noise.", 0, 120, default=45.0)
    motor_db: float = setting(
        "Level of the motors at the microphone, at 0.22 m/s.", 0, 120, default=60.0
    )
    rate_hz: Count = setting("The microphone's sample rate.", 8000, MAX_RATE_HZ, default=48_000)


def amplitude(level_db: float) -> float:
    """Return the RMS of a sound, as a fraction of full scale."""
    return float(10 ** ((level_db - FULL_SCALE_DB) / 20))


class Noise:
    """Background and motor noise. Half of the motors' is a whine that rises with their speed."""

    def __init__(self, acoustics: Acoustics, seed: int) -> None:
        self._acoustics = acoustics
        self._random = np.random.default_rng(seed)
        numbers = np.arange(1, _WHINE_HARMONICS + 1)
        turns = np.outer(numbers, np.arange(_TABLE_POINTS) / _TABLE_POINTS)
        turns += self._random.random((_WHINE_HARMONICS, 1))
        whine = (np.sin(math.tau * turns) / np.sqrt(numbers[:, None])).sum(axis=0)
        self._whine = whine / whine.std()
        self._turn = 0.0

    def render(self, speed_mps: float, count: int) -> np.ndarray:
        acoustics = self._acoustics
        motor = amplitude(acoustics.motor_db) * math.sqrt(abs(speed_mps) / _MOTOR_SPEED_MPS / 2)
        pitch_turns = abs(speed_mps) * _WHINE_HZ_PER_MPS / acoustics.rate_hz
        turns = self._turn + pitch_turns * np.arange(count)
        self._turn = (self._turn + pitch_turns * count) % 1
        whine = self._whine[(turns * _TABLE_POINTS).astype(np.int64) % _TABLE_POINTS]
        hiss = self._random.standard_normal(count)
        return np.asarray(motor * whine + math.hypot(motor, amplitude(acoustics.noise_db)) * hiss)


def digitise(pressure: np.ndarray) -> np.ndarray:
    return np.asarray(np.clip(np.rint(pressure * 32768), -32768, 32767), np.int16)


class SoundField:
    """A room is centred on the origin. Without one there is no echo, not even the floor's."""

    def __init__(
        self, sound: Sound, acoustics: Acoustics, room_m: _XY | None, beacon_m: _XY, seed: int
    ) -> None:
        check_rate(sound, acoustics.rate_hz)
        self.rate_hz = acoustics.rate_hz
        table = period(sound, _TABLE_POINTS)
        self._table = np.append(table, table[0]) * (amplitude(acoustics.beacon_db) / table.std())
        self._acoustics, self._room_m = acoustics, room_m
        self.move_beacon(beacon_m)
        self._turns_per_m = sound.repeats_hz / sound.speed_of_sound_mps
        clock = 1 + acoustics.clock_offset_ppm * 1e-6
        self._turns_per_sample = sound.repeats_hz * clock / self.rate_hz
        self._turn = np.random.default_rng([seed, 1]).random()
        self._noise = Noise(acoustics, seed)
        self._paths_m: np.ndarray | None = None
        self._remainder = 0.0  # A fraction of a sample.
        self._add_paths = compiled(_add_paths, np.zeros(1), self._table, *np.zeros((3, 1)))

    def move_beacon(self, beacon_m: _XY) -> None:
        self._images_m, self._gains = _images(self._acoustics, self._room_m, beacon_m)

    def render(self, x_m: float, y_m: float, speed_mps: float, duration_s: float) -> np.ndarray:
        """Return the int16 samples of a move to this position. `speed_mps` sets motor noise."""
        due = self._remainder + duration_s * self.rate_hz
        count = round(due)
        self._remainder = due - count
        paths_m = np.sqrt(((self._images_m - (x_m, y_m, MICROPHONE_HEIGHT_M)) ** 2).sum(axis=1))
        from_m, self._paths_m = paths_m if self._paths_m is None else self._paths_m, paths_m
        pressure = self._noise.render(speed_mps, count)
        first = (self._turn - from_m * self._turns_per_m) % 1
        doppler = (from_m - paths_m) * self._turns_per_m / max(count, 1)
        gains = 2 * self._gains / (from_m + paths_m)
        self._add_paths(pressure, self._table, first, self._turns_per_sample + doppler, gains)
        self._turn = (self._turn + count * self._turns_per_sample) % 1
        return digitise(pressure)


def _images(
    acoustics: Acoustics, room_m: _XY | None, beacon_m: _XY
) -> tuple[np.ndarray, np.ndarray]:
    """Return the positions of the beacon and its image sources, and the gain of each."""
    source_m = np.array([*beacon_m, MICROPHONE_HEIGHT_M + acoustics.beacon_height_m])
    if room_m is None or acoustics.rt60_s == 0:
        return source_m[None], np.ones(1)
    size_m, middle_m = np.array([*room_m, _CEILING_M]), np.array([0, 0, _CEILING_M / 2])
    cells = np.array(list(itertools.product(range(-_REFLECTIONS, _REFLECTIONS + 1), repeat=3)))
    cells = cells[np.abs(cells).sum(axis=1) <= _REFLECTIONS]
    # Eyring's formula, for pressure. The volume over the surface is 1 / (2 * sum(1 / size)).
    reflected = math.exp(-0.161 / (4 * (1 / size_m).sum() * acoustics.rt60_s))
    images_m = middle_m + cells * size_m + (-1.0) ** cells * (source_m - middle_m)
    return images_m, reflected ** np.abs(cells).sum(axis=1)


def _add_paths(
    pressure: np.ndarray, table: np.ndarray, first: np.ndarray, step: np.ndarray, gains: np.ndarray
) -> None:
    for path in range(len(gains)):
        begin, stride, gain = first[path] * _TABLE_POINTS, step[path] * _TABLE_POINTS, gains[path]
        for sample in range(len(pressure)):
            place = begin + stride * sample
            whole = int(place)
            row = whole & (_TABLE_POINTS - 1)
            level = table[row] + (place - whole) * (table[row + 1] - table[row])
            pressure[sample] += gain * level
