"""Replays a recorded brain on its recorded inputs, and checks each tick."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from bbd_controller.brains import make_brain
from bbd_controller.brains.own.file import lacks_code
from bbd_controller.core.brain import Brain, Signals, Tunable
from bbd_controller.core.errors import UserError
from bbd_controller.core.json_text import OBJECT
from bbd_controller.core.signals import NS_PER_S
from bbd_controller.core.user_calls import CodeError
from bbd_controller.messages import cdr
from bbd_controller.recording import manifest
from bbd_controller.recording.bag import Bag
from bbd_controller.recording.manifest import Run
from bbd_controller.recording.ticks import Tick, TickFormat, digest, join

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

    def __init__(self, run: Run) -> None:
        self._lacks_code, dt_s = lacks_code(run.brain), run.manifest.period_ns / NS_PER_S
        self.brain: Brain = _MissingBrain(run) if self._lacks_code else make_brain(run.brain, dt_s)
        self._why_unchecked = manifest.code_wanted(run.brain) if self._lacks_code else ""
        self.brain.reset(run.manifest.seed)
        self.format = TickFormat(self.brain.inputs, self.brain.outputs)
        self.verdict = Verdict()
        self.outcome: Mapping[str, Any] = {}  # The recorded run's, once the bag has been read.
        self._next = 0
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
            retune(self.brain, tick.tuning)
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
        if not self.prepare(tick) or self._lacks_code:
            self.verdict.why_unchecked = self._why_unchecked
            self.verdict.unchecked_ticks += 1
            return False
        outputs = join(self.brain.step(self.format.inputs(tick)), self.brain.outputs)
        if outputs != tick.outputs or digest(self.brain, tick.ages, tick.inputs) != tick.digest:
            self.verdict.diverge(tick.number)
            self.is_in_step = False
        return self.is_in_step

    def finish(self, outcome: Mapping[str, Any]) -> None:
        """Only the outcome can tell that ticks are missing at the end."""
        self.outcome, total = outcome, outcome.get("ticks")
        if isinstance(total, int) and total > self._next:
            self.verdict.add_gap(self._next, total - self._next, "not in the bag")


def recorded_ticks(bag: Bag, run: Run, replayer: Replayer, start_s: float = 0.0) -> Iterator[Timed]:
    """Yield the ticks from `start_s` on, with the replayer's brain brought up to the first."""
    ticks, outcome = run.manifest.topic(manifest.TICKS), run.manifest.topic(manifest.OUTCOME)
    lead_in: list[Tick] | None = [] if start_s else None
    ended: dict[str, Any] = {}
    time_s = 0.0
    for topic, time_ns, data in bag.messages(lambda topic: topic.name in (ticks, outcome)):
        if topic.name == outcome:
            ended = read_outcome(data)
        elif tick := replayer.decode(data):
            time_s = (time_ns - run.start_ns) / NS_PER_S
            if lead_in is not None:
                lead_in = [] if tick.snapshot else lead_in
                lead_in.append(tick)
                if time_s < start_s:
                    continue
                replayer.skip_to(lead_in[0])
                for earlier in lead_in[:-1]:
                    replayer.check(earlier)
                replayer.verdict.ticks = replayer.verdict.unchecked_ticks = 0
                lead_in = None
            yield time_s, tick
    if lead_in is not None:
        raise UserError(f"the bag has no tick after {start_s:g} s; its last is at {time_s:g} s")
    replayer.finish(ended)
    if not ended:
        bag.add_problem(NO_OUTCOME)
