"""The listener, on sound whose true range is known."""

from copy import deepcopy
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from bbd_controller.adapters.hearing import CALIBRATION_S
from bbd_controller.core.errors import UserError
from tests.support.sounds import (
    RATE_HZ,
    TICK_S,
    distraction,
    drive,
    errors_m,
    listen,
    listener_for,
    record,
    stand,
)

both = pytest.mark.parametrize("signal", ["chirp", "tone"])
BREAK = 5 * RATE_HZ  # A second after setting off.
SHARED = BREAK - RATE_HZ // 100  # The samples that the tests of a break all have in common.


@cache
def approach(signal):
    return record(signal, drive(3))


@cache
def _before_break(signal):
    listener = listener_for(signal)
    return listener, listen(listener, approach(signal)[0][:SHARED])


def resumed(signal, samples):
    """Return a listener and its ranges after `samples`, which begin as those of `approach` do."""
    listener, before = deepcopy(_before_break(signal))
    after = listen(listener, samples[SHARED:], still_s=0)
    after[0] += SHARED / RATE_HZ
    return listener, np.hstack([before, after])


def assert_keeps_tracking(times_s, ranges_m, longest_silence_s):
    assert np.diff(times_s).max() <= longest_silence_s
    assert np.abs(np.diff(ranges_m)).max() < 0.026
    assert times_s[-1] > 6.4
    assert (ranges_m[-1] - ranges_m[-26]) / 0.5 == pytest.approx(-0.2, abs=0.02)


@both
@pytest.mark.parametrize(
    ("rate_hz", "ppm", "speed_mps"),
    [(48_000, 50, 0.2), (44_100, -200, 0.5), (96_000, 200, 0.2), (32_001, 0, 0.7)],
)
def test_the_range_follows_the_robot(signal, rate_hz, ppm, speed_mps):
    samples, true_m = record(signal, drive(4, speed_mps), rate_hz=rate_hz, clock_offset_ppm=ppm)
    listener = listener_for(signal, rate_hz)
    times_s, ranges_m = listen(listener, samples, rate_hz=rate_hz)
    assert 3 <= times_s[0] <= CALIBRATION_S
    assert ranges_m[0] == pytest.approx(100, abs=0.01)
    assert np.diff(times_s).max() < 0.05
    # The motors' whine pulls at a tone as it crosses it. The rest is a delay of 40 ms.
    allowed_m = {"chirp": 0.005, "tone": 0.02}[signal] + 0.04 * speed_mps
    assert np.abs(errors_m(times_s, ranges_m, true_m)).max() < allowed_m
    assert listener.drift_ppm == pytest.approx(ppm, abs=3)
    assert (listener.tracking, listener.status) == (True, "tracking")


def test_the_chirp_is_followed_among_strong_echoes():
    samples, true_m = record("chirp", drive(15), (6, 5), rt60_s=1.0)
    assert np.abs(errors_m(*listen(listener_for("chirp"), samples), true_m)).max() < 0.05


@both
@settings(max_examples=8)
@given(cuts=st.lists(st.integers(0, 4 * RATE_HZ), max_size=200))
def test_block_sizes_change_nothing(signal, cuts):
    samples, listener = approach(signal)[0][: 4 * RATE_HZ], listener_for(signal)
    pieces = [r for block in np.split(samples, sorted(cuts)) for r in listener.hear(block, True)]
    assert pieces
    assert pieces == listener_for(signal).hear(samples, True)


@both
def test_nothing_is_given_before_a_standstill(signal):
    listener = listener_for(signal)
    assert listener.status.startswith("listening for the beacon")
    assert not listen(listener, approach(signal)[0], still_s=0).size
    assert listener.status == "calibrating: keep the robot still"
    assert (listener.tracking, listener.drift_ppm) == (False, None)


