"""Reruns the protocol of section 5 of Di Paolo and Iizuka (2007), and checks its claims."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from bbd_controller.brains.batch import BrainBatch
from bbd_controller.brains.ctrnn.brain import CtrnnBrain
from bbd_controller.core.config import changed
from bbd_controller.core.errors import UserError
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.experiments.catcher import figures, oscillator, task
from bbd_controller.experiments.catcher.config import CatcherConfig
from bbd_controller.kernels.pairing import batches
from bbd_controller.reproduce import intervals
from bbd_controller.reproduce.claim import Claim, with_figure
from bbd_controller.reproduce.context import Protocol, ReproduceContext
from bbd_controller.runtime.evolve import Evolution
from bbd_controller.runtime.fusion import fused
from bbd_controller.runtime.setup import Setup

SIZES_FIGURE, FOCUS_FIGURE = "sizes.png", "figure_2.png"
CIRCUIT_FIGURE, DROPS_FIGURE = "figure_3.png", "figure_4.png"
PUBLISHED_SUCCESS = 0.85
TRIALS, SIZE_BINS, RUNS = 10_000, 4, 10
_QUICK_RUNS = 4  # The fewest with which p can be under 0.05.
INSTRUCTIONS, SHAPES = ("circles", "diamonds"), ("circle", "diamond")
_SHORT_GENERATIONS = 300  # Twenty whole evolutions would take too long.
_CHECKPOINTS, _CURVE_TRIALS = 10, 512
_FEW_TRIALS, _DROPS_DRAWN = 1000, 10
_SHUFFLES = 20_000
_MIN_SHARE = 0.1  # Of catches, and of avoidances, with the oscillator.


def _with_task(config: CatcherConfig, **task_settings: object) -> CatcherConfig:
    return changed(config, {"task": task_settings}, "reproduce")


def landings(config: CatcherConfig, brain: BrainBatch, seeds: np.ndarray) -> dict[str, np.ndarray]:
    """Return `size_m`, `caught` and `obeyed` of a brain's drops, each as (drops, seeds)."""
    fusion, parts = fused("catcher", config, brain), []
    for _, trials in batches(1, len(seeds)):
        (batch := fusion.start(brain, seeds[trials])).finish()
        parts.append([(each.drop.size_m, each.caught, each.obeyed) for each in batch.task.landings])
    size_m, caught, obeyed = np.concatenate(parts, axis=-1).swapaxes(0, 1)
    return {"size_m": size_m, "caught": caught > 0, "obeyed": obeyed > 0}


def protocol(config: CatcherConfig, run: ReproduceContext) -> Protocol:
    if config.task.instruction == "oscillator":
        raise UserError("reproduce starts from an instructed brain, and adds the oscillator itself")
    file, _ = Setup.of("catcher", config).load(run.seed)  # Refuses a brain that does not fit.
    brain, seeds = CtrnnBrain.batch_of(file, config.dt_s), fresh_seeds(run.seed, TRIALS)
    few = seeds[:_FEW_TRIALS]

    # The open fan is a control: focus may help only because a wider fan is better.
    fans_rad = {"half open": sum(config.rays.fan_rad) / 2, "open": config.rays.fan_rad[1]}
    conditions = {"focus control": config} | {
        f"fixed {name}": changed(config, {"rays.fan_rad": fan_rad}, "reproduce")
        for name, fan_rad in fans_rad.items()
    }
    generations = min(config.evolution.generations, _SHORT_GENERATIONS)
    logged = np.unique(np.linspace(1, generations, _CHECKPOINTS).round().astype(int))
    runs = run.seeds(RUNS, _QUICK_RUNS)
    evolutions = {
        name: [partial(_curve, each, seed, logged, seeds[:_CURVE_TRIALS]) for seed in runs]
        for name, each in conditions.items()
    }
    done = yield evolutions | {
        "sizes": [partial(_by_size, config, brain, seeds, told) for told in INSTRUCTIONS],
        "equal widths": [partial(_at_equal_widths, config, brain, few)],
        "oscillator": [partial(_self_instructed, config, brain, few, s) for s in SHAPES],
    }

    counts, by_focus = np.array(done["sizes"]), {name: np.array(done[name]) for name in conditions}
    caught, obeyed, traces = map(np.array, zip(*done["oscillator"], strict=True))
    right, total = counts.sum(axis=1).swapaxes(0, 1)
    success = np.column_stack([right.sum(axis=1) / total.sum(axis=1), right / total])
    figures.draw_sizes(run.folder / SIZES_FIGURE, config.task.size_m, success, PUBLISHED_SUCCESS)
    figures.draw_circuit(run.folder / CIRCUIT_FIGURE)
    figures.draw_drops(run.folder / DROPS_FIGURE, list(traces))
    figures.draw_focus(run.folder / FOCUS_FIGURE, logged, by_focus)
    final = np.array([curves[:, -1] for curves in by_focus.values()])
    return [
        *with_figure(
            SIZES_FIGURE, judge_success(counts, config.task.size_m, *done["equal widths"])
        ),
        *(judge_focus(final[[0, row]], generations, name) for row, name in enumerate(fans_rad, 1)),
        judge_oscillator(caught, obeyed.mean(axis=0), config.drops_per_trial),
    ]


