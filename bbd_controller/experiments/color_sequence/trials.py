"""The protocol's jobs: trials that also record what the robot attends to, and when it moves on."""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from bbd_controller.brains.fields.ablation import Ablation
from bbd_controller.brains.fields.architecture_file import architecture_file, architecture_of
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.signals import ODOMETRY_TOPIC, Outcome
from bbd_controller.experiments.base import RunContext
from bbd_controller.experiments.color_sequence.config import ColorSequenceConfig
from bbd_controller.experiments.color_sequence.figures import draw_trial
from bbd_controller.experiments.color_sequence.task import scenery
from bbd_controller.reproduce.context import FigureFiles, render_figure
from bbd_controller.runtime.setup import Setup

FIGURE = "sequence.png"
CLOCK = "clock"  # A node that a control adds, and that a trial fires at its period.
_CLOCK_U = 5.0
_DRAWN = "ordinal", "intention", "satisfaction", "target", "arrived"


class Variant(NamedTuple):
    ablation: Ablation | None = None
    period_s: float = np.inf  # Of the clock.


class Step(NamedTuple):
    """The search for one colour, as the ticks' values."""

    has_target: list[bool]
    is_on_target: list[bool]  # The selected column shows a can of the colour that is due.
    is_there: list[bool]  # Such a can is within reach.


class Trial(NamedTuple):
    outcome: Outcome
    ticks: int
    steps: list[Step]
    pictures: FigureFiles


def brain_file(setup: Setup, ablation: Ablation | None) -> BrainFile:
    spec = architecture_of(setup.brain_file)
    return architecture_file(ablation.of(spec)) if ablation else setup.brain_file


def _trial(setup: Setup, file: BrainFile, variant: Variant, seed: int, is_drawn: bool) -> Trial:
    config: Any = setup.config
    episode: Any = setup.episode(RunContext(file, seed))
    task, network = episode.task, episode.runner.brain.network
    steps, kept = (
        defaultdict[int, Step](lambda: Step([], [], [])),
        defaultdict[str, list[Any]](list),
    )
    seeking_s, fired = 0.0, 0
    for readings in episode.follow(config.ticks):
        if is_drawn:
            kept["points_m"].append(readings[ODOMETRY_TOPIC][:2])
            for name in _DRAWN:
                kept[name].append(network.rates[name].copy())
        if network.u["restarted"].item() < 0:
            continue
        if task.reached != task.sequence[: len(task.reached)]:
            break
        seeking_s += config.dt_s
        if seeking_s > (fired + 1) * variant.period_s:
            network.u[CLOCK][...], fired = _CLOCK_U, fired + 1
        if len(task.reached) < len(task.sequence):
            step, due = steps[len(task.reached)], task.sequence[len(task.reached)]
            target = network.u["target"]
            share = (target.argmax() + 0.5) / target.size
            step.has_target.append(has_target := bool(target.max() > 0))
            step.is_on_target.append(has_target and task.shows(due, share))
            step.is_there.append(task.colour_in_reach() == due)
    outcome, pictures = task.outcome(), {}
    if is_drawn:
        series = {name: np.array(values) for name, values in kept.items()}
        drawn = series, config.dt_s, scenery(config, seed), outcome
        pictures = render_figure(FIGURE, draw_trial, *drawn)
    return Trial(outcome, episode.runner.ticks, [*steps.values()], pictures)


def run_trials(
    config: ColorSequenceConfig, variant: Variant, seeds: list[int], drawn_seed: int | None = None
) -> list[Trial]:
    """A trial ends at its first wrong arrival, since it has then failed."""
    setup = Setup.of("color_sequence", config)
    file = brain_file(setup, variant.ablation)
    return [_trial(setup, file, variant, seed, seed == drawn_seed) for seed in seeds]
