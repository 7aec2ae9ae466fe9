"""The measures against closed forms, and on bad series."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.signal import lfilter
from scipy.special import j0

from bbd_controller import analysis
from bbd_controller.analysis import Unmeasurable, active_storage, measure, transfer_entropy

DT_S = 0.05
TIME_S = np.arange(2000) * DT_S
EVERY_MEASURE = pytest.mark.parametrize(
    "take",
    [
        analysis.order_parameter,
        analysis.phase_locking,
        analysis.phases_of,
        lambda series: analysis.dwell_times(series, DT_S),
        lambda series: analysis.assemblies(series, DT_S),
        lambda series: active_storage(series[:, 0]),
        lambda series: transfer_entropy(series[:, 0], series[:, 1]),
    ],
)


def driven(memory, drive, samples=10_000, seed=0):
    """x(t + 1) = memory x(t) + drive y(t) + noise, where y is noise too."""
    source, noise = np.random.default_rng(seed).standard_normal((2, samples))
    return source, lfilter([1], [1, -memory], drive * np.roll(source, 1) + noise)


@pytest.mark.parametrize("history", [1, 2])
@pytest.mark.parametrize(("memory", "drive"), [(0.6, 0.8), (0.9, 1.5)])
def test_storage_and_transfer_are_within_a_tenth_of_a_gaussian_process(memory, drive, history):
    source, target = driven(memory, drive)
    storage, transfer = -np.log2(1 - memory**2) / 2, np.log2(1 + drive**2) / 2
    assert np.nanmean(active_storage(target, history)) == pytest.approx(storage, rel=0.1)
    assert np.nanmean(transfer_entropy(source, target, history)) == pytest.approx(transfer, rel=0.1)
    assert abs(np.nanmean(transfer_entropy(target, source, history))) < 0.03


def test_local_storage_follows_the_exact_densities_sample_by_sample():
    _, x = driven(0.8, 0)
    variance = 1 / (1 - 0.8**2)
    exact = (np.log(variance) + x[1:] ** 2 / variance - (x[1:] - 0.8 * x[:-1]) ** 2) / np.log(4)
    local = active_storage(x, history=1)
    assert np.isnan(local[0])
    assert np.corrcoef(local[1:], exact)[0, 1] > 0.75


def test_storage_of_two_levels_is_one_bit_if_they_alternate_and_none_if_random():
    assert np.nanmean(active_storage(np.arange(4000) % 2)) == pytest.approx(1, abs=0.05)
    assert abs(np.nanmean(active_storage(np.random.default_rng(0).integers(2, size=4000)))) < 0.05


def test_a_copy_of_a_series_transfers_nothing_to_it():
    _, x = driven(0.8, 0, 3000)
    assert abs(np.nanmean(transfer_entropy(x, x))) < 0.05


def test_information_ignores_units_and_steps_over_gaps_and_between_repeats():
    _, x = driven(0.9, 0, 4000)
    whole = np.nanmean(active_storage(x))
    assert np.nanmean(active_storage(1e-200 * x)) == pytest.approx(whole, rel=1e-3)
    assert np.nanmean(active_storage(x.reshape(400, 10).T)) == pytest.approx(whole, rel=0.1)
    x[100:300] = np.nan
    local = active_storage(x)
    assert np.flatnonzero(np.isnan(local)).tolist() == [0, 1, *range(100, 302)]
    assert np.nanmean(local) == pytest.approx(whole, rel=0.05)


def test_order_and_locking_match_their_closed_forms():
    lag = np.pi / 3
    phases = 2 * np.pi * TIME_S[:, None] * [1, 1, 1.5, 1] + [0, lag, 0, 0]
    phases[:, 3] += 1.2 * np.sin(2 * np.pi * 0.3 * TIME_S)
    assert analysis.order_parameter(phases[:, :2]) == pytest.approx(np.cos(lag / 2))
    assert analysis.phase_locking(phases)[0] == pytest.approx([1, 1, 0, j0(1.2)], abs=1e-6)


def test_phases_of_sines_keep_their_lag_whatever_their_offset_and_size():
    waves = np.column_stack([5 + np.sin(3 * TIME_S), 0.01 * np.sin(3 * TIME_S + 1)])
    phase = analysis.phases_of(waves)[200:-200]
    assert np.angle(np.exp(1j * (phase[:, 1] - phase[:, 0]))) == pytest.approx(1, abs=0.05)
    with pytest.raises(Unmeasurable, match="cycles"):
        analysis.phases_of(np.column_stack([TIME_S, TIME_S**2]))


def test_even_drift_dwells_for_a_quarter_of_each_turn_also_across_the_wrap():
    drift = analysis.samples.wrapped(2 * np.pi * TIME_S / 10)
    assert analysis.dwell_times(drift, DT_S, np.pi) == pytest.approx([2.5] * 10, abs=1.1 * DT_S)


def test_assemblies_change_with_their_members_and_with_their_lags():
    phases = TIME_S[:, None] * [3.0, 3, 7, 11]
    phases[1000:, 2] = phases[1000:, 0] + 1
    phases[1600:, 1] += 2
    found = analysis.assemblies(phases, DT_S)
    assert [each.members for each in found] == [(0, 1), (0, 1, 2), (0, 1, 2)]
    spans_s = np.array([each[1:3] for each in found])
    assert spans_s == pytest.approx(np.array([[0, 50], [50, 80], [80, 100]]))
    assert found[2].lags_rad == pytest.approx([0, 2, 1])


@EVERY_MEASURE
@pytest.mark.parametrize("reason", ["too short", "constant", "full of gaps"])
def test_bad_series_gets_a_reason_and_no_number(take, reason):
    good = np.sin(TIME_S[:, None] * [2, 3])
    gappy = np.where(np.arange(len(good))[:, None] % 3 == 0, good, np.nan)
    take(good)
    with pytest.raises(Unmeasurable, match=reason):
        take({"too short": good[:20], "constant": 0 * good + 1, "full of gaps": gappy}[reason])


def test_missing_times_are_gaps_and_jitter_is_not():
    values = np.sin(TIME_S)
    jittered_s = TIME_S + np.random.default_rng(0).uniform(-0.2, 0.2, len(TIME_S)) * DT_S
    kept = np.r_[:500, 600:2000]
    even, dt_s = analysis.evenly(jittered_s[kept], values[kept])
    assert dt_s == pytest.approx(DT_S, rel=0.01)
    assert np.isnan(even).sum() == pytest.approx(100, abs=1)
    years_apart = {"time_s": TIME_S + 1e9 * (TIME_S > 50), "x": values}
    assert all("full of gaps" in each for each in measure(years_apart, "x").values())


@settings(max_examples=25)
@given(
    arrays(float, st.tuples(st.sampled_from([0, 5, 150]), st.integers(0, 3))),
    st.sampled_from(["x", "phase_rad", "relative_phase_rad"]),
)
def test_any_series_gets_a_finite_number_or_a_reason(values, name):
    for found in measure({"time_s": TIME_S[: len(values)], name: values}, name).values():
        assert isinstance(found, str) or np.isfinite(found)
