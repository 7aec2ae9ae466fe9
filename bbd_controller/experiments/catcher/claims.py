"""Reruns the protocol of section 5 of Di Paolo and Iizuka (2007)."""

from functools import partial

import numpy as np

from bbd_controller.brains.batch import BrainBatch
from bbd_controller.brains.ctrnn.brain import CtrnnBrain
from bbd_controller.core.config import changed
from bbd_controller.core.errors import UserError
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.experiments.catcher import figures, oscillator, task, verdicts
from bbd_controller.experiments.catcher.config import CatcherConfig
from bbd_controller.experiments.catcher.verdicts import FOCUS, HALF_OPEN, INSTRUCTIONS, OPEN
from bbd_controller.jobs.job import Job
from bbd_controller.kernels.pairing import batches
from bbd_controller.reproduce.claim import with_figure
from bbd_controller.reproduce.context import Protocol, ReproduceContext
from bbd_controller.runtime.evolve import Evolution
from bbd_controller.runtime.fusion import fused
from bbd_controller.runtime.setup import Setup

SIZES_FIGURE, FOCUS_FIGURE = "sizes.png", "figure_2.png"
CIRCUIT_FIGURE, DROPS_FIGURE = "figure_3.png", "figure_4.png"
TRIALS, SIZE_BINS, RUNS = 10_000, 4, 10
_FEW_RUNS = 3
SHAPES = "circle", "diamond"
# The paper's text gives no length. This is that of Izquierdo's VisuallyGuidedAgent, on Beer's body.
_GENERATIONS = 1000
_CHECKPOINTS, _CURVE_TRIALS, _VALIDATE_EVERY = 10, 512, 20
_FEW_TRIALS, _DROPS_DRAWN = 1000, 10


def _with_task(config: CatcherConfig, **task_settings: object) -> CatcherConfig:
    return changed(config, {"task": task_settings}, "reproduce")


def landings(config: CatcherConfig, brain: BrainBatch, seeds: np.ndarray) -> dict[str, np.ndarray]:
    """Return the results of a brain's drops by name, each as (drops, seeds)."""
    fusion, parts = fused("catcher", config, brain), []
    for _, trials in batches(1, len(seeds)):
        (batch := fusion.start(brain, seeds[trials])).finish()
        parts.append(
            [
                (drop.size_m, 2 * drop.half_width_m, drop.is_diamond, each.caught, each.obeyed)
                for each in batch.task.landings
                for drop in [each.drop]
            ]
        )
    size_m, width_m, *flags = np.concatenate(parts, axis=-1).swapaxes(0, 1)
    named = dict(zip(("is_diamond", "caught", "obeyed"), np.greater(flags, 0), strict=True))
    return {"size_m": size_m, "width_m": width_m, **named}


