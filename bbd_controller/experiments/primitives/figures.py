"""The figures of `bbd reproduce primitives`."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from bbd_controller.brains.predictive import dynamics
from bbd_controller.brains.predictive.equations import MEAN
from bbd_controller.brains.predictive.trained import TrainedNetwork
from bbd_controller.experiments.primitives.recognition import Stream
from bbd_controller.plotting.drawing import BLUE, GREY, RED, draw_signals, legend_above, save
from bbd_controller.recording.demonstrations.samples import Demonstration

_STREAM_S = 50


def draw_attractors(path: Path, learned: Mapping[str, Sequence[dynamics.Attractor]]) -> None:
    """Of each kind, the run with the median leading exponent is drawn."""
    figure = Figure(figsize=(12, 5.6), layout="constrained")
    columns = figure.subplots(2, len(learned), sharey="row", height_ratios=[3, 2]).T
    for (orbit, power), (kind, runs) in zip(columns, learned.items(), strict=True):
        own = sorted(runs, key=lambda run: run.exponents)[len(runs) // 2]
        across, up = own.series[:1500, [0, -1]].T
        orbit.plot(across, up, color=BLUE, linewidth=0.3)
        orbit.plot(across[-1], up[-1], "o", color=RED)
        exponents = ", ".join(f"{each:+.4f}" for each in own.exponents)
        orbit.set(title=f"Taught: {kind}\nexponents {exponents}", xlim=(-1, 1), ylim=(-1, 1))
        orbit.set_xlabel("first signal")
        frequencies = np.fft.rfftfreq(len(own.series))
        power.semilogy(frequencies, np.maximum(dynamics.spectrum(own.series), 1e-12), color=GREY)
        power.set(xlabel="cycles a step", xlim=(0, 0.3))
    columns[0, 0].set_ylabel("last signal")
    columns[0, 1].set_ylabel("power")
    save(figure, path)


def draw_stream(path: Path, stream: Stream, model: TrainedNetwork) -> None:
    figure = Figure(figsize=(11, 6), layout="constrained")
    angles, biases, named = figure.subplots(3, sharex=True)
    time_s, names = np.arange(len(stream.truth)) * model.metadata.dt_s, model.metadata.intentions
    signals = dict(zip(model.metadata.signals, stream.angles_rad.T, strict=True))
    draw_signals(angles, time_s, signals)
    angles.set_ylabel("angle (rad)")
    biases.plot(time_s, stream.biases, color=GREY, linewidth=0.8)
    biases.set_ylabel("fitted biases")
    named.plot(time_s, stream.truth, "s", color="0.85", markersize=8, label="shown")
    named.plot(time_s, stream.named, ".", color=BLUE, markersize=3, label="recognised")
    named.set_yticks(range(len(names)), names)
    named.set(xlabel="time (s)", xlim=(0, _STREAM_S))
    legend_above(named)
    save(figure, path)


def draw_timescales(path: Path, runs: Mapping[str, np.ndarray]) -> None:
    """Each array has a row of `timescales.Scores` for each run."""
    figure = Figure(figsize=(11, 6), layout="constrained")
    panels = figure.subplots(2, 2, sharex=True, sharey="row")
    for column, axes in enumerate(panels.T.flat):
        for place, own in enumerate(runs.values()):
            axes.plot([place] * len(own), own[:, column], "o", color=BLUE, alpha=0.6)
        axes.set_xticks(range(len(runs)), list(runs))
    for (error, right), title in zip(
        panels.T, ("Basic sequences", "New combinations"), strict=True
    ):
        error.set_title(title)
        right.set_xlabel("time constants (ticks)")
    panels[0, 0].set(ylabel="RMS error in closed loop", ylim=(0, None))
    panels[1, 0].set(ylabel="share of primitives right", ylim=(-0.05, 1.05))
    save(figure, path)


def draw_biases(path: Path, model: TrainedNetwork, demos: Sequence[Demonstration]) -> None:
    """Draw the demonstrated movements as a hierarchical RNNPB imagines them."""
    names, steps = sorted({demo.movement for demo in demos}), len(demos[0].values)
    figure, time_s = (
        Figure(figsize=(12, 5), layout="constrained"),
        np.arange(steps) * model.metadata.dt_s,
    )
    columns = figure.subplots(2, len(names), sharex=True, sharey="row").T
    for (angles, biases), name in zip(columns, names, strict=True):
        buffer = model.imagine(index := model.metadata.intentions.index(name), steps)
        angles.plot(time_s, model.scale.denormalise(buffer[:, MEAN])[:, -model.driven :])
        states = model.network.run(model.initial[index], buffer)[:-1]
        biases.plot(time_s, np.tanh(states[:, model.design.groups == "middle"]), color=GREY)
        angles.set_title(name)
        biases.set_xlabel("time (s)")
    columns[0, 0].set_ylabel("imagined angles (rad)")
    columns[0, 1].set_ylabel("bias of the lower network")
    save(figure, path)
