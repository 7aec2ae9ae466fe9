"""The `brain` series: each recorded tick, with the internal state that replay recomputes."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from bbd_controller.analysis.maps import is_curve
from bbd_controller.analysis.series import MakeSink, Series
from bbd_controller.core.brain import TUNING, Plot, Probed, Signals
from bbd_controller.core.brain_file import OWN
from bbd_controller.core.interventions import InterventionLog
from bbd_controller.core.signals import NS_PER_S
from bbd_controller.plotting.decimation import Decimated
from bbd_controller.recording.manifest import Run
from bbd_controller.recording.replay import Replayer
from bbd_controller.recording.stretches import Stretch

BRAIN_SERIES = "brain"
LATE_PERIODS = 1.5
MAX_EVENTS = 1000
_MAX_VALUES = 256  # Per channel. A larger one is an image, not a time series.
_BATCH_NUMBERS = 2**20
_MAX_CURVES, _MAX_IMAGES = 400, 32  # Snapshots kept of 1-D maps, and of larger ones.


@dataclass
class Timing:
    """Statistics of the intervals between ticks, excluding gaps and holds."""

    count: int = 0
    late: int = 0
    total_s: float = 0.0
    longest_s: float = 0.0


def configured_tuning(run: Run) -> dict[str, Any]:
    """Return the tuning that a run was configured with, which its first tick may have changed."""
    if run.brain.header.family == OWN:
        return {name: value.item() for name, value in run.brain.arrays.items() if not value.ndim}
    config = run.manifest.config
    return {key.removeprefix(TUNING): config[key] for key in config if key.startswith(TUNING)}


class BrainSeries:
    def __init__(self, run: Run, make_sinks: Iterable[MakeSink], log: InterventionLog) -> None:
        self.replayer = Replayer(run)
        self.timing = Timing()
        self.gaps_s: list[tuple[float, float]] = []  # From the tick before to the tick after.
        brain = self.replayer.brain
        self.plots = brain.plots if isinstance(brain, Probed) else ()
        self._probes = brain.probes if isinstance(brain, Probed) else dict
        self._late_s = LATE_PERIODS * run.manifest.period_ns / NS_PER_S
        self._seen = 0
        self._last_number, self._last_ns, self._last_s = -1, 0, 0.0
        self._log, self._configured = log, configured_tuning(run)
        probes = self._probes()
        self.snapshots: dict[Plot, Decimated[tuple[float, Signals]]] = {
            plot: Decimated(_MAX_CURVES if is_curve(plot, probes) else _MAX_IMAGES)
            for plot in self.plots
            if plot.kind != "trace" and np.size(probes.get(plot.probe, ()))
        }
        mapped = {name for plot in self.snapshots for name in (plot.probe, plot.brightness)}
        probed = {
            name: value.shape
            for name, value in probes.items()
            if name not in mapped or (value.ndim < 2 and value.size <= _MAX_VALUES)
        }
        self._probed = list(probed)
        channels = *brain.inputs, *brain.outputs
        sizes = [math.prod(channel.shape) for channel in channels]
        self._is_kept = np.repeat(np.array(sizes) <= _MAX_VALUES, np.array(sizes, int))
        columns = [
            *((f"{channel.name}_age_s", ()) for channel in brain.inputs),
            *((c.name, c.shape) for c in channels if math.prod(c.shape) <= _MAX_VALUES),
        ]
        shapes: dict[str, tuple[int, ...]] = {"tick": (), "interval_s": ()}
        for name, shape in columns:
            while name in shapes or name in probed or name == "time_s":  # A user's name may clash.
                name += "_"
            shapes[name] = shape
        self.ages = list(shapes)[2 : 2 + len(brain.inputs)]  # The fields of the inputs' ages.
        shapes |= probed
        self.series = Series(BRAIN_SERIES, shapes, make_sinks)

    def add(self, stretch: Stretch) -> None:
        if stretch.tuning is not None:
            self._log.on_tuning(float(stretch.times_s[0]), self._configured, stretch.tuning)
        most = _BATCH_NUMBERS // self.series.width + 1
        for start in range(0, len(stretch), most):
            self._add_rows(stretch.part(start, start + most))

    def _add_rows(self, stretch: Stretch) -> None:
        def numbers(name: str, dtype: str) -> np.ndarray:
            return np.frombuffer(stretch.rows[name].tobytes(), dtype).reshape(len(stretch), -1)

        channels = np.hstack([numbers("inputs", "<f4"), numbers("outputs", "<f4")])
        columns = stretch.times_s, stretch.rows["number"], self._intervals_s(stretch)
        with np.errstate(invalid="ignore"):  # A damaged number may be a signalling NaN.
            recorded = np.column_stack(
                [*columns, numbers("ages", "<i8") / NS_PER_S, channels[:, self._is_kept]]
            )
        # The state is unknown if a tick does not replay.
        probed = np.full((len(stretch), self.series.width - recorded.shape[1]), np.nan)
        self._replay(stretch, probed)
        self.series.add(np.hstack([recorded, probed]))
        self._seen += len(stretch)

    def _replay(self, stretch: Stretch, probed: np.ndarray) -> None:
        """Probes take longer than steps, so they are read only at the ticks that will be kept."""
        maps_read = {plot: kept.reads(len(stretch)) for plot, kept in self.snapshots.items()}
        is_read = np.any([self.series.reads(len(stretch)), *maps_read.values()], axis=0)
        for index in self.replayer.follow(stretch, is_read.tolist()):
            probes = self._probes()
            if self._probed:
                np.concatenate([probes[name] for name in self._probed], None, probed[index])
            for plot, kept in self.snapshots.items():
                if maps_read[plot][index]:
                    names = {plot.probe, plot.brightness or plot.probe}
                    kept.skip_to(self._seen + index)
                    kept.add((stretch.times_s[index], {n: np.array(probes[n]) for n in names}))
        for kept in self.snapshots.values():
            kept.skip_to(self._seen + len(stretch))

    def _intervals_s(self, stretch: Stretch) -> np.ndarray:
        rows, timing, first = stretch.rows, self.timing, int(stretch.rows["number"][0])
        if first > self._last_number + 1 and len(self.gaps_s) < MAX_EVENTS:
            self.gaps_s.append((self._last_s, float(stretch.times_s[0])))
        intervals_s = np.diff(rows["time_ns"], prepend=self._last_ns) / NS_PER_S
        intervals_s[rows["after_hold"]] = math.nan
        if not self._seen or first != self._last_number + 1:
            intervals_s[0] = math.nan
        known_s = intervals_s[~np.isnan(intervals_s)]
        timing.count += len(known_s)
        timing.late += int((known_s > self._late_s).sum())
        timing.total_s += float(known_s.sum())
        timing.longest_s = float(known_s.max(initial=timing.longest_s))
        self._last_number, self._last_ns = int(rows["number"][-1]), rows["time_ns"][-1]
        self._last_s = float(stretch.times_s[-1])
        return intervals_s
