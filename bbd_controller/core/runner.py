"""The tick runner: passes the latest readings through the adapters and steps the brain once."""

import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from bbd_controller.core.adapter import Adapters, Merging, OptionalSensor
from bbd_controller.core.brain import Adaptable, Brain, Signals, Tunable, match_channels
from bbd_controller.core.signals import SCAN_TOPIC, STILL, Request, Twist

# Steps the brain and records the step. Its arguments are the tick's number and time, whether the
# brain was held before it, the inputs' ages, and the inputs.
_Recorder = Callable[[int, int, bool, Sequence[int], Signals], Signals]


class TickRunner:
    """Used by episodes and by the brain node. Time is an argument.

    The brain may use only some of the adapters' channels. Outputs that it leaves out are at rest.
    """

    def __init__(self, brain: Brain, adapters: Adapters) -> None:
        inputs, output = adapters
        topic_of = {adapter.channel.name: adapter.topic for adapter in inputs}
        offered = [adapter.channel for adapter in inputs]
        if isinstance(brain, Adaptable):
            brain.fit(offered, output.channels)
        match_channels("inputs", brain.inputs, offered)
        driven = brain.driven if isinstance(brain, Adaptable) else brain.outputs
        driven = match_channels("outputs", driven, output.channels)
        self._driven = [(channel.name, channel.shape) for channel in driven]
        self._topics_seen = [topic_of[channel.name] for channel in brain.inputs]
        zeros = {channel.name: np.zeros(channel.shape, np.float32) for channel in output.channels}
        self._at_rest = {} if getattr(output, "holds_position", False) else zeros
        self.brain, self.adapters = brain, adapters
        self.tick_recorder: _Recorder | None = None
        self.ticks = 0
        self.overruns = 0
        self.halted = False
        self.outputs: Signals = {}  # Of the brain's last step.
        # Trigger services by name. Each returns why it refused, or "".
        self.services: Mapping[str, Callable[[], str]] = {
            name: call for each in inputs for name, call in getattr(each, "services", {}).items()
        }
        self._inputs = {adapter.topic: adapter for adapter in inputs}
        self._channels = [(a.channel.name, topic, a) for topic, a in self._inputs.items()]
        self._output, self._output_topics = output, tuple(getattr(output, "topics", ()))
        self._react: Callable[[], Twist | None] | None = getattr(output, "react", None)
        self._not_received = {a.topic: a for a in inputs if isinstance(a, OptionalSensor)}
        self._merging = {a.topic: a for a in inputs if isinstance(a, Merging)}
        self.topics = [t for t in self._inputs if t not in self._not_received]  # Required.
        self.optional_topics = (
            *(topic for topic, adapter in self._not_received.items() if adapter.subscribes),
            *(topic for topic in self._output_topics if topic not in self._inputs),
        )
        self._session = uuid.uuid4().hex[:8]
        self._readings: dict[str, Any] = {}
        self._arrivals_ns: dict[str, int | None] = dict.fromkeys(self._inputs)
        self._invalid: set[str] = set()
        self._flaws: dict[str, str] = {}  # Replaced, never changed: requests share it.
        self._was_held = False
        # Of the tick that `observe` has begun: its time, the inputs' ages, those that are invalid,
        # and the velocity that is requested in place of the brain's.
        self._begun: tuple[int, dict[str, Any], tuple[str, ...], Twist | None] = 0, {}, (), STILL
        self.inputs: Signals = {}  # Of the brain's latest or coming step.
        self._tunable = brain if isinstance(brain, Tunable) else None
        self._tuning = self._first_tuning = self._tunable.tuning if self._tunable else {}
        self.tuning_changes: dict[str, tuple[Any, Any]] = {}  # As in a Request.
        self._request = Request(self._session, 0, STILL)

    @property
    def needs_colour(self) -> bool:
        return any(getattr(adapter, "needs_colour", False) for adapter in self._inputs.values())

    @property
    def needs_mount(self) -> bool:
        return getattr(self._inputs.get(SCAN_TOPIC), "needs_mount", False)

    def arrival_ns(self, topic: str) -> int | None:
        return self._arrivals_ns.get(topic)

    def flaw(self, topic: str) -> str:
        """Return what is wrong with a topic's latest reading, or "" if nothing is."""
        if topic not in self._readings:
            return ""
        if topic in self._flaws:
            return self._flaws[topic]
        adapter, reading = self._inputs[topic], self._readings[topic]
        if hasattr(adapter, "flaw"):
            return str(adapter.flaw(reading))
        return "" if adapter.is_valid(reading) else "has an invalid reading, which holds the brain"

    def set_flaw(self, topic: str, flaw: str) -> None:
        """Say why an input is unusable, which holds the brain and latches the gate; "" ends it."""
        if topic in self._inputs and flaw != self._flaws.get(topic, ""):
            self._flaws = {t: text for t, text in (self._flaws | {topic: flaw}).items() if text}

    def receive(self, topic: str, reading: Any, now_ns: int) -> None:
        if topic in self._output_topics:
            self._output.receive(topic, reading)  # type: ignore[attr-defined]
        if topic in self._inputs:
            if topic in self._not_received:
                del self._not_received[topic]
            self._store(topic, reading, now_ns)

    def _store(self, topic: str, reading: Any, now_ns: int) -> None:
        if topic in self._merging:
            reading, now_ns = self._merging[topic].merge(reading, now_ns)
        self._readings[topic] = reading
        self._arrivals_ns[topic] = now_ns
        if not self._inputs[topic].is_valid(reading):
            self._invalid.add(topic)  # Kept until a tick reports it, even if a good one follows.

    def tick(self, now_ns: int, token_ns: int, armed: bool) -> Request:
        """Step the brain if the robot can move, and return its request to the gate."""
        self.observe(now_ns, armed)
        return self.respond(token_ns)

    def observe(self, now_ns: int, armed: bool) -> bool:
        """Begin a tick. Return whether the brain is to step, and if so set `inputs`.

        While the robot is held or a reflex drives it, the brain is held, which would otherwise
        learn that its commands have no effect.
        """
        ages_ns, invalid = self._ages_ns(now_ns), self._take_invalid()
        readings = self._readings
        twist: Twist | None = STILL
        if armed and not (invalid or self._flaws) and len(readings) == len(self._inputs):
            twist = self._react() if self._react else None
        self._begun = now_ns, ages_ns, invalid, twist
        if twist is not None:
            return False
        self.inputs = inputs = {}
        for name, topic, adapter in self._channels:
            inputs[name] = adapter.adapt(readings[topic])
        return True

    def respond(self, token_ns: int) -> Request:
        """Finish the tick that `observe` began."""
        now_ns, ages_ns, invalid, twist = self._begun
        output = self._output
        effectors: dict[str, float] = {}
        if twist is None:
            twist, self.halted = output.adapt(self._step(now_ns, ages_ns))
            effectors = {**getattr(output, "effectors", effectors)}
            self.ticks, self._was_held = self.ticks + 1, False
            if self._tunable and self._tunable.tuning is not self._tuning:
                self._note_tuning(self._tunable.tuning)
        else:
            self._was_held = True
            for adapter in self._inputs.values():
                adapter.rebase()
        events = getattr(output, "events", ())
        self._request = Request(  # By position, which takes half as long.
            self._session,
            token_ns,
            twist,
            ages_ns,
            invalid,
            self.ticks,
            self.overruns,
            self.halted,
            False,
            effectors,
            dict(events[-1]) if events else {},
            len(events),
            self.tuning_changes,
            self._flaws,
            getattr(output, "joints", ()),
        )
        return self._request

    def _step(self, now_ns: int, ages_ns: Mapping[str, int]) -> Signals:
        """Step the brain, and return the output adapter's channels."""
        if self.tick_recorder is None:
            outputs = self.brain.step(self.inputs)
        else:
            ages = [ages_ns[topic] for topic in self._topics_seen]
            outputs = self.tick_recorder(self.ticks, now_ns, self._was_held, ages, self.inputs)
        self.outputs, driven = outputs, self._at_rest.copy()
        for name, shape in self._driven:
            value = outputs[name]
            driven[name] = value if value.shape == shape else value.reshape(shape)
        return driven

    def _note_tuning(self, tuning: dict[str, Any]) -> None:
        """A key that has been changed stays listed, even if it is changed back."""
        self._tuning = tuning
        self.tuning_changes = {
            key: (first, tuning[key])
            for key, first in self._first_tuning.items()
            if tuning[key] != first or key in self.tuning_changes
        }

    def repeat(self, now_ns: int, token_ns: int) -> Request:
        """Return the last request with a new token, so that a slow brain does not time out."""
        ages_ns, invalid = self._ages_ns(now_ns), self._take_invalid()
        last = replace(self._request, token_ns=token_ns, input_ages_ns=ages_ns)
        return replace(last, invalid_inputs=invalid, input_flaws=self._flaws)

    def _take_invalid(self) -> tuple[str, ...]:
        if not self._invalid:
            return ()
        invalid = tuple(sorted(self._invalid))
        self._invalid = {t for t in invalid if not self._inputs[t].is_valid(self._readings[t])}
        return invalid

    def _ages_ns(self, now_ns: int) -> dict[str, Any]:
        for topic in self._not_received:
            self._store(topic, self._not_received[topic].substitute(), now_ns)
        ages_ns = {}
        for topic, at_ns in self._arrivals_ns.items():
            ages_ns[topic] = None if at_ns is None else now_ns - at_ns
        return ages_ns

    def final_request(self, token_ns: int) -> Request:
        last = replace(self._request, twist=STILL, effectors={}, finished=True)
        return replace(last, token_ns=token_ns, input_ages_ns={}, invalid_inputs=(), input_flaws={})
