"""Reruns the protocol of section 6 of Di Paolo and Iizuka (2007).

The paper shows one agent. Each test is made on the shipped one, and on those of new evolutions.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from bbd_controller.brains.batch import BrainBatch
from bbd_controller.brains.ctrnn.brain import CtrnnBrain
from bbd_controller.core.config import changed
from bbd_controller.core.errors import UserError
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.experiments.preference import figures, protocols, verdicts
from bbd_controller.experiments.preference.config import PreferenceConfig
from bbd_controller.experiments.preference.protocols import Agent, BrainTester, ChoiceStats
from bbd_controller.jobs.job import Job, in_pieces
from bbd_controller.reproduce.claim import with_figure
from bbd_controller.reproduce.context import FigureFiles, Protocol, ReproduceContext, render_figure
from bbd_controller.runtime.configure import configure
from bbd_controller.runtime.evolve import Evolution
from bbd_controller.runtime.setup import Setup

SERIES_FIGURE, MAPS_FIGURE = "figure_6.png", "figure_7.png"
TESTS_FIGURE, EVOLUTIONS_FIGURE = "tests.png", "evolutions.png"
_SEQUENCES, _EVOLVED_SEQUENCES = 128, 32
MAPPED = 5  # Sequences of the shipped agent. An evolved one has one.
RUNS, CAMERA_TRIALS, _TRIALS_PER_JOB = 26, 30, 10
_VALIDATE_EVERY = 20


def champion(config: PreferenceConfig, seed: int) -> BrainBatch:
    return Evolution(Setup.of("preference", config)).champion(seed, _VALIDATE_EVERY)


def _evolved(config: PreferenceConfig, seed: int, seeds: np.ndarray) -> Agent:
    return protocols.examine(config, champion(config, seed), seeds, mapped=1)


def _evolved_choices(config: PreferenceConfig, seed: int, seeds: np.ndarray) -> ChoiceStats:
    return BrainTester(config, champion(config, seed), seeds).choice_stats()


def _evolved_swaps(config: PreferenceConfig, seed: int, seeds: np.ndarray) -> np.ndarray:
    return BrainTester(config, champion(config, seed), seeds).swaps()


def _first_sequence(config: PreferenceConfig, brain: BrainBatch, seeds: np.ndarray) -> FigureFiles:
    tester = BrainTester(config, brain, seeds)
    fixed = BrainTester(config, protocols.without_plasticity(brain), seeds)
    series = {"As evolved": tester.series(), "Plasticity off from birth": fixed.series()}
    maps, marks = tester.maps(), (1 - verdicts.OPEN, verdicts.COMMITTED)
    return render_figure(SERIES_FIGURE, figures.draw_series, series) | render_figure(
        MAPS_FIGURE, figures.draw_maps, maps, protocols.light_shares(maps).max(axis=0), marks
    )


def _through_camera(seeds: list[int]) -> list[list[bool]]:
    setup = configure("preference", "preference_turtlebot3", robot="sim:turtlebot3")
    choices = (
        protocols.episode_choices(setup.config, setup.brain_file, seed, verdicts.CAMERA_PAIRS)
        for seed in seeds
    )
    return [[choice is not None for choice in trial] for trial in choices]


def protocol(config: PreferenceConfig, run: ReproduceContext) -> Protocol:
    file, _ = Setup.of("preference", config).load(run.seed)  # Refuses a brain that does not fit.
    if "learning_rate_hz" not in file.arrays:
        raise UserError(f"{config.brain} has no plasticity, which this protocol tests")
    brain = CtrnnBrain.batch_of(file, config.dt_s)
    seeds = fresh_seeds(run.seed, run.size(_SEQUENCES, _EVOLVED_SEQUENCES))
    few, runs = seeds[:_EVOLVED_SEQUENCES], run.seeds(RUNS, 6)
    camera_seeds = fresh_seeds(run.seed, run.size(CAMERA_TRIALS, _TRIALS_PER_JOB)).tolist()

    def controls(test: Callable[..., Any], change: dict[str, float], count: int) -> list[Job]:
        other = changed(config, change, "reproduce")
        return [partial(test, other, seed, few) for seed in runs[: run.size(count, 3)]]

    no_bands = {"training.homeostasis": 0.0}
    done = yield {
        # Each agent is mapped on a different sequence.
        "evolution": [partial(_evolved, config, s, np.roll(few, -n)) for n, s in enumerate(runs)],
        "no plasticity": controls(_evolved_choices, {"network.learning_rate_hz": 0}, 8),
        "no homeostasis": controls(_evolved_choices, no_bands, 4),
        "phototaxis": controls(_evolved_swaps, no_bands | {"training.loyalty": 0}, 8),
        "shipped": [partial(protocols.examine, config, brain, seeds, run.size(MAPPED, 3))],
        "figures": [partial(_first_sequence, config, brain, seeds[:1])],
        "camera": [partial(_through_camera, s) for s in in_pieces(camera_seeds, _TRIALS_PER_JOB)],
    }

    (shipped,), evolved, never_plastic = done["shipped"], done["evolution"], done["no plasticity"]
    run.keep(*done["figures"])
    figures.draw_tests(run.folder / TESTS_FIGURE, shipped)
    figures.draw_evolutions(run.folder / EVOLUTIONS_FIGURE, evolved, never_plastic)
    agents = verdicts.Agents(shipped, evolved)
    of_series = [
        verdicts.judge_arrivals(agents),
        verdicts.judge_preferences(agents, never_plastic),
        verdicts.judge_bands(agents, done["no homeostasis"]),
    ]
    of_tests = [
        verdicts.judge_swaps(agents, done["phototaxis"]),
        verdicts.judge_freezing(agents),
        verdicts.judge_recovery(agents),
    ]
    return [
        *with_figure(SERIES_FIGURE, of_series),
        *with_figure(EVOLUTIONS_FIGURE, [verdicts.judge_evolutions(evolved, never_plastic)]),
        *with_figure(MAPS_FIGURE, [verdicts.judge_maps(agents)]),
        *with_figure(TESTS_FIGURE, of_tests),
        verdicts.judge_camera(np.concatenate(done["camera"])),
    ]
