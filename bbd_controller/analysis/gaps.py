"""Marks the gaps in a series, so that no figure draws across them."""

from collections.abc import Sequence

import numpy as np

from bbd_controller.analysis.rates import Rate
from bbd_controller.analysis.samples import LARGEST
from bbd_controller.analysis.series import Fields

_INSET_S = 1e-6


def with_gaps(fields: Fields, known_s: Sequence[tuple[float, float]] = ()) -> Fields:
    """Return the series with a row of NaN at both ends of each gap, and NaN for corrupt values.

    A line breaks at such a row, and a heat map is blank between the two. `known_s` has the start
    and end of any gaps that are too short to tell from the series' own times.
    """
    (rate := Rate()).add(time_s := fields["time_s"])
    rate.flush()
    spans_s = [*known_s, *((start_s, start_s + length_s) for start_s, length_s in rate.gaps())]
    ends_s = np.sort(np.reshape(spans_s, (-1, 2)) + np.array([_INSET_S, -_INSET_S]), axis=None)
    rows = np.searchsorted(np.maximum.accumulate(time_s), ends_s)
    marked = {name: _marked(values, rows) for name, values in fields.items()}
    return marked | {"time_s": np.insert(time_s, rows, ends_s)}


def _marked(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """A large probe is copied only if it must be."""
    if (is_corrupt := (values >= LARGEST) | (values <= -LARGEST)).any():
        values = np.where(is_corrupt, np.nan, values)
    return np.insert(values, rows, np.nan, axis=0) if len(rows) else values
