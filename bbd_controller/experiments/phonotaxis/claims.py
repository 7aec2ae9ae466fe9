"""The protocol of chapter 5 of the thesis, rerun, and its claims judged."""

from collections import defaultdict
from importlib import import_module
from pathlib import Path

import numpy as np

from bbd_controller.core.brain import Probed
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.config import changed
from bbd_controller.core.seeds import fresh_seeds, training_seeds
from bbd_controller.core.signals import ODOMETRY_TOPIC, Scenery
from bbd_controller.experiments.base import Claim, OnProgress
from bbd_controller.experiments.in_process import answer
from bbd_controller.experiments.phonotaxis import batch, genome, task
from bbd_controller.experiments.phonotaxis.config import PhonotaxisConfig
from bbd_controller.experiments.phonotaxis.live import PhonotaxisWorld, make_runner
from bbd_controller.experiments.phonotaxis.scores import Scores
from bbd_controller.experiments.two_steps import at_every_step
from bbd_controller.learning.evolution import evolve
from bbd_controller.safety.gate import Gate

FITNESS_FIGURE, PATH_FIGURE, DYNAMICS_FIGURE = "fitness.png", "figure_5_2.png", "figure_5_3.png"
STUDIES = ("states", "frequency", "delay", "pursuit", "coding", "structure")  # In `perturbed`.
FILES = (FITNESS_FIGURE, PATH_FIGURE, DYNAMICS_FIGURE, *(f"{name}.png" for name in STUDIES))
PUBLISHED_F_D, PUBLISHED_F_P = PUBLISHED = (0.96, 0.72)
PUBLISHED_GENERATION = 8
PUBLISHED_ARRIVAL_S = 70
RUNS, RUNS_NEEDED = 10, 7
FRESH_GOALS = 1000
TRIALS_EACH = 16  # Of an agent under perturbation.
_FIGURE_S = 200  # As long as figure 5.3 shows.