def protocol(config: CatcherConfig, run: ReproduceContext) -> Protocol:
    if config.task.instruction == "oscillator":
        raise UserError("reproduce starts from an instructed brain, and adds the oscillator itself")
    file, _ = Setup.of("catcher", config).load(run.seed)  # Refuses a brain that does not fit.
    brain, seeds = CtrnnBrain.batch_of(file, config.dt_s), fresh_seeds(run.seed, TRIALS)
    few, size_m = seeds[:_FEW_TRIALS], config.task.size_m

    generations = min(config.evolution.generations, _GENERATIONS)
    logged = np.arange(generations, 0, -max(1, generations // _CHECKPOINTS))[::-1]
    runs, (shut_rad, open_rad) = run.seeds(RUNS, _FEW_RUNS), config.rays.fan_rad

    def evolutions(fan_rad: object, count: int) -> list[Job]:
        changes = {"rays.fan_rad": fan_rad, "evolution.generations": generations}
        other = changed(config, changes, "reproduce")
        return [partial(_curve, other, s, logged, seeds[:_CURVE_TRIALS]) for s in runs[:count]]

    by_fan = {
        FOCUS: evolutions([shut_rad, open_rad], RUNS),
        OPEN: evolutions(open_rad, RUNS),
        HALF_OPEN: evolutions((shut_rad + open_rad) / 2, run.size(4, 1)),
    }
    # Circles are as wide as their size, and diamonds 1.41 times as wide.
    all_widths_m = np.multiply(size_m, [1, np.sqrt(2)])
    shared_widths_m = np.sort(np.multiply(size_m, [np.sqrt(2), 1]))
    joined = CtrnnBrain.batch_of(oscillator.attach(file), config.dt_s)
    cut = CtrnnBrain.batch_of(oscillator.attach(file, is_linked=False), config.dt_s)
    done = yield by_fan | {
        "sizes": [partial(_by_size, config, brain, seeds, told) for told in INSTRUCTIONS],
        "equal widths": [
            partial(_at_equal_widths, config, brain, few, widths_m.tolist())
            for widths_m in (all_widths_m, shared_widths_m)
        ],
        "oscillator": [partial(_self_instructed, config, joined, few, s) for s in SHAPES],
        "cut": [partial(_self_instructed, config, cut, few, s) for s in SHAPES],
    }

    counts, by_width = map(np.array, zip(*done["sizes"], strict=True))
    curves = {name: np.array(done[name]) for name in by_fan}
    caught, obeyed, traces = map(np.array, zip(*done["oscillator"], strict=True))
    right, total = counts.sum(axis=1).swapaxes(0, 1)
    marks = {"published": verdicts.PUBLISHED_SUCCESS, "best width threshold": by_width.mean()}
    figures.draw_sizes(run.folder / SIZES_FIGURE, size_m, right / total, marks)
    figures.draw_circuit(run.folder / CIRCUIT_FIGURE)
    figures.draw_drops(run.folder / DROPS_FIGURE, list(traces))
    figures.draw_focus(run.folder / FOCUS_FIGURE, logged, curves)
    final = {name: each[:, -1] for name, each in curves.items()}
    any_width, shared = done["equal widths"]
    of_sizes = [
        *verdicts.judge_success(counts, size_m, by_width, final[FOCUS]),
        *verdicts.judge_shape(any_width, shared, shared_widths_m, config.drops_per_trial),
    ]
    caught_if_cut = np.array([each[0] for each in done["cut"]])
    of_drops = verdicts.judge_oscillator(
        caught, obeyed.mean(axis=0), caught_if_cut, config.drops_per_trial
    )
    return [
        *with_figure(SIZES_FIGURE, of_sizes),
        *with_figure(FOCUS_FIGURE, verdicts.judge_focus(final, generations)),
        *with_figure(CIRCUIT_FIGURE, [verdicts.judge_circuit()]),
        *with_figure(DROPS_FIGURE, [of_drops]),
    ]


def best_by_width(width_m: np.ndarray, is_diamond: np.ndarray) -> float:
    """Return the success of the best threshold on exact widths, chosen on these very objects."""
    diamonds = is_diamond.ravel()[np.argsort(width_m, axis=None)]
    gain = np.cumsum(np.where(diamonds, -1, 1))  # From taking the narrowest n for circles.
    return float((diamonds.sum() + gain.max(initial=0)) / len(diamonds))


def _by_size(
    config: CatcherConfig, brain: BrainBatch, seeds: np.ndarray, told: str
) -> tuple[np.ndarray, float]:
    """Return drops counted as (trial, [obeyed, total], bin of size), and what width allows."""
    drops = landings(_with_task(config, instruction=told), brain, seeds)
    right, counts = drops["obeyed"].ravel(), np.zeros((len(seeds), 2, SIZE_BINS), int)
    by_size = np.argsort(drops["size_m"], axis=None)
    for number, each in enumerate(np.array_split(by_size, SIZE_BINS)):
        np.add.at(counts[:, 0, number], each % len(seeds), right[each])
        np.add.at(counts[:, 1, number], each % len(seeds), 1)
    return counts, best_by_width(drops["width_m"], drops["is_diamond"])


def _at_equal_widths(
    config: CatcherConfig, brain: BrainBatch, seeds: np.ndarray, widths_m: list[float]
) -> np.ndarray:
    """Return each trial's success when a diamond is exactly as wide as a circle."""
    right = []
    for shape, ratio in zip(SHAPES, (1, np.sqrt(2)), strict=True):
        size_m = np.divide(widths_m, ratio).tolist()
        task_config = _with_task(config, instruction="random", shape=shape, size_m=size_m)
        right.append(landings(task_config, brain, seeds)["obeyed"])
    return np.asarray(np.mean(right, axis=(0, 1)))


def _self_instructed(
    config: CatcherConfig, joined: BrainBatch, seeds: np.ndarray, shape: str
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the shares caught and obeyed in each trial, and the first trial's trace."""
    middle_m = sum(config.task.size_m) / 2
    same = _with_task(config, instruction="oscillator", shape=shape, size_m=middle_m)
    drops, trace = landings(same, joined, seeds), _trace(same, joined, seeds[:1])
    return drops["caught"].mean(axis=0), drops["obeyed"].mean(axis=0), trace


def _curve(config: CatcherConfig, seed: int, logged: np.ndarray, seeds: np.ndarray) -> list[float]:
    """Return the success of an evolution's champion on fresh trials, at the logged generations."""
    evolution = Evolution(Setup.of("catcher", config))
    generations = evolution.generations(seed, validate_every=_VALIDATE_EVERY)
    champions = [each.champion[None] for each in generations if each.number in logged]
    return [landings(config, evolution.genome.brains(c), seeds)["obeyed"].mean() for c in champions]


def _trace(config: CatcherConfig, brain: BrainBatch, seed: np.ndarray) -> np.ndarray:
    """Return the time, the agent's x, the object's x and the instruction, at every tick."""
    batch = fused("catcher", config, brain).start(brain, np.repeat(seed, 2))
    state, rows = batch.state, list[list[float]]()
    for number in range(_DROPS_DRAWN):
        batch.task.release(task.draw_drop(config, batch.task.seeds, number))
        for tick in range(1, config.ticks_per_drop + 1):
            batch.run(1)
            falling_m = state["object.x_m"][0] if tick > config.pause_ticks else np.nan
            told = state["brain.rate"][oscillator.INSTRUCTION_NEURON, 0]
            rows.append([(len(rows) + 1) * config.dt_s, state["body.x_m"][0], falling_m, told])
    return np.transpose(rows)