def _by_size(config: CatcherConfig, brain: BrainBatch, seeds: np.ndarray, told: str) -> np.ndarray:
    """Count drops as (trial, [obeyed, total], bin of size)."""
    drops = landings(_with_task(config, instruction=told), brain, seeds)
    right, counts = drops["obeyed"].ravel(), np.zeros((len(seeds), 2, SIZE_BINS), int)
    by_size = np.argsort(drops["size_m"], axis=None)
    for number, each in enumerate(np.array_split(by_size, SIZE_BINS)):
        np.add.at(counts[:, 0, number], each % len(seeds), right[each])
        np.add.at(counts[:, 1, number], each % len(seeds), 1)
    return counts


def _at_equal_widths(config: CatcherConfig, brain: BrainBatch, seeds: np.ndarray) -> np.ndarray:
    """Return each trial's success when a diamond is exactly as wide as a circle."""
    widths_m = np.array(config.task.size_m) * [1, np.sqrt(2)]  # The range of widths in evolution.
    right = []
    for shape, size_m in zip(SHAPES, (widths_m, widths_m / np.sqrt(2)), strict=True):
        task_config = _with_task(config, instruction="random", shape=shape, size_m=size_m.tolist())
        right.append(landings(task_config, brain, seeds)["obeyed"])
    return np.asarray(np.mean(right, axis=(0, 1)))


