"""Reruns the protocol of chapter 5 of the thesis, and checks its claims."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from bbd_controller.brains.batch import BrainBatch
from bbd_controller.core.brain import Probed
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.config import changed
from bbd_controller.core.seeds import fresh_seeds, training_seeds
from bbd_controller.experiments.base import RunContext
from bbd_controller.experiments.phonotaxis import figures, task
from bbd_controller.experiments.phonotaxis.config import PhonotaxisConfig
from bbd_controller.experiments.phonotaxis.perturbed import (
    coding,
    delay,
    frequency,
    pursuit,
    states,
    structure,
)
from bbd_controller.experiments.phonotaxis.perturbed.cohort import Cohort
from bbd_controller.reproduce import intervals, prevalence
from bbd_controller.reproduce.claim import Claim
from bbd_controller.reproduce.context import Protocol, ReproduceContext
from bbd_controller.reproduce.step_sizes import run_studies
from bbd_controller.runtime.evolve import Evolution, genome_of
from bbd_controller.runtime.fusion import fused
from bbd_controller.runtime.observer import pose
from bbd_controller.runtime.setup import Setup

FITNESS_FIGURE, PATH_FIGURE, DYNAMICS_FIGURE = "fitness.png", "figure_5_2.png", "figure_5_3.png"
_STUDIES = {
    "states": states.study,
    "frequency": frequency.study,
    "delay": delay.study,
    "pursuit": pursuit.study,
    "coding": coding.study,
    "structure": structure.study,
}

PUBLISHED_F_D, PUBLISHED_F_P = PUBLISHED = (0.96, 0.72)
PUBLISHED_GENERATION = 8
PUBLISHED_ARRIVAL_S = 70
RUNS, _QUICK_RUNS, _QUICK_AGENTS = 10, 4, 12
FRESH_GOALS = 1000
TRIALS_PER_AGENT = 16  # Under each perturbation.
_FIGURE_S = 200  # The time span of figure 5.3.


class _Evolved(NamedTuple):
    champion: np.ndarray
    curve: np.ndarray  # (generation, [F_D, F_P]) of the champion so far, on fresh goals.
    arrival_s: np.ndarray  # Of the final champion, at each goal.


def _evolved(config: PhonotaxisConfig, seed: int, goals: np.ndarray) -> _Evolved:
    evolution = Evolution(Setup.of("phonotaxis", config))
    genes = np.array([generation.champion for generation in evolution.generations(seed)])
    distinct, which = np.unique(genes, axis=0, return_inverse=True)
    brains = evolution.genome.brains(distinct)
    scores = fused("phonotaxis", config, brains).score(brains, goals)
    history = scores.map(lambda by_brain: by_brain[which.ravel()])
    curve = np.column_stack([history.means()[name] for name in ("f_d", "f_p")])
    return _Evolved(genes[-1], curve, history.metrics["arrival_s"][-1])


def _champion(config: PhonotaxisConfig, seed: int) -> np.ndarray:
    *_, last = Evolution(Setup.of("phonotaxis", config)).generations(seed)
    return last.champion


def protocol(config: PhonotaxisConfig, run: ReproduceContext) -> Protocol:
    goals, count = fresh_seeds(run.seed, FRESH_GOALS), run.size(RUNS, _QUICK_RUNS)
    agents = run.size(config.perturbation.agents, _QUICK_AGENTS)
    more = (training_seeds(run.seed, f"agent {n}", 1).item() >> 1 for n in range(count, agents))
    done = yield {
        "evolution": [partial(_evolved, config, run.seed * RUNS + n, goals) for n in range(count)],
        "further agent": [partial(_champion, config, seed) for seed in more],
    }
    champions, curves, arrivals_s = map(np.array, zip(*done["evolution"], strict=True))
    typical = int(np.argsort(curves[:, -1].sum(axis=1))[count // 2])  # The median run.
    genome = genome_of(Setup.of("phonotaxis", config))
    brain = genome.brains(champions).file(typical)
    series, scenery = _trace(config, brain, int(goals[0])), task.scenery(config, int(goals[0]))
    figures.draw_fitness(run.folder / FITNESS_FIGURE, list(curves), PUBLISHED)
    figures.draw_trajectory(run.folder / PATH_FIGURE, series, scenery)
    natural_radps, arrival_s = brain.arrays["frequency_radps"], arrivals_s[typical, 0]
    figures.draw_dynamics(run.folder / DYNAMICS_FIGURE, series, natural_radps, arrival_s)

    # Each study runs at the agents' own step, and at half of it.
    genes = np.array([*champions, *done["further agent"]][:agents])
    brains, seeds = genome.brains(genes), goals[:TRIALS_PER_AGENT]
    finer = changed(config, {"rate_hz": min(2 * config.rate_hz, 200)}, "the protocol")
    studies = {
        name: {c.dt_s: partial(_study, study, c, brains, seeds) for c in (config, finer)}
        for name, study in _STUDIES.items()
    }
    return [*judge(curves, np.median(arrivals_s, axis=1)), *(yield from run_studies(studies, run))]


def _study(
    study: Callable[[Cohort], Any], config: PhonotaxisConfig, brains: BrainBatch, seeds: np.ndarray
) -> Any:
    return study(Cohort(config, brains, seeds))  # Made in the job, which frees its large traces.


def judge(curves: np.ndarray, arrivals_s: np.ndarray) -> Iterator[Claim]:
    """Judge (run, generation, [F_D, F_P]) and each run's median arrival time."""
    generations = curves.shape[1]
    for generation in sorted({generations, min(PUBLISHED_GENERATION, generations)}, reverse=True):
        reached = curves[:, generation - 1]
        passes = (reached >= PUBLISHED).all(axis=1)
        f_d, f_p = np.median(reached, axis=0)
        yield Claim.judge(
            f"F_D and F_P reach the published values by generation {generation}",
            f"F_D {PUBLISHED_F_D}, F_P {PUBLISHED_F_P} at generation {PUBLISHED_GENERATION}, "
            "in one evolution",
            f"{prevalence.count(passes)} evolutions; median F_D {f_d:.3f}, F_P {f_p:.3f}",
            prevalence.recurs(passes),
            intervals.wilson(passes, "evolutions"),
            FITNESS_FIGURE,
            source="paper" if generation <= PUBLISHED_GENERATION else "ours",
        )
    arrival_s, soonest_s, latest_s = np.median(arrivals_s), arrivals_s.min(), arrivals_s.max()
    yield Claim.judge(
        "The agent arrives within a third of the published time either way",
        f"about {PUBLISHED_ARRIVAL_S} s",
        f"median {arrival_s:.0f} s; evolutions from {soonest_s:.0f} to {latest_s:.0f} s",
        bool(abs(arrival_s / PUBLISHED_ARRIVAL_S - 1) <= 1 / 3),
        intervals.bootstrap(np.median, arrivals_s, "evolutions", ".0f"),
        PATH_FIGURE,
        fitted="the motor gain and the distances",
    )


def _trace(config: PhonotaxisConfig, brain: BrainFile, seed: int) -> dict[str, np.ndarray]:
    """Return the pose and the brain's probes at every tick of one trial."""
    episode = Setup.of("phonotaxis", config).episode(RunContext(brain, seed))
    assert isinstance(episode.runner.brain, Probed)
    ticks = min(config.ticks, round(_FIGURE_S * config.rate_hz))
    rows = [
        {"time_s": tick * config.dt_s, **pose(readings), **episode.runner.brain.probes()}
        for tick, readings in enumerate(episode.follow(ticks))
    ]
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}
