"""Figures 7, 8 and 9 of Tani and White, from our networks."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from bbd_controller.brains.predictive.equations import MEAN, VARIANCE
from bbd_controller.brains.predictive.trained import TrainedNetwork
from bbd_controller.experiments.imitation.interaction import Trial
from bbd_controller.plotting.drawing import BLUE, COLOURS, GREY, RED, legend_above, save

_SHOWN, _RUNS_DRAWN = "RRLLR", 3


def draw_imagery(path: Path, networks: Sequence[TrainedNetwork], steps: int) -> None:
    figure = Figure(figsize=(11, 6), layout="constrained")
    columns = figure.subplots(3, 2, sharex=True, sharey="row").T
    priors = "Narrow", "Wide"
    for (ball, variance, slow), model, prior in zip(columns, networks, priors, strict=True):
        names, time_s = model.metadata.intentions, np.arange(steps) * model.metadata.dt_s
        index = names.index(_SHOWN) if _SHOWN in names else 0
        for colour in COLOURS[:_RUNS_DRAWN]:
            buffer = model.imagine(index, steps, sampling=1)
            ball.plot(time_s, model.scale.denormalise(buffer[:, MEAN])[:, 0], color=colour)
            variance.plot(time_s, buffer[:, VARIANCE, 0], color=colour)
        states = model.network.run(model.initial[index], buffer)[:-1]
        slow.plot(time_s, np.tanh(states[:, model.design.regressed]), color=GREY, linewidth=0.8)
        ball.set_title(f"{prior}: {_RUNS_DRAWN} runs from the initial state of {names[index]}")
        slow.set_xlabel("time (s)")
    labels = "imagined ball_x", "its variance", "slow units"
    for axes, label in zip(columns[0], labels, strict=True):
        axes.set_ylabel(label)
    save(figure, path)


def draw_interaction(path: Path, trials: Mapping[str, Trial], dt_s: float) -> None:
    figure = Figure(figsize=(3.6 * len(trials), 6), layout="constrained")
    columns = figure.subplots(3, len(trials), sharey="row").T
    for (sides, error, slow), (title, trial) in zip(columns, trials.items(), strict=True):
        time_s = np.arange(len(trial.error)) * dt_s
        sides.plot(time_s, trial.plan.side[: len(time_s)], color=RED, label="partner's object")
        sides.plot(time_s, trial.side[: len(time_s)], color=BLUE, label="own hand")
        sides.set_title(title, pad=24, fontsize="medium")
        legend_above(sides)
        error.plot(time_s, trial.error, color=BLUE)
        slow.plot(time_s, trial.slow, color=GREY, linewidth=0.8)
        slow.set_xlabel("time (s)")
    labels = "side (left is up)", "RMS error", "slow units"
    for axes, label in zip(columns[0], labels, strict=True):
        axes.set_ylabel(label)
    save(figure, path)
