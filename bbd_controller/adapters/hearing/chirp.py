"""Range from a chirp, by tracking the first strong peak of the room's impulse response."""

import math

import numpy as np

from bbd_controller.adapters.hearing.method import FRAMES_PER_S, MAX_STEP_M
from bbd_controller.core.beacon_signal import CHIRPS_PER_S, Sound, harmonics, sweep_share

_POINTS = 2048  # Per delay profile, 7 mm apart.
_SMOOTHED_LINES = 25
_EVIDENCE_DECAY = 0.85  # The fraction of the evidence that carries over to the next frame.
# Powers are in units of the profile's mean. Noise alone gathers evidence of about 4.
_MIN_EVIDENCE = 7.0
_MIN_POWER = 3.0
_FADED = 0.2  # A peak has vanished when its power is below this fraction of its evidence.
_EARLIER_PATH_RATIO = 0.5  # An earlier peak with this fraction of the best evidence is direct.
_KEEP_PATH_RATIO = 0.3  # The tracked path is kept while it has this fraction of the best evidence.
_FLOOR_ECHO_M = 0.2  # The floor's echo is this close behind the direct sound, and equally usable.
_LEAD_M = 4.0  # How far the direct sound may be ahead of the strongest echo.
_SPEED_SMOOTHING = 0.2  # Smoothing factor of the speed estimate, per frame.
_LEVEL_STEP = 1.03  # Per frame: 13 dB/s, far slower than a room's echoes decay.
_LEVEL_SLACK = 1.5  # A smaller drop in level does not count.
_LEVEL_FRAMES = 50  # After this many misses, the beacon's level and speed are forgotten.


