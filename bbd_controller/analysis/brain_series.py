"""The `brain` series: each recorded tick, with the internal state that replay recomputes."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from bbd_controller.analysis.maps import is_curve
from bbd_controller.analysis.series import MakeSink, Series, width
from bbd_controller.core.brain import TUNING, Plot, Probed, Signals
from bbd_controller.core.brain_file import OWN
from bbd_controller.core.interventions import InterventionLog
from bbd_controller.core.signals import NS_PER_S
from bbd_controller.plotting.decimation import Decimated
from bbd_controller.recording.manifest import Run
from bbd_controller.recording.replay import Replayer
from bbd_controller.recording.ticks import Tick

BRAIN_SERIES = "brain"
LATE_PERIODS = 1.5
MAX_EVENTS = 1000
_MAX_VALUES = 256  # Per channel. A larger one is an image, not a time series.
_MAX_CURVES, _MAX_IMAGES = 400, 8  # Snapshots kept of 1-D maps, and of larger ones.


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
        self._last: Tick | None = None
        self._last_s = 0.0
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
        self._unknown = [math.nan] * width(probed)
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

    def add(self, time_s: float, data: bytes) -> None:
        if (tick := self.replayer.decode(data)) is None:
            return
        row = [tick.number, self._interval_s(tick, time_s)]
        row += [age_ns / NS_PER_S for age_ns in np.frombuffer(tick.ages, "<i8").tolist()]
        row += np.frombuffer(tick.inputs + tick.outputs, "<f4")[self._is_kept].tolist()
        if self.replayer.check(tick):
            probes = self._probes()
            for plot, kept in self.snapshots.items():
                names = {plot.probe, plot.brightness or plot.probe}
                kept.add((time_s, {name: np.array(probes[name]) for name in names}))
            for name in self._probed:
                row += probes[name].ravel().tolist()
        else:
            row += self._unknown  # The state is unknown if the tick does not replay.
        self.series.add(time_s, row)
        if tick.tuning is not None:
            self._log.on_tuning(time_s, self._configured, tick.tuning)
        self._last, self._last_s = tick, time_s

    def _interval_s(self, tick: Tick, time_s: float) -> float:
        last, timing = self._last, self.timing
        if tick.number > (last.number + 1 if last else 0) and len(self.gaps_s) < MAX_EVENTS:
            self.gaps_s.append((self._last_s, time_s))
        if last is None or tick.after_hold or tick.number != last.number + 1:
            return math.nan
        interval_s = (tick.time_ns - last.time_ns) / NS_PER_S
        timing.count += 1
        timing.late += interval_s > self._late_s
        timing.total_s += interval_s
        timing.longest_s = max(timing.longest_s, interval_s)
        return interval_s
