"""A heat map of each neuron's firing rate, for reports on small networks."""

import numpy as np

from bbd_controller.analysis.brain_series import BRAIN_SERIES
from bbd_controller.analysis.figures import Drawn, Subject, drawn, stacked


def firing(subject: Subject, probe: str = "rate") -> list[Drawn]:
    ticks = subject.series.get(BRAIN_SERIES)
    if not ticks or probe not in ticks or len(ticks["time_s"]) < 2:
        return []
    (axes,) = stacked(1, subject.summary.span_s, panel_in=1.8)
    neurons, times_s = np.arange(ticks[probe].shape[1]) + 1, np.maximum.accumulate(ticks["time_s"])
    mesh = axes.pcolormesh(times_s, neurons, ticks[probe].T, vmin=0, vmax=1, rasterized=True)
    axes.figure.colorbar(mesh, label="firing rate", fraction=0.04)
    axes.set(ylabel="neuron", yticks=neurons[:: len(neurons) // 10 + 1])
    return [drawn([axes], "Every neuron's firing rate, recomputed by replay.")]