class Chirp:
    def __init__(self, sound: Sound, rate_hz: int) -> None:
        self.window = round(rate_hz / CHIRPS_PER_S)
        self._rate_hz = rate_hz
        numbers, amplitudes = harmonics(sound)
        self._lines = slice(numbers[0], numbers[-1] + 1)
        self._dechirp = np.conj(amplitudes) / np.abs(amplitudes)
        self._kernel = np.ones(_SMOOTHED_LINES)
        self._neighbours = np.convolve(np.ones(len(numbers)), self._kernel, "same")
        self._point_m = sound.speed_of_sound_mps / CHIRPS_PER_S / _POINTS
        self._reach = 2 * math.ceil(MAX_STEP_M / self._point_m)
        self._lead = np.arange(-round(_LEAD_M / self._point_m), 1)
        hz = numbers * CHIRPS_PER_S
        self._sweep_fractions = sweep_share(sound, hz)
        self._rad_per_m = math.tau * hz / sound.speed_of_sound_mps
        self._speed_mps = 0.0  # From recent frames, like the next two.
        self._delay = 0
        self._level = 0.0
        self._missed = _LEVEL_FRAMES
        self.reset()

    def reset(self) -> None:
        self._evidence = self._power = np.zeros(_POINTS)
        self._shift = 0.0

    def step_m(self, frame: np.ndarray, start: int) -> float | None:
        before, shift_before = self._power, self._shift
        # Align the profile with the chirp's start, except for this fraction of a point.
        into_chirp = start * CHIRPS_PER_S % self._rate_hz
        turn, self._shift = divmod(into_chirp * _POINTS / self._rate_hz, 1)
        profile = self._profile(frame, onset=(self._delay - turn) / _POINTS)
        self._power = power = np.roll(profile, int(turn))
        carried = _EVIDENCE_DECAY * _dilate(self._evidence)
        self._evidence = evidence = carried + (1 - _EVIDENCE_DECAY) * power
        self._missed += 1
        best = int(evidence.argmax())
        if self._missed > 1:
            self._delay = best
        if evidence[best] < _MIN_EVIDENCE:
            return None
        for delay in self._paths(evidence, best):
            peak = _uphill(power, delay, self._reach)
            earlier = None if peak is None else _uphill(before, peak, self._reach)
            if peak is None or earlier is None:
                continue
            if min(power[peak], before[earlier]) >= max(_MIN_POWER, _FADED * evidence[delay]):
                self._missed, self._delay = 0, peak
                # Both peaks are on the same path, so switching paths causes no jump.
                points = _refine_peak(power, peak) - _refine_peak(before, earlier)
                points = (points + _POINTS / 2) % _POINTS - _POINTS / 2
                step_m = (points + self._shift - shift_before) * self._point_m
                self._speed_mps += _SPEED_SMOOTHING * (step_m * FRAMES_PER_S - self._speed_mps)
                return step_m
        evidence *= _MIN_EVIDENCE / evidence[best]  # Otherwise old evidence would let noise pass.
        return None

    def _paths(self, evidence: np.ndarray, best: int) -> list[int]:
        """Return the candidate delays, with the likeliest direct path first."""
        ahead = (best + self._lead) % _POINTS
        first = int(ahead[(evidence[ahead] >= _EARLIER_PATH_RATIO * evidence[best]).argmax()])
        paths = [_uphill(evidence, first, _POINTS) or first, best]
        # Switching paths adds error, so keep the current one unless it is clearly beaten.
        behind = (self._delay - paths[0] + _POINTS // 2) % _POINTS - _POINTS // 2
        is_early = self._lead[0] < behind < _FLOOR_ECHO_M / self._point_m
        if is_early and evidence[self._delay] >= _KEEP_PATH_RATIO * evidence[best]:
            paths.insert(0, self._delay)
        return paths

    def _profile(self, frame: np.ndarray, onset: float) -> np.ndarray:
        """Return the power that arrives at each delay. A chirp begins at `onset` of the frame."""
        lines = np.fft.rfft(frame)[self._lines]
        size = np.abs(lines)
        # Whiten, so that neither the loudspeaker's response nor tonal noise dominates.
        usual = np.convolve(size, self._kernel, "same") / self._neighbours + 1e-12
        lines *= self._dechirp / np.maximum(usual, size / 2)
        # Correct for motion: a frame holds the end of one chirp and the start of the next.
        moved_m = ((self._sweep_fractions + onset) % 1 - 0.5) * (self._speed_mps / CHIRPS_PER_S)
        lines *= np.exp(1j * self._rad_per_m * moved_m)
        response = np.fft.ifft(lines, _POINTS)
        power = response.real**2 + response.imag**2
        # Attenuate echoes that outlast the beacon, relative to its recent level.
        level = math.exp(np.log(usual).mean())
        if self._missed >= _LEVEL_FRAMES:
            self._level, self._speed_mps = level, 0.0
        self._level = min(max(level, self._level / _LEVEL_STEP), self._level * _LEVEL_STEP)
        fading = min(_LEVEL_SLACK * level / self._level, 1) ** 2
        return np.asarray(power * (fading / (power.mean() + 1e-30)))


def _uphill(values: np.ndarray, delay: int, reach: int) -> int | None:
    """Return the local maximum uphill of `delay`, or None if it is over `reach` steps away."""
    for _ in range(reach):
        left, right = (delay - 1) % _POINTS, (delay + 1) % _POINTS
        higher = left if values[left] > values[right] else right
        if values[higher] <= values[delay]:
            return delay
        delay = higher
    return None


def _dilate(evidence: np.ndarray) -> np.ndarray:
    """Return the best evidence from which each delay can be reached in a frame."""
    ring = np.concatenate((evidence[-1:], evidence, evidence[:1]))
    return np.asarray(np.maximum(np.maximum(ring[:-2], ring[2:]), evidence))


def _refine_peak(power: np.ndarray, peak: int) -> float:
    """Return the peak's position to a fraction of a point, by parabolic interpolation."""
    left, top, right = (math.sqrt(power[(peak + side) % _POINTS]) for side in (-1, 0, 1))
    return peak + (right - left) / (2 * (2 * top - left - right) + 1e-30)
