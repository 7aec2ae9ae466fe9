"""Replays a recorded brain on its recorded inputs, and checks each tick."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from bbd_controller.brains import make_brain
from bbd_controller.brains.own.file import lacks_code
from bbd_controller.core.brain import Brain, Packed, Signals, Tunable
from bbd_controller.core.errors import UserError
from bbd_controller.core.json_text import OBJECT
from bbd_controller.core.signals import NS_PER_S
from bbd_controller.core.user_calls import CodeError
from bbd_controller.messages import cdr
from bbd_controller.recording import manifest
from bbd_controller.recording.bag import Bag
from bbd_controller.recording.manifest import Run
from bbd_controller.recording.stretches import Stretch, stretches
from bbd_controller.recording.ticks import Tick, TickFormat, digester, join

MAX_GAPS_LISTED = 100
NO_OUTCOME = "the bag has no outcome: its run or its recorder was cut off, or it is still going on"
Timed: TypeAlias = tuple[float, Tick]  # With its seconds since recording began.


class Gap(NamedTuple):
    first_tick: int
    ticks: int
    cause: str


@dataclass
class Verdict:
    ticks: int = 0  # Recorded ticks that were looked at.
    unchecked_ticks: int = 0  # Of those: after a gap or a divergence, and before a snapshot.
    missing_ticks: int = 0
    gaps: list[Gap] = field(default_factory=list)
    first_divergent_tick: int | None = None
    why_unchecked: str = ""  # If no tick can be.

    @property
    def identical(self) -> bool:
        flawed = self.unchecked_ticks or self.missing_ticks or self.first_divergent_tick is not None
        return self.ticks > 0 and not flawed

    def add_gap(self, first_tick: int, ticks: int, cause: str) -> None:
        self.missing_ticks += ticks
        if len(self.gaps) < MAX_GAPS_LISTED:
            self.gaps.append(Gap(first_tick, ticks, cause))

    def diverge(self, tick: int) -> None:
        if self.first_divergent_tick is None:
            self.first_divergent_tick = tick

    def __str__(self) -> str:
        if self.identical:
            return f"Identical: all {self.ticks:,} ticks replay bit for bit."
        if self.why_unchecked:
            return f"Not replayed, so without the brain's probes: {self.why_unchecked}"
        if self.first_divergent_tick is not None:
            lines = [f"Not identical: tick {self.first_divergent_tick} is the first that differs."]
        elif self.ticks:
            checked = self.ticks - self.unchecked_ticks
            lines = [f"Incomplete: the {checked:,} ticks that could be checked replay bit for bit."]
        else:
            lines = ["There is no tick to replay."]
        lines += [f"{g.ticks:,} missing from tick {g.first_tick}: {g.cause}." for g in self.gaps]
        if len(self.gaps) == MAX_GAPS_LISTED:
            lines.append(f"In all, {self.missing_ticks:,} ticks are missing.")
        if self.unchecked_ticks:
            lines.append(f"{self.unchecked_ticks:,} could not be checked before the next snapshot.")
        return "\n".join(lines)


def retune(brain: Brain, tuning: Mapping[str, Any] | None) -> None:
    if tuning is not None and isinstance(brain, Tunable):
        brain.tune(tuning)


def read_outcome(data: bytes) -> dict[str, Any]:
    """Return the outcome in a message, or nothing if it is damaged."""
    return OBJECT.read(cdr.read_text(data)) or {}


class _MissingBrain:
    """Replaces a user's brain whose code was not given. Its ticks can be read, not checked."""

    def __init__(self, run: Run) -> None:
        self.inputs, self.outputs = run.brain.header.inputs, run.brain.header.outputs
        self._why = manifest.code_wanted(run.brain)

    def reset(self, seed: int) -> None:
        """It has no state."""

    def step(self, inputs: Signals) -> Signals:
        raise UserError(self._why)


