"""Reproduces the slides' task in random arenas."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np

from bbd_controller.brains.fields.ablation import Ablation
from bbd_controller.core.config import changed
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.experiments.color_sequence.config import ColorSequenceConfig
from bbd_controller.experiments.color_sequence.trials import (
    CLOCK,
    FIGURE,
    Step,
    Trial,
    Variant,
    brain_file,
    run_trials,
)
from bbd_controller.jobs.job import Job, in_pieces
from bbd_controller.reproduce.claim import Claim, Control, Source
from bbd_controller.reproduce.context import Protocol, ReproduceContext
from bbd_controller.reproduce.shares import falls_short, judge_share, passes
from bbd_controller.runtime.setup import Setup

_QUICK_ARENAS, _ARENAS_IN_A_JOB = 4, 5
_MOVES_ON_WITHIN_S, _LOST_AFTER_S = 3.0, 1.0
_RELEASE_S = 0.3  # For which the can just reached may still be selected.
_NO_MEMORY = Ablation("No self-excitation in the memory nodes", {"memory": {"own": 0}})
_NO_RIDGE = Ablation(
    "A uniform boost in place of the intention's ridge",
    cut=[("expected", "search")],
    couplings=[{"from": "intends", "to": "search", "gain": 5, "while": "restarted"}],
)
_NO_ATTRACTOR = Ablation("No attractor of the heading at the target", cut=[("attraction", "turn")])
_CLOCKED = Ablation(
    "A clock in place of the condition of satisfaction",
    cut=[("reached", "move_on")],
    added={"fields": {CLOCK: {"tau_ms": 500}}},
    couplings=[{"from": CLOCK, "to": "move_on", "gain": 10}],
)
_judge = partial(judge_share, figure=FIGURE, fitted="the gains in color_sequence.yaml")


def _jobs(config: ColorSequenceConfig, variant: Variant, seeds: list[int], *more: int) -> list[Job]:
    pieces = in_pieces(seeds, _ARENAS_IN_A_JOB)
    return [partial(run_trials, config, variant, some, *more) for some in pieces]


def _joined(done: dict[str, Any]) -> dict[str, list[Trial]]:
    return {name: [each for some in pieces for each in some] for name, pieces in done.items()}


def protocol(config: ColorSequenceConfig, run: ReproduceContext) -> Protocol:
    setup = Setup.of("color_sequence", config)
    for ablation in (_NO_MEMORY, _NO_RIDGE, _NO_ATTRACTOR, _CLOCKED):
        brain_file(setup, ablation)  # So that a brain without their parts is refused at once.
    random = changed(config, {"task.sequence": "random"}, "the protocol")
    moved = changed(random, {"task.moves_target": True}, "the protocol")
    count, few = run.size(config.task.arenas, _QUICK_ARENAS), run.size(5, 1)
    seeds, random_seeds, moved_seeds = fresh_seeds(run.seed, 3 * count).reshape(3, -1).tolist()
    random_seeds, moved_seeds = (each[: (count + 1) // 2] for each in (random_seeds, moved_seeds))
    done = yield {
        "as set": _jobs(config, Variant(), seeds, seeds[0]),
        "random": _jobs(random, Variant(), random_seeds),
        "moved": _jobs(moved, Variant(), moved_seeds),
        "no memory": _jobs(config, Variant(_NO_MEMORY), seeds[:few]),
        "random, no memory": _jobs(random, Variant(_NO_MEMORY), random_seeds[:few]),
        "no ridge": _jobs(config, Variant(_NO_RIDGE), seeds[:few]),
        "no attractor": _jobs(config, Variant(_NO_ATTRACTOR), seeds[:few]),
    }
    found = _joined(done)
    run.keep(found["as set"][0].pictures)
    clocked = Variant(_CLOCKED, period_s=_best_period_s(config, found["as set"]))
    done = yield {
        "clock": _jobs(config, clocked, seeds[:few]),
        "moved, clock": _jobs(moved, clocked, moved_seeds[:few]),
    }
    found |= _joined(done)
    clock = f"{_CLOCKED.text}, at the best period ({clocked.period_s:.1f} s)"
    shown = f"Shown {config.task.sequence} once, it finds them in that order"
    rows: list[tuple[str, ColorSequenceConfig, str, str, str, Source]] = [
        (shown, config, "as set", "no memory", _NO_MEMORY.text, "paper"),
        (
            "So it does for random sequences",
            random,
            "random",
            "random, no memory",
            _NO_MEMORY.text,
            "ours",
        ),
        (
            "So it does when a target is moved away during the approach",
            moved,
            "moved",
            "moved, clock",
            clock,
            "ours",
        ),
    ]
    first, *ours = (
        _whole(claim, own, found[name], falls_short(text, _succeed(own, found[control])), source)
        for claim, own, name, control, text, source in rows
    )
    return [first, *_mechanisms(config, found, clock), *ours]


def _succeed(config: ColorSequenceConfig, trials: list[Trial]) -> list[bool]:
    """A trial in which no target was moved does not test that claim, so it fails."""
    moves = config.task.moves_target
    return [each.outcome["success"] and each.outcome["target_moved"] == moves for each in trials]


def _whole(
    claim: str, config: ColorSequenceConfig, trials: list[Trial], control: Control, source: Source
) -> Claim:
    ticks, touched = np.mean(
        [(each.ticks, each.outcome["cans_touched"]) for each in trials], axis=0
    )
    more = f", in {ticks * config.dt_s:.0f} s and touching {touched:.2f} cans on average"
    if unmoved := sum(config.task.moves_target and not t.outcome["target_moved"] for t in trials):
        more += f"; {unmoved} count as failed because no target was moved"
    return _judge(claim, _succeed(config, trials), "arenas", control, more=more, source=source)


def _steps(trials: Iterable[Trial]) -> list[Step]:
    """A trial that never set off has one empty step, which fails each claim."""
    return [step for each in trials for step in each.steps or [Step([False], [False], [False])]]


def _durations_s(config: ColorSequenceConfig, trials: list[Trial]) -> np.ndarray:
    return np.array([len(step.is_there) * config.dt_s for step in _steps(trials)])


def _best_period_s(config: ColorSequenceConfig, trials: list[Trial]) -> float:
    """Return the period that would have ended the most of these steps in time."""
    durations_s = _durations_s(config, trials)
    late_s = durations_s[:, None] - durations_s
    return float(durations_s[((late_s >= 0) & (late_s < _MOVES_ON_WITHIN_S)).sum(axis=1).argmax()])


def _ignores(config: ColorSequenceConfig, trial: Trial) -> bool:
    """Return whether nearly every tick's target, if it had one, was of the colour that was due."""
    first = round(_RELEASE_S / config.dt_s)
    on_target = [np.compress(s.has_target[first:], s.is_on_target[first:]) for s in _steps([trial])]
    return bool(len(selected := np.concatenate(on_target))) and passes(selected)


