"""Computes every measure of one field of a bag: a number, or the reason why there is none."""

import itertools
from collections.abc import Callable
from functools import cached_property

import numpy as np

from bbd_controller.analysis import information, synchrony
from bbd_controller.analysis.samples import Unmeasurable, checked, evenly, wrapped
from bbd_controller.analysis.series import Fields
from bbd_controller.core.errors import unknown

MAX_PHASES, MAX_INFORMATION_COLUMNS, MAX_SAMPLES = 64, 4, 1000
HISTORY, WINDOW_S = 2, 2.0
_WINDOW_SAMPLES = 16  # The minimum, for a slow or downsampled series.


class FieldMeasures:
    """The varying columns of a field, evenly sampled. Raises Unmeasurable if there are none.

    A field whose name ends in `phase_rad` holds phases; others get them by Hilbert transform.
    """

    def __init__(self, fields: Fields, name: str) -> None:
        if name not in fields:
            raise unknown("field", name, fields)
        values, self.dt_s = evenly(fields["time_s"], fields[name])
        self.time_s = fields["time_s"][0] + self.dt_s * np.arange(len(values))
        self.is_phase = name.endswith("phase_rad")
        varies = np.nanmax(values, axis=0) > np.nanmin(values, axis=0)
        self._values = values[:, varies | self.is_phase][:, :MAX_PHASES]
        self._is_relative = name.endswith("relative_phase_rad")
        self._signals = values[:, varies][:, :MAX_INFORMATION_COLUMNS]
        if self.is_phase:  # Information is measured on phase increments, as in the thesis.
            self._signals = wrapped(np.diff(self._signals, axis=0, prepend=np.nan))
        self._every = -(-len(values) // MAX_SAMPLES)

    @cached_property
    def phase_rad(self) -> np.ndarray:
        if self._is_relative:  # Add the reference oscillator, whose relative phase is zero.
            return np.hstack([0 * self._values[:, :1], self._values])
        values = checked(self._values, columns=2)
        return values if self.is_phase else synchrony.phases_of(values)

    @cached_property
    def order(self) -> np.ndarray:
        return synchrony.order_parameter(self.phase_rad)

    @cached_property
    def storage_bits(self) -> np.ndarray:
        """Local active information storage, averaged over columns."""
        columns = self._varying_columns()
        each = [information.active_storage(column, HISTORY, self._every) for column in columns]
        return np.asarray(np.mean(each, axis=0))

    @cached_property
    def transfer_bits(self) -> np.ndarray:
        """Local transfer entropy, averaged over ordered pairs of columns."""
        if len(columns := self._varying_columns()) < 2:
            raise Unmeasurable("needs 2 or more columns")
        pairs = itertools.permutations(columns, 2)
        each = [information.transfer_entropy(*pair, HISTORY, self._every) for pair in pairs]
        return np.asarray(np.mean(each, axis=0))

    def _varying_columns(self) -> list[np.ndarray]:
        """Return the varying columns. Phase increments must vary by more than float32 rounding."""
        threshold = 1e-5 if self.is_phase else 0
        columns = [c for c in checked(self._signals).T if np.nanmax(c) - np.nanmin(c) > threshold]
        if not columns:
            raise Unmeasurable("constant")
        return columns

    def locking(self) -> float:
        pairs = synchrony.phase_locking(self.phase_rad)
        return float(pairs[np.triu_indices(len(pairs), 1)].mean())

    def dwell_s(self) -> float:
        phase_rad = self.phase_rad
        dwells_s = synchrony.dwell_times(phase_rad[:, 1:] - phase_rad[:, :1], self.dt_s)
        if not len(dwells_s):
            raise Unmeasurable("never stays near its mean lag")
        return float(dwells_s.mean())

    def assemblies(self) -> list[synchrony.Assembly]:
        window_s = max(WINDOW_S, _WINDOW_SAMPLES * self.dt_s)
        return synchrony.assemblies(self.phase_rad, self.dt_s, window_s)

    def summary(self) -> dict[str, float | str]:
        results: dict[str, float | str] = {}
        for name, compute in MEASURES.items():
            try:
                results[name] = compute(self)
            except Unmeasurable as reason:
                results[name] = str(reason)
        return results


MEASURES: dict[str, Callable[[FieldMeasures], float]] = {
    "order_parameter": lambda field: float(np.nanmean(field.order)),
    "phase_locking": FieldMeasures.locking,
    "dwell_s": FieldMeasures.dwell_s,
    "assemblies": lambda field: len(field.assemblies()),
    "storage_bits": lambda field: float(np.nanmean(field.storage_bits)),
    "transfer_bits": lambda field: float(np.nanmean(field.transfer_bits)),
}


def measure(fields: Fields, name: str) -> dict[str, float | str]:
    """Return each measure's mean, or a reason: `measure(load(bag)["brain"], "phase_rad")`."""
    try:
        return FieldMeasures(fields, name).summary()
    except Unmeasurable as reason:
        return dict.fromkeys(MEASURES, str(reason))
