"""The beacon's sound, the simulator's renderer, and hearing in pyroomacoustics' rooms."""

import numpy as np
import pyroomacoustics as pra
import pytest
from scipy.signal import fftconvolve

from bbd_controller.adapters.hearing import CALIBRATION_S
from bbd_controller.core.beacon_signal import PEAK, Sound, waveform
from bbd_controller.core.config import validate
from bbd_controller.core.errors import UserError
from bbd_controller.sim.acoustics import Acoustics, SoundField, amplitude
from benchmarks.rooms import Room, measure_rt60_s
from tests.support.sounds import RATE_HZ, listen, listener_for, record, stand

QUIET = {"noise_db": 0, "motor_db": 0, "clock_offset_ppm": 0}


def lines(samples, rate_hz):
    """Return the amplitude at each hertz, of samples that loop."""
    return np.fft.rfft(np.resize(samples, rate_hz))[:15_000] / rate_hz


@pytest.mark.parametrize("sound", [Sound(), Sound(signal="tone", tone_hz=777)])
@pytest.mark.parametrize("rate_hz", [44_100, 96_000, 32_001])
def test_the_sound_is_the_same_at_any_rate(sound, rate_hz):
    samples = waveform(sound, rate_hz)
    assert 0.95 * PEAK < np.abs(samples).max() < 1.001 * PEAK
    assert np.allclose(lines(samples, rate_hz), lines(waveform(sound, RATE_HZ), RATE_HZ), atol=1e-6)


def test_a_band_too_narrow_to_tell_echoes_apart_is_refused():
    with pytest.raises(UserError, match="at least 4000 above"):
        validate({"chirp_low_hz": 12_000}, Sound)


@pytest.mark.parametrize("rate_hz", [44_100, 48_000])
def test_sample_counts_add_up(rate_hz):
    field = SoundField(Sound(signal="tone"), Acoustics(rate_hz=rate_hz), None, (1, 0), 0)
    for tick_hz in (7, 11, 13, 29, 50, 64, 97, 199, 333, 997, 1000):
        assert sum(len(field.render(0, 0, 0, 1 / tick_hz)) for _ in range(tick_hz)) == rate_hz


def test_a_seed_repeats_its_sound():
    first, again, other = (record("chirp", [0.2] * 5, (6, 5), seed)[0] for seed in (1, 1, 2))
    assert first.tobytes() == again.tobytes() != other.tobytes()


@pytest.mark.parametrize(("speed_mps", "ppm"), [(1.0, 0), (-1.0, 0), (0.0, 1000)])
def test_pitch_follows_doppler_and_the_clock(speed_mps, ppm):
    acoustics = QUIET | {"clock_offset_ppm": ppm, "beacon_height_m": 0.05}
    samples, _ = record("tone", [speed_mps] * 100, **acoustics)
    pitch_hz = np.abs(np.fft.rfft(samples, 40 * RATE_HZ)).argmax() / 40
    assert pitch_hz == pytest.approx(570 * (1 + speed_mps / 343 + ppm * 1e-6), abs=0.05)


def test_levels_are_as_set():
    samples, ranges_m = record("chirp", stand(1), **QUIET)
    assert samples.std() == pytest.approx(amplitude(70) / ranges_m[0], rel=0.01)
    motors, _ = record("chirp", [0.22] * 50, **QUIET | {"beacon_db": 0, "motor_db": 60})
    assert motors.std() == pytest.approx(amplitude(60), rel=0.03)


def heard_by_pyroomacoustics(room, source_m, microphone_m):
    room.add_source(source_m).add_microphone(microphone_m).compute_rir()
    played = np.resize(waveform(Sound(), RATE_HZ), 2 * RATE_HZ)
    steady = fftconvolve(played * amplitude(70) / played.std(), room.rir[0][0])[RATE_HZ:]
    return steady[:1920]


def mismatch(ours, theirs):
    """Return the share by which the sizes of two periods' spectra differ."""
    ours, theirs = (np.abs(np.fft.rfft(each)) for each in (ours, theirs))
    return np.linalg.norm(ours - theirs) / np.linalg.norm(theirs)


def test_the_simulators_echoes_are_those_of_pyroomacoustics():
    field = SoundField(Sound(), Acoustics(rt60_s=0.4, **QUIET), (6, 5), (1.0, 0.5), 0)
    absorption = 1 - np.exp(-0.161 * 81 / (119.4 * 0.4))  # Eyring: 81 m^3, 119.4 m^2.
    room = pra.ShoeBox((6, 5, 2.7), RATE_HZ, materials=pra.Material(absorption), max_order=2)
    theirs = heard_by_pyroomacoustics(room, (4, 3, 0.45), (1, 1.5, 0.2))
    assert mismatch(field.render(-2, -1, 0, 0.04) / 32768, theirs) < 0.02


def test_the_benchmarks_room_sounds_as_a_whole_simulation_does():
    ours = Room(Sound(), Acoustics(rt60_s=0.3, **QUIET), (6, 5, 2.7), (1, 0.5), (-2, -1), 0)
    material = pra.Material(ours.absorption)
    room = pra.ShoeBox((6, 5, 2.7), RATE_HZ, materials=material, max_order=ours.order)
    theirs = heard_by_pyroomacoustics(room, ours.source_m, ours.place_m(-2, -1))
    assert mismatch(ours.render(-2, -1, 0, 0.04) / 32768, theirs) < 0.05
    assert measure_rt60_s(room.rir[0][0], RATE_HZ) == pytest.approx(0.3, rel=0.05)


@pytest.mark.parametrize(("signal", "limit_s"), [("chirp", 0.1), ("tone", 0.16)])
@pytest.mark.parametrize("distance_m", [0.1, 1, 4])
def test_echoes_that_outlast_the_beacon_give_no_range(signal, limit_s, distance_m):
    sound = Sound(signal=signal)
    room = Room(sound, Acoustics(rt60_s=0.5), (6, 5, 2.7), (2, 0.5), (2 - distance_m, 0.5), 0)
    played = np.resize(waveform(sound, RATE_HZ), round(CALIBRATION_S * RATE_HZ) + 700)
    heard = fftconvolve(np.pad(played, (0, RATE_HZ)), room.impulse_response((2 - distance_m, 0.5)))
    heard += np.random.default_rng(0).normal(0, 0.01, len(heard))
    times_s, _ = listen(listener_for(signal), (0.03 * heard).astype(np.float32), still_s=9)
    assert 0 < times_s[-1] - len(played) / RATE_HZ <= limit_s