def _keeps(config: ColorSequenceConfig, step: Step) -> bool:
    """Return whether a detected can stayed selected, up to the arrival."""
    ticks = np.flatnonzero([*step.is_on_target, True])
    is_kept = len(ticks) > 1 and np.diff(ticks).max() * config.dt_s <= _LOST_AFTER_S
    return bool(is_kept and step.is_there[-1])


def _moves_on(config: ColorSequenceConfig, step: Step) -> bool:
    return step.is_there[-1] and sum(step.is_there) * config.dt_s <= _MOVES_ON_WITHIN_S


def _mechanisms(
    config: ColorSequenceConfig, found: dict[str, list[Trial]], clock: str
) -> list[Claim]:
    steps = {name: _steps(trials) for name, trials in found.items()}
    durations_s = _durations_s(config, found["as set"])
    return [
        _judge(
            "Each step ends when its colour is reached, however long that takes",
            [_moves_on(config, step) for step in steps["as set"]],
            "steps",
            falls_short(clock, [_moves_on(config, step) for step in steps["clock"]]),
            more=f", which took from {durations_s.min():.0f} to {durations_s.max():.0f} s",
        ),
        _judge(
            "It ignores objects whose turn has not come",
            [_ignores(config, each) for each in found["as set"]],
            "arenas",
            falls_short(_NO_RIDGE.text, [_ignores(config, each) for each in found["no ridge"]]),
        ),
        _judge(
            "Once it has detected an object, it stays coupled to it until it arrives",
            [_keeps(config, step) for step in steps["as set"]],
            "steps",
            falls_short(_NO_ATTRACTOR.text, [_keeps(config, s) for s in steps["no attractor"]]),
        ),
    ]