def reproduce(
    config: PhonotaxisConfig, folder: Path, seed: int, workers: int, on_progress: OnProgress
) -> list[Claim]:
    from bbd_controller.experiments.phonotaxis import figures  # matplotlib loads slowly.

    goals = fresh_seeds(seed, FRESH_GOALS)
    curves, champions, results = [], [], []
    total = max(RUNS, config.perturbation.agents)
    for run in range(RUNS):
        on_progress(run / total / 2, f"evolution {run + 1} of {total}")
        generations = evolve(batch.problem(config, workers), config.evolution, seed * RUNS + run)
        genes = np.array([generation.champion for generation in generations])
        distinct, which = np.unique(genes, axis=0, return_inverse=True)
        scored = batch.score_brains(config, genome.decode(distinct, config.network), goals, workers)
        history = Scores(*(column.reshape(len(distinct), -1)[which.ravel()] for column in scored))
        curves.append(np.column_stack([history.f_d.mean(axis=1), history.f_p.mean(axis=1)]))
        champions.append(genes[-1])
        results.append(Scores(*(column[-1] for column in history)))

    for run in range(RUNS, total):
        on_progress(run / total / 2, f"evolution {run + 1} of {total}")
        own_seed = int(training_seeds(seed, f"agent {run}", 1)[0] >> np.uint64(1))
        *_, last = evolve(batch.problem(config, workers), config.evolution, own_seed)
        champions.append(last.champion)

    typical = int(np.argsort([curve[-1].sum() for curve in curves])[RUNS // 2])  # Not the best.
    brain = batch.express(config, champions[typical], {})
    series, scenery = _trace(config, brain, int(goals[0]))
    figures.draw_fitness(folder / FITNESS_FIGURE, curves, PUBLISHED)
    figures.draw_trajectory(folder / PATH_FIGURE, series, scenery)
    natural_radps, arrival_s = brain.arrays["frequency_radps"], results[typical].arrival_s[0]
    figures.draw_dynamics(folder / DYNAMICS_FIGURE, series, natural_radps, arrival_s)
    claims = judge(np.array(curves), np.array([np.median(result.arrival_s) for result in results]))
    agents = genome.decode(np.array(champions[: config.perturbation.agents]), config.network)
    return claims + perturb(config, agents, goals[:TRIALS_EACH], folder, workers, on_progress)


def perturb(
    config: PhonotaxisConfig,
    agents: dict[str, np.ndarray],
    seeds: np.ndarray,
    folder: Path,
    workers: int,
    on_progress: OnProgress,
) -> list[Claim]:
    """Run each study at the agents' own step, and at half of it."""
    from bbd_controller.core.drawing import save
    from bbd_controller.experiments.phonotaxis.perturbed.cohort import Cohort

    finer = changed(config, {"rate_hz": min(2 * config.rate_hz, 200)}, "the protocol")
    cohorts = {each.dt_s: Cohort(each, agents, seeds, workers) for each in (config, finer)}
    claims = []
    for number, name in enumerate(STUDIES):
        on_progress(0.5 + number / len(STUDIES) / 2, name)
        study = import_module(f"{__package__}.perturbed.{name}").study
        results = {dt_s: study(cohort) for dt_s, cohort in cohorts.items()}
        claims += at_every_step({dt_s: found for dt_s, (found, _) in results.items()})
        save(results[config.dt_s][1], folder / f"{name}.png")
    return claims


def judge(curves: np.ndarray, arrivals_s: np.ndarray) -> list[Claim]:
    """Judge (run, generation, [F_D, F_P]) and each run's median arrival time."""
    generations, claims = curves.shape[1], []
    for generation in sorted({generations, min(PUBLISHED_GENERATION, generations)}, reverse=True):
        reached = curves[:, generation - 1]
        passed = int((reached >= PUBLISHED).all(axis=1).sum())
        f_d, f_p = np.median(reached, axis=0)
        claims.append(
            Claim.judge(
                f"F_D and F_P reach the published values by generation {generation}, "
                f"in at least {RUNS_NEEDED} of {RUNS} evolutions",
                f"F_D {PUBLISHED_F_D}, F_P {PUBLISHED_F_P} at generation {PUBLISHED_GENERATION}, "
                "in one evolution",
                f"{passed} of {len(curves)}; median F_D {f_d:.3f}, F_P {f_p:.3f}",
                passed >= RUNS_NEEDED,
            )
        )
    arrival_s = np.median(arrivals_s)
    claims.append(
        Claim.judge(
            "The agent arrives within a third of the published time either way "
            "(the motor gain and the distances were chosen to fit it)",
            f"about {PUBLISHED_ARRIVAL_S} s",
            f"median {arrival_s:.0f} s; evolutions from {arrivals_s.min():.0f} to "
            f"{arrivals_s.max():.0f} s",
            bool(abs(arrival_s / PUBLISHED_ARRIVAL_S - 1) <= 1 / 3),
        )
    )
    return claims


def _trace(
    config: PhonotaxisConfig, brain: BrainFile, seed: int
) -> tuple[dict[str, np.ndarray], Scenery]:
    """Return the pose and the brain's probes at every tick of one trial."""
    world, runner = PhonotaxisWorld(config, seed), make_runner(config, brain, seed)
    gate = Gate(config, config.period_ns, armed=True)
    assert isinstance(runner.brain, Probed)
    series = defaultdict(list)
    for tick in range(min(config.ticks, round(_FIGURE_S * config.rate_hz))):
        readings = world.sense()
        request, command = answer(runner, gate, readings, tick * config.period_ns)
        world.advance(command, request.halted)
        pose = readings[ODOMETRY_TOPIC]
        now = {"time_s": tick * config.dt_s, "x_m": pose.x_m, "y_m": pose.y_m}
        for name, value in {**now, **runner.brain.probes()}.items():
            series[name].append(value)
    return {name: np.array(values) for name, values in series.items()}, task.scenery(config, seed)