class Replayer:
    """Checks a bag's tick records, in order, against the bag's own brain."""

    def __init__(self, run: Run, brain: Brain | None = None) -> None:
        """`brain` stands in for a new one of the run's. It is reset."""
        self._lacks_code, dt_s = lacks_code(run.brain), run.manifest.period_ns / NS_PER_S
        brain = brain or (_MissingBrain(run) if self._lacks_code else make_brain(run.brain, dt_s))
        self.brain, self._digest = brain, digester(brain, run.manifest.format_version)
        self._step = brain.step_packed if isinstance(brain, Packed) else self._step_on_arrays
        self._why_unchecked = manifest.code_wanted(run.brain) if self._lacks_code else ""
        self.brain.reset(run.manifest.seed)
        self.format = TickFormat(self.brain.inputs, self.brain.outputs)
        self.verdict = Verdict()
        self.outcome: Mapping[str, Any] = {}  # The recorded run's, once the bag has been read.
        self._next = 0
        self._tuning: dict[str, Any] | None = None
        self.is_in_step = True  # Whether our brain has the recorded one's state.

    def decode(self, data: bytes) -> Tick | None:
        """A record that cannot be read shows as a gap at the next one."""
        try:
            return self.format.decode(cdr.decode(data, cdr.OCTETS).data.tobytes())
        except (AttributeError, ValueError):
            return None

    def skip_to(self, tick: Tick) -> None:
        """Begin at a tick that has a snapshot."""
        self._next, self.is_in_step = tick.number, tick.number == 0

    def prepare(self, tick: Tick) -> bool:
        """Count `tick`, and return whether the brain is now as the recorded one was before it."""
        self.verdict.ticks += 1
        if tick.number < self._next:  # Repeated, or out of order.
            self.verdict.diverge(tick.number)
        elif missing := tick.number - self._next:
            cause = "the recorder fell behind" if tick.dropped == missing else "not in the bag"
            self.verdict.add_gap(self._next, missing, cause)
        self.is_in_step &= tick.number == self._next
        self._next = tick.number + 1
        try:
            if tick.tuning is not None and not (self.is_in_step and tick.tuning == self._tuning):
                retune(self.brain, tick.tuning)  # Not for each snapshot, which repeats it.
                self._tuning = tick.tuning
            if tick.snapshot and not self.is_in_step:
                tick.restore(self.brain)
                self.is_in_step = True
        except CodeError:
            raise
        except (ValueError, UserError):
            self.verdict.diverge(tick.number)
            self.is_in_step = False
        return self.is_in_step

    def check(self, tick: Tick) -> bool:
        """Step the brain. Return whether it is now as the recorded one was after `tick`."""
        for _ in self._check(tick, 1, [(tick.ages, tick.inputs, tick.outputs, tick.digest, False)]):
            pass
        return self.is_in_step and not self._lacks_code

    def check_all(self, stretch: Stretch) -> None:
        for _ in self.follow(stretch, repeat(False)):
            pass

    def follow(self, stretch: Stretch, is_wanted: Iterable[bool]) -> Iterator[int]:
        """Check each tick. Yield the index of a wanted one that replays, before the next step."""
        columns = (stretch.rows[name].tolist() for name in ("ages", "inputs", "outputs", "digest"))
        return self._check(stretch.first, len(stretch), zip(*columns, is_wanted, strict=False))

    def _check(self, first: Tick, count: int, rows: Iterable[Sequence[Any]]) -> Iterator[int]:
        step, digest, checked = self._step, self._digest, 0
        can_check = self.prepare(first) and not self._lacks_code
        self.verdict.ticks += count - 1
        self._next += count - 1
        for ages, inputs, outputs, summed, is_wanted in rows if can_check else ():
            checked += 1
            if step(inputs) != outputs or digest(ages, inputs) != summed:
                self.verdict.diverge(first.number + checked - 1)
                self.is_in_step = False
                break
            if is_wanted:
                yield checked - 1
        if checked < count:
            self.verdict.why_unchecked = self._why_unchecked
            self.verdict.unchecked_ticks += count - checked

    def _step_on_arrays(self, inputs: bytes) -> bytes:
        return join(self.brain.step(self.format.split(inputs)), self.brain.outputs)

    def finish(self, outcome: Mapping[str, Any]) -> None:
        """Only the outcome can tell that ticks are missing at the end."""
        self.outcome, total = outcome, outcome.get("ticks")
        if isinstance(total, int) and total > self._next:
            self.verdict.add_gap(self._next, total - self._next, "not in the bag")


def recorded_ticks(bag: Bag, run: Run, replayer: Replayer, start_s: float = 0.0) -> Iterator[Timed]:
    """Yield the ticks of `recorded_stretches` one by one."""
    for stretch in recorded_stretches(bag, run, replayer, start_s):
        yield from zip(stretch.times_s.tolist(), stretch.ticks(), strict=True)


def recorded_stretches(
    bag: Bag, run: Run, replayer: Replayer, start_s: float = 0.0
) -> Iterator[Stretch]:
    """Yield the ticks from `start_s` on, with the replayer's brain brought up to the first."""
    ticks, outcome = run.manifest.topic(manifest.TICKS), run.manifest.topic(manifest.OUTCOME)
    ended: dict[str, Any] = {}

    def in_bag() -> Iterator[Stretch]:
        nonlocal ended
        for batch in bag.batches(lambda topic: topic.name in (ticks, outcome)):
            for name, part in batch.split(lambda topic: topic.name):
                if name == outcome:
                    ended = read_outcome(part.message(-1))
                else:
                    yield from stretches(part, run.start_ns, replayer.format)

    remaining = in_bag()
    if start_s:
        yield _begin_at(start_s, remaining, replayer)
    yield from remaining
    replayer.finish(ended)
    if not ended:
        bag.add_problem(NO_OUTCOME)


def _begin_at(start_s: float, remaining: Iterator[Stretch], replayer: Replayer) -> Stretch:
    """Replay from the last snapshot before that time, and return the rest of the stretch there."""
    lead_in: list[Stretch] = []
    for stretch in remaining:
        lead_in = [] if stretch.snapshot else lead_in
        lead_in.append(stretch)
        if len(late := np.flatnonzero(stretch.times_s >= start_s)):
            replayer.skip_to(lead_in[0].first)
            for earlier in filter(len, [*lead_in[:-1], stretch.part(0, late[0])]):
                replayer.check_all(earlier)
            replayer.verdict.ticks = replayer.verdict.unchecked_ticks = 0
            return stretch.part(late[0])
    last_s = lead_in[-1].times_s[-1] if lead_in else 0
    raise UserError(f"the bag has no tick after {start_s:g} s; its last is at {last_s:g} s")
