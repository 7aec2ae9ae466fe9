"""Recordings with a known range, distracting sounds, and helpers that run a Listener on them."""

import numpy as np

from bbd_controller.adapters.hearing import CALIBRATION_S, Listener
from bbd_controller.core.beacon_signal import Sound
from bbd_controller.sim.acoustics import Acoustics, SoundField

TICK_S = 0.02
RATE_HZ = 48_000


def record(signal, speeds_mps, room_m=None, seed=0, **acoustics):
    """Return the samples and each tick's true range, on the way to a beacon 4 m off."""
    settings = Acoustics(**acoustics)
    field = SoundField(Sound(signal=signal), settings, room_m, (2.0, 0.7), seed)
    xs_m = np.cumsum(speeds_mps) * TICK_S - 2.0
    blocks = [field.render(x, 0.7, v, TICK_S) for x, v in zip(xs_m, speeds_mps, strict=True)]
    ranges_m = np.hypot(xs_m - 2.0, settings.beacon_height_m)
    return np.concatenate(blocks) / np.float32(32768), ranges_m


def stand(duration_s):
    return np.zeros(round(duration_s / TICK_S))


def drive(duration_s, speed_mps=0.2):
    """Return the speeds of a robot that calibrates, then sets off at 1 m/s^2."""
    ramp_mps = np.arange(round(duration_s / TICK_S)) * TICK_S
    return np.r_[stand(CALIBRATION_S), np.minimum(ramp_mps, speed_mps)]


def listen(listener, samples, still_s=CALIBRATION_S, rate_hz=RATE_HZ):
    """Return the ranges' times and the ranges."""
    block, heard = rate_hz // 100, []
    for start in range(0, len(samples), block):
        ranges_m = listener.hear(samples[start : start + block], start < still_s * rate_hz)
        heard += [((start + block) / rate_hz, range_m) for range_m in ranges_m]
    return np.array(heard).reshape(-1, 2).T


def listener_for(signal, rate_hz=RATE_HZ):
    return Listener(Sound(signal=signal), rate_hz)


def errors_m(times_s, ranges_m, true_m):
    """Return how far the ranges have strayed from the truth since the first."""
    offsets_m = ranges_m - np.interp(times_s, np.arange(1, len(true_m) + 1) * TICK_S, true_m)
    return offsets_m - offsets_m[0]


def distraction(kind, duration_s, seed):
    """Return a loud sound that is not the beacon."""
    random = np.random.default_rng(seed)
    times_s = np.arange(round(duration_s * RATE_HZ)) / RATE_HZ
    hiss = random.standard_normal(len(times_s))

    def wandering(low, high, every_s):
        knots_s = np.arange(0, duration_s + every_s, every_s)
        return np.interp(times_s, knots_s, random.uniform(low, high, len(knots_s)))

    def buzz(pitch_hz):
        return np.cumsum(pitch_hz) / RATE_HZ % 1 - 0.5

    if kind == "hiss":
        sound = hiss
    elif kind == "whine":
        sound = buzz(wandering(100, 900, 1.5))
    elif kind == "hum":
        sound = buzz(np.full(len(times_s), 50.0))
    elif kind == "clicks":
        sound = hiss * (random.random(len(times_s)) < 20 / RATE_HZ)
    else:  # Speech: voiced syllables with formants, and hissed ones.
        hz = np.fft.rfftfreq(len(times_s), 1 / RATE_HZ)
        formants = sum(1 / (1 + ((hz - peak_hz) / 100) ** 2) for peak_hz in (500, 1500, 2500, 3500))
        voice = np.fft.irfft(np.fft.rfft(buzz(wandering(90, 260, 0.2))) * formants, len(times_s))
        syllables = wandering(-1, 2, 0.12)
        sound = voice / voice.std() * syllables.clip(0) + 0.3 * hiss * (-syllables).clip(0)
    return (0.02 * sound / sound.std() + 1e-4 * np.roll(hiss, 1)).astype(np.float32)
