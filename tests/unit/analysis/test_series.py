import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bbd_controller.analysis.rates import Rate
from bbd_controller.analysis.tables import Arrays


def test_rate_finds_gaps_across_its_batches():
    times_s = np.arange(20_000) * 0.02 + np.random.default_rng(0).uniform(0, 0.01, 20_000)
    rate = Rate()
    kept_s = np.delete(times_s, [*range(4096, 4146), *range(9000, 9005), 15_000])
    for some_s in np.split(kept_s, [1, 3000, 12_000]):
        rate.add(some_s)
    rate.flush()
    assert (rate.count, rate.mean_hz) == (19_944, pytest.approx(49.86, abs=0.01))
    assert np.array(rate.gaps()) == pytest.approx(
        np.array([[81.9, 1.02], [179.98, 0.12]]), abs=0.011
    )


@given(st.lists(st.integers(1, 90), min_size=1, max_size=12))
def test_downsampled_series_is_even_bounded_and_keeps_both_ends(batches):
    arrays, count = Arrays(max_rows=20), sum(batches)
    sink = arrays("a", {"time_s": ()})
    for rows in np.split(np.arange(count, dtype=float)[:, None], np.cumsum(batches)[:-1]):
        sink(np.where(sink.reads(len(rows))[:, None], rows, -1))
    kept = arrays.series()["a"]["time_s"].tolist()
    assert kept == sorted({*range(0, count, arrays.largest_stride), count - 1})
    assert min(count, 10) <= len(kept) <= 21
