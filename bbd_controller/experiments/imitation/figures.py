"""Figures 7, 8 and 9 of Tani and White, from our networks."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from bbd_controller.brains.predictive.equations import MEAN, VARIANCE
from bbd_controller.brains.predictive.trained import TrainedNetwork
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.experiments.base import RunContext
from bbd_controller.experiments.imitation.config import ImitationConfig
from bbd_controller.plotting.drawing import BLUE, COLOURS, GREY, RED, legend_above, save
from bbd_controller.runtime.setup import Setup

_SHOWN, _RUNS_DRAWN = "RRLLR", 3


def draw_imagery(path: Path, networks: Sequence[TrainedNetwork], steps: int) -> None:
    figure = Figure(figsize=(11, 6), layout="constrained")
    columns = figure.subplots(3, 2, sharex=True, sharey="row").T
    for (ball, variance, slow), taught, prior in zip(
        columns, networks, ("Narrow", "Wide"), strict=True
    ):
        names, time_s = taught.card.intentions, np.arange(steps) * taught.card.dt_s
        index = names.index(_SHOWN) if _SHOWN in names else 0
        for colour in COLOURS[:_RUNS_DRAWN]:
            script = taught.imagine(index, steps, sampling=1)
            ball.plot(time_s, taught.scale.outward(script[:, MEAN])[:, 0], color=colour)
            variance.plot(time_s, script[:, VARIANCE, 0], color=colour)
        states = taught.network.run(taught.initial[index], script)[:-1]
        slow.plot(time_s, np.tanh(states[:, taught.design.regressed]), color=GREY, linewidth=0.8)
        ball.set_title(f"{prior}: {_RUNS_DRAWN} runs from the initial state of {names[index]}")
        slow.set_xlabel("time (s)")
    labels = "imagined ball_x", "its variance", "slow units"
    for axes, label in zip(columns[0], labels, strict=True):
        axes.set_ylabel(label)
    save(figure, path)


def draw_interaction(
    path: Path, arms: Mapping[str, tuple[ImitationConfig, BrainFile]], seed: int
) -> None:
    figure = Figure(figsize=(12, 6), layout="constrained")
    columns = figure.subplots(3, len(arms), sharex=True, sharey="row").T
    for (sides, error, slow), (title, (config, file)) in zip(columns, arms.items(), strict=True):
        episode = Setup.of("imitation", config).episode(RunContext(file, seed))
        world, probe = episode.task, episode.runner.brain.probes  # type: ignore[attr-defined]
        rows = [probe() for _ in episode.follow(config.ticks)]
        probes = {key: np.array([row[key] for row in rows]) for key in rows[0]}
        time_s = np.arange(world.tick) * config.dt_s
        sides.plot(time_s, world.plan.side[: world.tick], color=RED, label="partner's object")
        sides.plot(time_s, world.side[: world.tick], color=BLUE, label="own hand")
        sides.set_title(title, pad=24)
        legend_above(sides)
        error.plot(time_s, probes["error"], color=BLUE)
        slow.plot(time_s, probes["intention"], color=GREY, linewidth=0.8)
        slow.set_xlabel("time (s)")
    for axes, label in zip(
        columns[0], ("side (left is up)", "RMS error", "slow units"), strict=True
    ):
        axes.set_ylabel(label)
    save(figure, path)
