"""Reproduces the slides' task in random arenas."""

from collections import defaultdict
from functools import partial
from typing import Any

import numpy as np

from bbd_controller.brains.fields.architecture_file import FAMILY
from bbd_controller.core.config import changed
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.core.signals import ODOMETRY_TOPIC, Outcome
from bbd_controller.experiments.base import RunContext
from bbd_controller.experiments.color_sequence.config import ColorSequenceConfig
from bbd_controller.experiments.color_sequence.figures import draw_trial
from bbd_controller.experiments.color_sequence.task import scenery
from bbd_controller.jobs.job import in_pieces
from bbd_controller.reproduce import intervals
from bbd_controller.reproduce.claim import Claim
from bbd_controller.reproduce.context import FigureFiles, Protocol, ReproduceContext, render_figure
from bbd_controller.runtime.setup import Setup

FIGURE = "sequence.png"
_PASS_SHARE, _QUICK_ARENAS, _ARENAS_IN_A_JOB = 0.95, 10, 10


def _picture(config: ColorSequenceConfig, seed: int) -> FigureFiles:
    episode = Setup.of("color_sequence", config).episode(RunContext(seed=seed))
    brain: Any = episode.runner.brain
    kept = defaultdict[str, list[Any]](list)
    for readings in episode.follow(config.ticks):
        kept["points_m"].append(readings[ODOMETRY_TOPIC][:2])
        for name in ("ordinal", "intention", "satisfaction", "target", "arrived"):
            kept[name].append(brain.network.rates.get(name, np.zeros(1)).copy())
    series = {name: np.array(values) for name, values in kept.items()}
    outcome = episode.task.outcome()
    return render_figure(FIGURE, draw_trial, series, config.dt_s, scenery(config, seed), outcome)


def _trials(config: ColorSequenceConfig, seeds: list[int]) -> list[Outcome]:
    setup, outcomes = Setup.of("color_sequence", config), []
    for seed in seeds:
        (episode := setup.episode(RunContext(setup.brain_file, seed))).run(config.ticks)
        outcomes.append({"ticks": episode.runner.ticks, **episode.task.outcome()})
    return outcomes


def protocol(config: ColorSequenceConfig, run: ReproduceContext) -> Protocol:
    Setup.of("color_sequence", config).brain_file.require_family(FAMILY)  # The figure shows fields.
    count, random = run.size(config.task.arenas, _QUICK_ARENAS), {"task.sequence": "random"}
    moved = random | {"task.moves_target": True}
    conditions: dict[str, tuple[str, dict[str, Any]]] = {
        "as set": (f"Shown {config.task.sequence} once, it finds them in that order", {}),
        "random": ("So it does for random sequences", random),
        "moved": ("So it does when a target is moved away during the approach", moved),
    }
    configs = {name: changed(config, own, "the protocol") for name, (_, own) in conditions.items()}
    seeds = fresh_seeds(run.seed, len(conditions) * count).reshape(-1, count).tolist()
    jobs = {
        name: [partial(_trials, own, some) for some in in_pieces(each, _ARENAS_IN_A_JOB)]
        for (name, own), each in zip(configs.items(), seeds, strict=True)
    }
    done = yield {"picture": [partial(_picture, config, seeds[0][0])], **jobs}
    run.keep(done["picture"][0])
    return [
        judge(claim, configs[name], [each for some in done[name] for each in some])
        for name, (claim, _) in conditions.items()
    ]


def judge(claim: str, config: ColorSequenceConfig, trials: list[Outcome]) -> Claim:
    # A trial in which no target was moved does not test the claim, so it fails.
    moves = config.task.moves_target
    ticks, touched = np.mean([(each["ticks"], each["cans_touched"]) for each in trials], axis=0)
    right = [each["success"] and each["target_moved"] == moves for each in trials]
    measured = (
        f"{sum(right)} of {len(right)} arenas, in {ticks * config.dt_s:.0f} s "
        f"and touching {touched:.2f} cans on average"
    )
    if unmoved := sum(moves and not each["target_moved"] for each in trials):
        measured += f"; {unmoved} count as failed because no target was moved"
    holds, interval = sum(right) >= _PASS_SHARE * len(right), intervals.wilson(right, "arenas")
    return Claim.judge(claim, "shown, without a success rate", measured, holds, interval, FIGURE)