@both
@pytest.mark.parametrize("motion", ["coasting", "carried", "swaying"])
def test_motion_is_not_taken_for_drift(signal, motion):
    times_s = np.arange(0, 5, TICK_S)
    speeds_mps = {
        "coasting": 0.2 * np.exp(-times_s / 0.5),
        "carried": np.full(len(times_s), 0.3),
        "swaying": 0.04 + 0.02 * np.sin(4 * times_s),
    }[motion]
    samples, _ = record(signal, np.r_[speeds_mps, stand(CALIBRATION_S)], motor_db=0)
    listener, drifts_ppm = listener_for(signal), set()
    for block in np.array_split(samples, 90):
        listener.hear(block, True)
        drifts_ppm.add(listener.drift_ppm)
    assert listener.tracking
    assert all(ppm == pytest.approx(50, abs=5) for ppm in drifts_ppm - {None})


@both
def test_a_later_standstill_learns_another_clock(signal):
    listener = listener_for(signal)
    listener.hear(approach(signal)[0][: 4 * RATE_HZ], True)
    listener.hear(record(signal, stand(10), clock_offset_ppm=-100)[0], True)
    assert listener.drift_ppm == pytest.approx(-100, abs=3)


@both
@pytest.mark.parametrize("kind", ["whine", "hum", "clicks", "speech"])
def test_a_beacon_is_heard_through_other_sounds(signal, kind):
    samples, _ = approach(signal)
    # Speech has the tone's frequencies, and drowns it sooner.
    noise = distraction(kind, 7, seed=2) * (1.0 if signal == "chirp" else 0.1)
    noise[: 4 * RATE_HZ] = 0
    assert_keeps_tracking(*listen(listener_for(signal), samples + noise), 0.3)


@both
@settings(max_examples=15)
@given(gap=st.integers(0, round(0.3 * RATE_HZ)), skip=st.integers(0, 1920), at=st.integers(0, 1920))
def test_a_looping_file_makes_no_jump_and_does_not_stop_the_robot(signal, gap, skip, at):
    samples, _ = approach(signal)
    hush = np.random.default_rng(0).normal(0, 0.005, gap).astype(np.float32)
    looped = np.r_[samples[: BREAK + at], hush, samples[BREAK + at + skip :]]
    assert_keeps_tracking(*resumed(signal, looped)[1], gap / RATE_HZ + 0.18)


@both
def test_a_short_file_on_repeat_is_calibrated_across_its_gaps(signal):
    samples, _ = approach(signal)
    listener = listener_for(signal)
    listener.hear(np.tile(np.r_[samples[: 2 * RATE_HZ], np.zeros(4321, np.float32)], 3), True)
    assert listener.drift_ppm == pytest.approx(50, abs=5)


@both
@settings(max_examples=15)
@given(lost=st.integers(1, 10_000), at=st.integers(0, 1920), reported=st.booleans())
def test_lost_samples_make_no_jump(signal, lost, at, reported):
    samples, true_m = approach(signal)
    listener, before = resumed(signal, samples[: BREAK + at])
    if reported:
        listener.mark_gap()
    after = listen(listener, samples[BREAK + at + lost :], still_s=0)
    after[0] += (BREAK + at) / RATE_HZ
    times_s, ranges_m = np.hstack([before, after])
    assert_keeps_tracking(times_s, ranges_m, 0.25)
    assert np.abs(errors_m(times_s, ranges_m, true_m)).max() < 0.08


@both
def test_clipped_sound_is_followed_and_named(signal):
    samples, true_m = record(signal, drive(3), beacon_db=120)
    listener = listener_for(signal)
    assert np.abs(errors_m(*listen(listener, samples), true_m)).max() < 0.02
    assert "clipping" in listener.status


@both
def test_a_mute_microphone_is_named(signal):
    listener = listener_for(signal)
    assert listener.hear(np.zeros(RATE_HZ, np.float32), True) == []
    assert "unmute" in listener.status


@both
@pytest.mark.filterwarnings("error")
@settings(max_examples=10)
@given(junk=arrays(np.float32, st.integers(1, 5000)))
def test_any_numbers_are_survived(signal, junk):
    samples = approach(signal)[0].copy()
    samples[BREAK : BREAK + len(junk)] = junk
    samples[BREAK - 3 : BREAK] = np.nan, np.inf, -np.inf
    assert_keeps_tracking(*resumed(signal, samples)[1], 0.45)


def test_a_rate_too_low_for_the_chirp_is_refused():
    with pytest.raises(UserError, match=r"16000 Hz is too low.*hearing\.chirp_high_hz"):
        listener_for("chirp", 16_000)
