"""Every measure of one field of a bag, each as a number or as the reason why there is none."""

import itertools
from collections.abc import Callable
from functools import cached_property

import numpy as np

from bbd_controller.analysis import information, synchrony
from bbd_controller.analysis.samples import Unmeasurable, checked, evenly, wrapped
from bbd_controller.analysis.series import Fields
from bbd_controller.core.errors import unknown

MOST_PHASES, MOST_INFORMED, MOST_SAMPLES = 64, 4, 1000
HISTORY, WINDOW_S = 2, 2.0
_WINDOW_SAMPLES = 16  # At least, in a series that is slow or has been thinned.


class Probe:
    """The columns of a field that vary, evenly spaced. Raises Unmeasurable if there are none.

    A field whose name ends in `phase_rad` holds phases; any other gets them from its swings.
    """

    def __init__(self, fields: Fields, name: str) -> None:
        if name not in fields:
            raise unknown("field", name, fields)
        values, self.dt_s = evenly(fields["time_s"], fields[name])
        self.time_s = fields["time_s"][0] + self.dt_s * np.arange(len(values))
        self.is_phase = name.endswith("phase_rad")
        varies = np.nanmax(values, axis=0) > np.nanmin(values, axis=0)
        self._values = values[:, varies | self.is_phase][:, :MOST_PHASES]
        self._is_relative = name.endswith("relative_phase_rad")
        self._informed = values[:, varies][:, :MOST_INFORMED]
        if self.is_phase:  # Information is measured in their steps, as in the thesis.
            self._informed = wrapped(np.diff(self._informed, axis=0, prepend=np.nan))
        self._every = -(-len(values) // MOST_SAMPLES)

    @cached_property
    def phase_rad(self) -> np.ndarray:
        if self._is_relative:  # The oscillator that they are relative to is one of the group.
            return np.hstack([0 * self._values[:, :1], self._values])
        values = checked(self._values, columns=2)
        return values if self.is_phase else synchrony.phases_of(values)

    @cached_property
    def order(self) -> np.ndarray:
        return synchrony.order_parameter(self.phase_rad)

    @cached_property
    def storage_bits(self) -> np.ndarray:
        """At each sample, averaged over columns."""
        each = [
            information.active_storage(column, HISTORY, every=self._every)
            for column in self._moving()
        ]
        return np.asarray(np.mean(each, axis=0))

    @cached_property
    def transfer_bits(self) -> np.ndarray:
        """At each sample, averaged over ordered pairs of columns."""
        if len(columns := self._moving()) < 2:
            raise Unmeasurable("needs 2 or more columns")
        each = [
            information.transfer_entropy(source, target, HISTORY, every=self._every)
            for source, target in itertools.permutations(columns, 2)
        ]
        return np.asarray(np.mean(each, axis=0))

    def _moving(self) -> list[np.ndarray]:
        """Leave out a phase whose steps differ only by the rounding of float32."""
        least = 1e-5 if self.is_phase else 0
        columns = [c for c in checked(self._informed).T if np.nanmax(c) - np.nanmin(c) > least]
        if not columns:
            raise Unmeasurable("constant")
        return columns

    def locking(self) -> float:
        pairs = synchrony.phase_locking(self.phase_rad)
        return float(pairs[np.triu_indices(len(pairs), 1)].mean())

    def dwell_s(self) -> float:
        phase_rad = self.phase_rad
        stays_s = synchrony.dwell_times(phase_rad[:, 1:] - phase_rad[:, :1], self.dt_s)
        if not len(stays_s):
            raise Unmeasurable("never stays near its mean lag")
        return float(stays_s.mean())

    def assemblies(self) -> list[synchrony.Assembly]:
        window_s = max(WINDOW_S, _WINDOW_SAMPLES * self.dt_s)
        return synchrony.assemblies(self.phase_rad, self.dt_s, window_s)

    def summary(self) -> dict[str, float | str]:
        found: dict[str, float | str] = {}
        for name, take in MEASURES.items():
            try:
                found[name] = take(self)
            except Unmeasurable as reason:
                found[name] = str(reason)
        return found


MEASURES: dict[str, Callable[[Probe], float]] = {
    "order_parameter": lambda probe: float(np.nanmean(probe.order)),
    "phase_locking": Probe.locking,
    "dwell_s": Probe.dwell_s,
    "assemblies": lambda probe: len(probe.assemblies()),
    "storage_bits": lambda probe: float(np.nanmean(probe.storage_bits)),
    "transfer_bits": lambda probe: float(np.nanmean(probe.transfer_bits)),
}


def measure(fields: Fields, name: str) -> dict[str, float | str]:
    """Return each measure's mean, or a reason: `measure(load(bag)["brain"], "phase_rad")`."""
    try:
        return Probe(fields, name).summary()
    except Unmeasurable as reason:
        return dict.fromkeys(MEASURES, str(reason))
