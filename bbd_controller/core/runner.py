"""The tick: latch the mailboxes, step the brain once, and say what it asks for."""

import uuid
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Protocol

import numpy as np

from bbd_controller.core.brain import Brain, Channel, Signals, Tunable, match_channels
from bbd_controller.core.signals import STILL, Request, Twist


class InputAdapter(Protocol):
    """Turns the latest reading of a topic into a brain channel.

    It may also have `needs_colour`, for a camera, and `flaw(reading)`: what the reading lacks, in
    words that follow the topic's name, or "".
    """

    topic: str
    channel: Channel

    def is_valid(self, reading: Any) -> bool: ...

    def rebase(self) -> None:
        """Forget the past: the next reading follows a gap."""

    def adapt(self, reading: Any) -> np.ndarray: ...


class OutputAdapter(Protocol):
    """It may also have `effectors`, positions by name, and `events`, a growing list of JSON."""

    channels: tuple[Channel, ...]

    def adapt(self, outputs: Signals) -> tuple[Twist, bool]:
        """Return the motion asked for, and whether the brain has halted."""


class Adaptable(ABC):
    """A brain that takes on the robot's channels, of which it may use only some."""

    @abstractmethod
    def fit(self, inputs: Sequence[Channel], outputs: Sequence[Channel]) -> None:
        """Raises UserError if one that it needs is not among them."""


class Merging(ABC):
    """An input adapter whose reading may come in parts, from several publishers."""

    @abstractmethod
    def merge(self, part: Any, now_ns: int) -> tuple[Any, int]:
        """Return the reading so far, and when the oldest of its parts came."""


class TickRunner:
    """Serves simulations and the brain node alike. Time is an argument."""

    def __init__(self, brain: Brain, inputs: Sequence[InputAdapter], output: OutputAdapter) -> None:
        if isinstance(brain, Adaptable):
            brain.fit([adapter.channel for adapter in inputs], output.channels)
        match_channels("inputs", brain.inputs, [adapter.channel for adapter in inputs])
        match_channels("outputs", brain.outputs, output.channels)
        self.brain = brain
        # Steps the brain in our stead and records that. It is given the tick's number and time,
        # whether the brain was held before it, the inputs' ages, and the inputs.
        self.tick_recorder: Callable[[int, int, bool, Sequence[int], Signals], Signals] | None = (
            None
        )
        self.ticks = 0
        self.overruns = 0
        self.halted = False
        self.outputs: Signals = {}  # Of the brain's last step.
        self.optional_topics: tuple[str, ...] = ()  # Topics that it takes if the robot has them.
        # What a person can tell it, by name. Each returns why it was refused, or nothing.
        self.services: Mapping[str, Callable[[], str]] = {}
        self._inputs = {adapter.topic: adapter for adapter in inputs}
        self._output = output
        self._session = uuid.uuid4().hex[:8]
        self._readings: dict[str, Any] = {}
        self._arrivals_ns: dict[str, int | None] = dict.fromkeys(self._inputs)
        self._invalid: set[str] = set()
        self._was_held = False
        self._tunable = brain if isinstance(brain, Tunable) else None
        self._tuning = self._first_tuning = self._tunable.tuning if self._tunable else {}
        self.tuning_changes: dict[str, tuple[Any, Any]] = {}  # As in a Request.
        self._request = Request(self._session, 0, STILL)

    @property
    def topics(self) -> list[str]:
        """Return those that the robot must have."""
        return list(self._inputs)

    @property
    def needs_colour(self) -> bool:
        return any(getattr(adapter, "needs_colour", False) for adapter in self._inputs.values())

    def arrival_ns(self, topic: str) -> int | None:
        return self._arrivals_ns.get(topic)

    def flaw(self, topic: str) -> str:
        """Return what is wrong with a topic's latest reading, or "" if nothing is."""
        if topic not in self._readings:
            return ""
        adapter, reading = self._inputs[topic], self._readings[topic]
        if hasattr(adapter, "flaw"):
            return str(adapter.flaw(reading))
        return "" if adapter.is_valid(reading) else "has an invalid reading, which holds the brain"

    def receive(self, topic: str, reading: Any, now_ns: int) -> None:
        if isinstance(adapter := self._inputs[topic], Merging):
            reading, now_ns = adapter.merge(reading, now_ns)
        self._readings[topic] = reading
        self._arrivals_ns[topic] = now_ns
        if not adapter.is_valid(reading):
            self._invalid.add(topic)  # Kept until a tick reports it, even if a good one follows.

    def tick(self, now_ns: int, token_ns: int, armed: bool) -> Request:
        """Step the brain if the robot can move.

        A held robot's brain is held too: it would take the stillness for the result of its acts.
        """
        invalid, ages_ns = self._take_invalid(), self._ages_ns(now_ns)
        twist = STILL
        if armed and not invalid and len(self._readings) == len(self._inputs):
            inputs = {
                adapter.channel.name: adapter.adapt(self._readings[topic])
                for topic, adapter in self._inputs.items()
            }
            if self.tick_recorder:
                outputs = self.tick_recorder(
                    self.ticks, now_ns, self._was_held, [*ages_ns.values()], inputs
                )
            else:
                outputs = self.brain.step(inputs)
            self.outputs = outputs
            twist, self.halted = self._output.adapt(outputs)
            self.ticks, self._was_held = self.ticks + 1, False
            if self._tunable and self._tunable.tuning is not self._tuning:
                self._note_tuning(self._tunable.tuning)
        else:
            self._was_held = True
            for adapter in self._inputs.values():
                adapter.rebase()
        counts = self.ticks, self.overruns, self.halted
        effectors = dict(getattr(self._output, "effectors", ())) if not self._was_held else {}
        events = getattr(self._output, "events", ())
        news = dict(events[-1]) if events else {}, len(events), self.tuning_changes
        self._request = Request(
            self._session, token_ns, twist, ages_ns, invalid, *counts, False, effectors, *news
        )
        return self._request

    def _note_tuning(self, tuning: dict[str, Any]) -> None:
        """A key that has been changed stays listed, even if it is changed back."""
        self._tuning = tuning
        self.tuning_changes = {
            key: (first, tuning[key])
            for key, first in self._first_tuning.items()
            if tuning[key] != first or key in self.tuning_changes
        }

    def repeat(self, now_ns: int, token_ns: int) -> Request:
        """Return the last request anew, so that a slow brain need not seem a dead one."""
        ages_ns, invalid = self._ages_ns(now_ns), self._take_invalid()
        return replace(
            self._request, token_ns=token_ns, input_ages_ns=ages_ns, invalid_inputs=invalid
        )

    def _take_invalid(self) -> tuple[str, ...]:
        invalid = tuple(sorted(self._invalid))
        self._invalid = {t for t in invalid if not self._inputs[t].is_valid(self._readings[t])}
        return invalid

    def _ages_ns(self, now_ns: int) -> dict[str, Any]:
        return {
            topic: None if at_ns is None else now_ns - at_ns
            for topic, at_ns in self._arrivals_ns.items()
        }

    def final_request(self, token_ns: int) -> Request:
        """Return the last request of a run."""
        last = replace(self._request, twist=STILL, effectors={}, finished=True)
        return replace(last, token_ns=token_ns, input_ages_ns={}, invalid_inputs=())
