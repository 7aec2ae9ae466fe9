"""The figures of bimanual coordination."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bbd_controller.core.signals import Outcome
from bbd_controller.experiments.bimanual.cycles import Cycles, cycles_of
from bbd_controller.plotting.drawing import BLUE, GREEN, GREY, RED, legend_above, save
from bbd_controller.runtime.observer import Observer


def _label_phase(axes: Axes) -> None:
    axes.set(ylim=(-0.15, math.pi + 0.15), ylabel="relative phase")
    axes.set_yticks([0, math.pi / 2, math.pi], ["0", r"$\pi/2$", r"$\pi$"])


def draw_arms(
    panels: Sequence[Axes], time_s: np.ndarray, lines: Mapping[str, np.ndarray], gains: np.ndarray
) -> None:
    arms, phase, tempo = panels
    for (name, positions), colour in zip(lines.items(), (BLUE, RED), strict=True):
        arms.plot(time_s, positions, color=colour, lw=0.8, label=name)
    legend_above(arms)
    cycles = cycles_of(gains, time_s, *lines.values())
    gaps_s = time_s[np.isnan(sum(lines.values()))]
    begun, ended = (
        np.searchsorted(gaps_s, cycles.time_s + h / cycles.tempo_hz) for h in (-0.5, 0.5)
    )
    cycles = Cycles(*(values[begun == ended] for values in cycles))  # None is known across a gap.
    phase.plot(cycles.time_s, np.abs(cycles.phase_rad), ".", color=GREEN)
    _label_phase(phase)
    tempo.plot(cycles.time_s, cycles.tempo_hz, ".", color=GREY)
    tempo.set(xlabel="time (s)", ylabel="tempo (Hz)")


def draw_run(run: Observer, outcome: Outcome) -> Figure:
    figure = Figure((9, 5.5), layout="constrained")
    time_s, *positions = run.series(decimated=False).values()
    names, panels = run.config.swung, figure.subplots(3, sharex=True)
    draw_arms(panels, time_s, dict(zip(names, positions, strict=True)), run.config.gains)
    units = dict.fromkeys(run.config.joint_model.joints[name].unit for name in names)
    panels[0].set_ylabel(f"position ({', '.join(units)})")
    return figure


def draw_hysteresis(
    path: Path, runs: Mapping[str, list[Cycles]], rise_s: float, critical_rad: float
) -> None:
    figure = Figure((9, 3.6), layout="constrained")
    phase, amplitude = figure.subplots(1, 2, sharex=True)
    for number, run in enumerate(runs["anti-phase"]):
        rising = run.time_s < rise_s
        for part, colour, label in ((rising, RED, "tempo rising"), (~rising, BLUE, "falling")):
            style = {"color": colour, "lw": 0.8, "alpha": 0.6, "label": "" if number else label}
            phase.plot(run.tempo_hz[part], np.abs(run.phase_rad[part]), **style)
            amplitude.plot(run.tempo_hz[part], run.amplitude_rad[part], **style | {"label": ""})
    amplitude.axhline(critical_rad, color=GREY, ls="--", label="b/a = 1/4")
    _label_phase(phase)
    amplitude.set_ylabel("measured amplitude (rad)")
    for axes in (phase, amplitude):
        axes.set_xlabel("measured tempo (Hz)")
        legend_above(axes)
    save(figure, path)
