"""Runs another brain, open loop, on the inputs in a bag."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from bbd_controller.brains import make_brain
from bbd_controller.brains.own.brain import OwnBrain
from bbd_controller.core.brain import HALTED, TUNING, Brain, Restorable, Tunable, match_channels
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.config import split_assignment
from bbd_controller.core.errors import UserError
from bbd_controller.core.signals import NS_PER_S
from bbd_controller.recording.manifest import Run
from bbd_controller.recording.replay import Replayer, Timed, retune
from bbd_controller.recording.ticks import join


class Comparison(NamedTuple):
    tick: int
    time_s: float
    recorded: np.ndarray  # The outputs, channel after channel.
    other: np.ndarray


def other_brain(
    run: Run, file: BrainFile, assignments: Sequence[str]
) -> tuple[Brain, dict[str, Any]]:
    """Return a brain that fits the bag's channels, and the changes of tuning asked of it."""
    if file.code:
        file = file.fitted(run.brain.header.inputs, run.brain.header.outputs)
    brain, recorded = make_brain(file, run.manifest.period_ns / NS_PER_S), run.brain.header
    match_channels("inputs", brain.inputs, recorded.inputs)
    match_channels("outputs", brain.outputs, list(dict.fromkeys([*recorded.outputs, HALTED])))
    brain.reset(run.manifest.seed)
    keys = [TUNING + key for key in brain.tuning] if isinstance(brain, Tunable) else []
    changes = dict(split_assignment(assignment, "--set") for assignment in assignments)
    for key in changes.keys() - set(keys):
        raise UserError(
            f"a replay can set only {', '.join(keys) or 'nothing'}, not {key}; "
            "with --experiment NAME it runs over the sensor topics, and takes any setting"
        )
    changes = {key.removeprefix(TUNING): text for key, text in changes.items()}
    retune(brain, changes)
    return brain, changes


def what_if(
    replayer: Replayer, ticks: Iterator[Timed], other: Brain, changes: Mapping[str, Any]
) -> Iterator[Comparison]:
    """`other` takes over the recorded brain's state, and then keeps its own, across gaps too.

    It follows the recorded tuning, except for the keys in `changes`.
    """
    taken_over, recorded = False, replayer.brain
    at_rest = {channel.name: np.zeros(channel.shape) for channel in recorded.outputs}
    # A user's brain has its parameters for tuning, and keeps them until the recorded ones change.
    before = recorded.tuning if isinstance(recorded, OwnBrain) else {}
    for time_s, tick in ticks:
        in_step = replayer.prepare(tick)
        if not taken_over and not in_step:
            replayer.verdict.unchecked_ticks += 1
            continue
        if not taken_over and tick.number:
            _take_over(other, recorded)
        if (tuning := _shared_tuning(other, recorded)) and (tick.tuning or not taken_over):
            changed = {key: v for key, v in tuning.items() if key not in before or before[key] != v}
            retune(other, {**changed, **changes})
            before = before and tuning
        taken_over = True
        outputs = join(at_rest | dict(other.step(replayer.format.inputs(tick))), recorded.outputs)
        if outputs != tick.outputs:
            replayer.verdict.diverge(tick.number)
        both = (np.frombuffer(each, "<f4") for each in (tick.outputs, outputs))
        yield Comparison(tick.number, time_s, *both)


def _shared_tuning(other: Brain, recorded: Brain) -> dict[str, Any]:
    """Return the recorded tuning, or nothing if the other brain's has different keys."""
    if not (isinstance(other, Tunable) and isinstance(recorded, Tunable)):
        return {}
    return recorded.tuning if other.tuning.keys() == recorded.tuning.keys() else {}


def _take_over(other: Brain, recorded: Brain) -> None:
    try:
        if not (isinstance(other, Restorable) and isinstance(recorded, Restorable)):
            raise ValueError("it takes no snapshots")
        other.restore(recorded.snapshot())
    except ValueError as error:
        raise UserError(
            f"the other brain cannot take over in mid-run ({error}); replay from the start"
        ) from None