def _self_instructed(
    config: CatcherConfig, brain: BrainBatch, seeds: np.ndarray, shape: str
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the shares caught and obeyed in each trial, and the first trial's trace."""
    joined = CtrnnBrain.batch_of(oscillator.attach(brain.file()), config.dt_s)
    middle_m = sum(config.task.size_m) / 2
    same = _with_task(config, instruction="oscillator", shape=shape, size_m=middle_m)
    drops, trace = landings(same, joined, seeds), _trace(same, joined, seeds[:1])
    return drops["caught"].mean(axis=0), drops["obeyed"].mean(axis=0), trace


def _curve(config: CatcherConfig, seed: int, logged: np.ndarray, seeds: np.ndarray) -> list[float]:
    """Return the success of an evolution's champion on fresh trials, at the logged generations."""
    shorter = changed(config, {"evolution.generations": int(logged[-1])}, "reproduce")
    evolution = Evolution(Setup.of("catcher", shorter))
    champions = [g.champion[None] for g in evolution.generations(seed) if g.number in logged]
    return [landings(config, evolution.genome.brains(c), seeds)["obeyed"].mean() for c in champions]


def _trace(config: CatcherConfig, brain: BrainBatch, seed: np.ndarray) -> np.ndarray:
    """Return the time, the agent's x, the object's x and the instruction, at every tick."""
    batch = fused("catcher", config, brain).start(brain, np.repeat(seed, 2), 0)
    state, rows = batch.state, list[list[float]]()
    for number in range(_DROPS_DRAWN):
        batch.task.release(task.draw_drop(config, batch.task.seeds, number))
        for tick in range(1, config.ticks_per_drop + 1):
            batch.run(1)
            falling_m = state["object.x_m"][0] if tick > config.pause_ticks else np.nan
            told = state["brain.rate"][oscillator.INSTRUCTION_NEURON, 0]
            rows.append([(len(rows) + 1) * config.dt_s, state["body.x_m"][0], falling_m, told])
    return np.transpose(rows)


def _worst_success_by_size(trials: np.ndarray) -> dict[str, float]:
    right, total = trials.sum(axis=0).swapaxes(0, 1)
    return {f"({quarter})": share for quarter, share in enumerate((right / total).min(axis=0), 1)}


def judge_success(
    counts: np.ndarray, size_m: tuple[float, float], matched: np.ndarray
) -> Iterator[Claim]:
    """Judge (instruction, trial, [obeyed, total], bin), and the successes at equal widths."""
    right, total = np.moveaxis(counts.sum(axis=-1), -1, 0)
    by_size = _worst_success_by_size(trials := counts.swapaxes(0, 1)).values()
    for told, success in zip(INSTRUCTIONS, right / total, strict=True):
        yield Claim.judge(
            f"Told to catch {told}, it catches those and avoids the others in over "
            f"{PUBLISHED_SUCCESS:.0%} of drops, of sizes {size_m[0]:g} to {size_m[1]:g} m",
            "over 85%, for a relatively large range of sizes",
            f"{success.mean():.1%}, in {len(success):,} trials",
            success.mean() > PUBLISHED_SUCCESS,
            intervals.shares(success, total[0, 0], "trials"),
        )
    yield Claim.judge(
        "That holds within each quarter of those sizes, under the worse instruction",
        "no figure is given by size",
        ", ".join(f"{share:.1%}" for share in by_size),
        min(by_size) > PUBLISHED_SUCCESS,
        intervals.bootstrap(_worst_success_by_size, trials, "trials", ".1%"),
    )
    yield Claim.judge(
        "It goes by shape: it does as well when diamonds are no wider than circles",
        "with varied sizes, agents discriminate by shape; no figure is given",
        f"{matched.mean():.1%}, where chance is 50%",
        matched.mean() > PUBLISHED_SUCCESS,
        intervals.shares(matched, len(SHAPES) * total[0, 0], "trials"),
    )


def judge_focus(final: np.ndarray, generations: int, fan: str) -> Claim:
    """Judge ([with focus control, without], run) successes."""
    shuffled = np.random.default_rng(0).permuted(np.tile(final.ravel(), (_SHUFFLES, 1)), axis=1)
    as_good = np.count_nonzero(shuffled[:, : final.shape[1]].sum(axis=1) >= final[0].sum())
    p_value = (1 + as_good) / (1 + _SHUFFLES)
    measured = (f"{runs.mean():.1%} ({runs.min():.1%} to {runs.max():.1%})" for runs in final)
    return Claim.judge(
        f"Focus control does better than a fan that stays {fan}, in {final.shape[1]} evolutions of "
        f"{generations} generations each way (one-sided permutation test, p < 0.05)",
        "higher mean fitness over 10 runs",
        "{} with it, {} without".format(*measured) + f"; p = {p_value:.2g}",
        bool(p_value < 0.05),
        intervals.welch({"gain": (final[0], final[1])}, "evolutions", "+.1%"),
        FOCUS_FIGURE,
    )


def judge_oscillator(by_shape: np.ndarray, by_trial: np.ndarray, drops: int) -> Claim:
    """Judge the shares caught as (shape, trial), and the shares obeyed in each trial."""
    caught, obeyed = by_shape.mean(axis=1), by_trial.mean()
    named = {**dict(zip(INSTRUCTIONS, by_shape, strict=True)), "as it said": by_trial}
    return Claim.judge(
        "With the oscillator, the same object is sometimes caught and sometimes avoided (each at "
        f"least {_MIN_SHARE:.0%}), as the oscillator says in over {PUBLISHED_SUCCESS:.0%} of drops",
        "sometimes approached and sometimes avoided",
        f"caught {caught[0]:.1%} of circles and {caught[1]:.1%} of diamonds; "
        f"{obeyed:.1%} as it said",
        bool(np.minimum(caught, 1 - caught).min() >= _MIN_SHARE and obeyed > PUBLISHED_SUCCESS),
        intervals.shares(named, drops, "trials"),
        DROPS_FIGURE,
    )
