"""Checks, with random inputs, what every brain must do for its bags to replay."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from bbd_controller.brains import make_brain
from bbd_controller.core.brain import Brain, Channel, Probed, Restorable
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.signals import NS_PER_S
from bbd_controller.core.user_calls import CodeError
from bbd_controller.recording.manifest import Manifest, Run
from bbd_controller.recording.replay import Replayer, retune
from bbd_controller.recording.ticks import Tick, TickFormat, TickRecorder

TICKS, CHANGE_EVERY = 600, 100
_SEED = 7
_ZERO_INPUT_TICKS = range(40, 50)  # Zero inputs are where a brain is likely to divide by zero.
_UNSIGNED = ("1", "brightness", "nearness", "hit")


class Violation(NamedTuple):
    method: str  # The brain's method that is at fault.
    text: str


def _inputs(random: np.random.Generator, channels: Sequence[Channel], tick: int) -> dict[str, Any]:
    drawn = {c.name: random.uniform(0 if c.unit in _UNSIGNED else -1, 1, c.shape) for c in channels}
    is_on = tick not in _ZERO_INPUT_TICKS
    return {name: (values * is_on).astype(np.float32) for name, values in drawn.items()}


def record_random_run(
    file: BrainFile,
    period_ns: int,
    changes: Sequence[Mapping[str, Any]] = (),
    has_room: Callable[[int], bool] = lambda _: True,
) -> tuple[Run, list[Tick]]:
    """Record a brain, with jittery times, and one of the changes of tuning every CHANGE_EVERY."""
    brain, random = make_brain(file, period_ns / NS_PER_S), np.random.default_rng(0)
    brain.reset(_SEED)
    records: list[bytes] = []
    tick_recorder, now_ns = TickRecorder(brain, records.append, lambda: has_room(tick)), 0
    for tick in range(TICKS):
        now_ns += int(random.uniform(0.2, 3) * period_ns)
        if tick and tick % CHANGE_EVERY == 0 and tick // CHANGE_EVERY <= len(changes):
            retune(brain, changes[tick // CHANGE_EVERY - 1])
        ages_ns = random.integers(period_ns, size=len(brain.inputs)).tolist()
        tick_recorder(tick, now_ns, False, ages_ns, _inputs(random, brain.inputs, tick))
    blank: dict[str, Any] = {"experiment": "", "robot": "", "config": {}, "scenery": None}
    run = Run(Manifest(**blank, namespace="/", seed=_SEED, period_ns=period_ns), file, 0)
    return run, [TickFormat(brain.inputs, brain.outputs).decode(record) for record in records]


def _read_probes(brain: Brain) -> None:
    if isinstance(brain, Probed):
        brain.probes()


def _first_difference(
    replayer: Replayer, ticks: Iterable[Tick], after: Callable[[Brain], None] = lambda _: None
) -> int | None:
    for tick in ticks:
        if not replayer.check(tick):
            return tick.number
        after(replayer.brain)
    return None


def _check_determinism(run: Run, ticks: list[Tick]) -> Violation | None:
    if (tick := _first_difference(Replayer(run), ticks)) is None:
        return None
    return Violation(
        "step",
        f"with the same seed and inputs, a second brain differs at tick {tick}, so no bag would "
        "replay. Draw random numbers only from a generator made in reset(seed), such as "
        "np.random.default_rng(seed); read no clock; keep no state in the class or the module",
    )


def _check_reset(run: Run, ticks: list[Tick]) -> Violation | None:
    _first_difference(used := Replayer(run), ticks)
    if (tick := _first_difference(Replayer(run, used.brain), ticks)) is None:
        return None
    return Violation(
        "reset",
        f"a brain that has run and is reset differs from a new one at tick {tick}. Have "
        "reset(seed) set all that step changes",
    )


def _check_probes(run: Run, ticks: list[Tick]) -> Violation | None:
    if (tick := _first_difference(Replayer(run), ticks, _read_probes)) is None:
        return None
    return Violation(
        "probes",
        f"calling probes() changes what the brain does, at tick {tick}, so a watched run would "
        "differ from an unwatched one. Change nothing there, and draw no random numbers",
    )


def _check_snapshot(run: Run, ticks: list[Tick]) -> Violation | None:
    # Another seed, so that a forgotten generator shows.
    other = Replayer(run._replace(manifest=run.manifest.model_copy(update={"seed": _SEED + 1})))
    later = [tick for tick in ticks[1:] if tick.snapshot]
    if not (isinstance(other.brain, Restorable) and later):
        return None
    other.skip_to(later[0])
    later[0].restore(other.brain)  # Here a fault is raised, where a replay would only differ.
    if (tick := _first_difference(other, ticks[later[0].number :])) is None:
        return None
    return Violation(
        "snapshot",
        f"restored from its snapshot of tick {later[0].number}, it differs at tick {tick}. A "
        "snapshot must hold all that step changes and reads again, random generators included",
    )


def median_step_s(run: Run, ticks: list[Tick]) -> float:
    """Return the median time of a step."""
    replayer, times_s = Replayer(run), []
    for tick in ticks[:CHANGE_EVERY]:
        inputs, began_s = replayer.format.inputs(tick), time.perf_counter()
        replayer.brain.step(inputs)
        times_s.append(time.perf_counter() - began_s)
    return float(np.median(times_s))


def violations(run: Run, ticks: list[Tick]) -> list[Violation]:
    """Return the ways in which the recorded brain breaks the contract."""
    found = []
    for check in (_check_determinism, _check_reset, _check_probes, _check_snapshot):
        try:
            violation = check(run, ticks)
        except CodeError as error:
            violation = Violation("", str(error))
        if violation:
            found.append(violation)
            if check is _check_determinism:
                break  # Every other check would fail with it.
    return found
