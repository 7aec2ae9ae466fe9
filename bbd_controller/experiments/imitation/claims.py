"""Reproduces the two-robot experiment of sections 3.2 and 3.3 of Tani and White."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from bbd_controller.brains.predictive.trained import TrainedNetwork
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.config import changed
from bbd_controller.core.errors import UserError
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.experiments.demonstration_common.training import DemonstrationTraining
from bbd_controller.experiments.imitation import chaos, figures, interaction, protocols, verdicts
from bbd_controller.experiments.imitation.chaos import LongRun
from bbd_controller.experiments.imitation.config import ImitationConfig
from bbd_controller.experiments.imitation.interaction import Interaction
from bbd_controller.experiments.imitation.protocols import Imagery
from bbd_controller.experiments.imitation.training import simulated_demonstrations
from bbd_controller.learning.training_run import complete
from bbd_controller.recording.demonstrations.samples import Demonstration
from bbd_controller.reproduce.claim import with_figure
from bbd_controller.reproduce.context import FigureFiles, Protocol, ReproduceContext, render_figure

IMAGERY_FIGURE, INTERACTION_FIGURE = "figure_7.png", "figures_8_and_9.png"
RUNS, WIDE_RUNS, TRIALS = 5, 10, 8
_QUICK_RUNS, _QUICK_TRIALS = 4, 2  # With fewer runs, p could not be under 0.05.
NARROW_VARIANCE = 1e-5
_OFF = {"tuning.iterations": 0}
_SLOW = {"tuning.regressed": "top", "tuning.window": 16}  # The paper's, at its best window.
_UNEVEN = {"task.move_s": [1.4, 2.6], "task.pause_s": [0.3, 2.5]}  # As in imitation.yaml.
_CONDITIONS: dict[str, dict[str, Any]] = {
    "narrow": _OFF,
    "wide": _OFF,
    "told": _OFF,
    "regressing": _SLOW,
    "uneven": _UNEVEN,
    "uneven_slow": _UNEVEN | _SLOW,
    "uneven_off": _UNEVEN | _OFF,
}
_TITLES = {
    "narrow": "Narrow",
    "wide": "Wide",
    "regressing": "Wide, regression of the slow units",
    "uneven": "Wide, regression at an uneven pace",
}


class Run(NamedTuple):
    imagery: list[Imagery]  # Narrow and Wide.
    forces: list[float]  # Narrow, Wide, and Narrow with a fixed variance.
    interactions: list[Interaction]  # In each of _CONDITIONS.
    longs: list[LongRun]


def _train(config: ImitationConfig, demos: list[Demonstration], seed: int) -> BrainFile:
    return complete(DemonstrationTraining(config, demos, seed), config.training, seed)


def _long_runs(config: ImitationConfig, wide: BrainFile) -> list[LongRun]:
    """Return the network's own, and one with its slow units held."""
    intact = chaos.long_run(config, model := TrainedNetwork(wide))
    with model.network.holding(model.design.regressed):
        return [intact, chaos.long_run(config, model)]


def _wide_run(config: ImitationConfig, demos: list[Demonstration], seed: int) -> list[LongRun]:
    return _long_runs(config, _train(config, demos, seed))


def _run(
    config: ImitationConfig, demos: list[Demonstration], seed: int, count: int, is_shown: bool
) -> tuple[Run, FigureFiles]:
    narrowed = changed(config, {"network.prior_variance": NARROW_VARIANCE}, "reproduce")
    narrow, wide = (_train(own, demos, seed) for own in (narrowed, config))
    trials = {}
    for name, changes in _CONDITIONS.items():
        own, file = changed(config, changes, "reproduce"), narrow if name == "narrow" else wide
        seeds = fresh_seeds(seed, count).tolist()
        trials[name] = [interaction.trial(own, file, each, name == "told") for each in seeds]
    *models, fixed = map(TrainedNetwork, (narrow, wide, narrow))
    protocols.fix_variance(fixed)
    found = Run(
        [protocols.imagery(config, model, demos) for model in models],
        [protocols.regression_force(config, model, demos) for model in (*models, fixed)],
        list(map(interaction.summarise, trials.values())),
        _long_runs(config, wide),
    )
    if not is_shown:
        return found, {}
    shown = {title: trials[name][0] for name, title in _TITLES.items()}
    pictures = render_figure(IMAGERY_FIGURE, figures.draw_imagery, models, len(demos[0].values))
    pictures |= render_figure(INTERACTION_FIGURE, figures.draw_interaction, shown, config.dt_s)
    return found, pictures


def protocol(config: ImitationConfig, run: ReproduceContext) -> Protocol:
    is_even = all(low == high for low, high in (config.task.move_s, config.task.pause_s))
    regresses = getattr(config.tuning, "iterations", 0)  # Another family has no such setting.
    if not (is_even and regresses and "RShoulderRoll" in config.taught_joints):
        raise UserError(
            "reproduce starts from the Wide network, with error regression, an even pace and "
            "RShoulderRoll: begin your config as imitation_wide does"
        )
    recorded = yield {"demonstrations": [partial(simulated_demonstrations, config, run.seed)]}
    (demos,) = recorded["demonstrations"]
    seeds, pairs = run.seeds(WIDE_RUNS, _QUICK_RUNS), run.size(RUNS, _QUICK_RUNS)
    trials = run.size(TRIALS, _QUICK_TRIALS)
    done = yield {
        "training": [partial(_run, config, demos, s, trials, s == seeds[0]) for s in seeds[:pairs]],
        "more Wide networks": [partial(_wide_run, config, demos, s) for s in seeds[pairs:]],
    }
    runs, pictures = zip(*done["training"], strict=True)
    run.keep(pictures[0])
    imagery, forces, met, longs = (np.swapaxes(each, 0, 1) for each in zip(*runs, strict=True))
    longs = np.swapaxes([*longs.swapaxes(0, 1), *done["more Wide networks"]], 0, 1)
    by_name = {name: Interaction(*own.T) for name, own in zip(_CONDITIONS, met, strict=True)}
    moves = trials * config.task.moves
    fitted = ", ".join(
        f"network.{key}={getattr(config.network, key):g}" for key in ("prior_variance", "slow_tau")
    )
    narrow, wide = (Imagery(*own.T) for own in imagery)
    imagined = verdicts.judge_imagery(narrow, wide, 2**config.task.moves)
    interacting = [
        *verdicts.judge_following(by_name, moves),
        verdicts.judge_surprise(by_name),
        verdicts.judge_force(*forces),
        verdicts.judge_pace(by_name, moves),
    ]
    return [
        *with_figure(IMAGERY_FIGURE, [*imagined, chaos.judge(longs[0], longs[1], fitted)]),
        *with_figure(INTERACTION_FIGURE, interacting),
    ]
