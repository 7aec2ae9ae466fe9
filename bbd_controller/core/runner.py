"""The tick: latch the mailboxes, step the brain once, and say what it asks for."""

import uuid
from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np

from bbd_controller.core.brain import Brain, Channel, Signals, match_channels
from bbd_controller.core.signals import STILL, Request, Twist


class InputAdapter(Protocol):
    """Turns the latest reading of a topic into a brain channel."""

    topic: str
    channel: Channel

    def is_valid(self, reading: Any) -> bool: ...

    def rebase(self) -> None:
        """Forget the past: the next reading follows a gap."""

    def adapt(self, reading: Any) -> np.ndarray: ...


class OutputAdapter(Protocol):
    channels: tuple[Channel, ...]

    def adapt(self, outputs: Signals) -> tuple[Twist, bool]:
        """Return the motion asked for, and whether the brain has halted."""


class TickRunner:
    """Serves simulations and the brain node alike. Time is an argument."""

    def __init__(self, brain: Brain, inputs: Sequence[InputAdapter], output: OutputAdapter) -> None:
        match_channels("inputs", brain.inputs, [adapter.channel for adapter in inputs])
        match_channels("outputs", brain.outputs, output.channels)
        self.brain = brain
        # Steps the brain in our stead and records that. It is given the tick's number and time,
        # whether the brain was held before it, the inputs' ages, and the inputs.
        self.taping: Callable[[int, int, bool, Sequence[int], Signals], Signals] | None = None
        self.ticks = 0
        self.overruns = 0
        self.halted = False
        self._inputs = {adapter.topic: adapter for adapter in inputs}
        self._output = output
        self._session = uuid.uuid4().hex[:8]
        self._readings: dict[str, Any] = {}
        self._arrivals_ns: dict[str, int | None] = dict.fromkeys(self._inputs)
        self._invalid: set[str] = set()
        self._was_held = False

    @property
    def topics(self) -> list[str]:
        return list(self._inputs)

    def receive(self, topic: str, reading: Any, now_ns: int) -> None:
        self._readings[topic] = reading
        self._arrivals_ns[topic] = now_ns
        if not self._inputs[topic].is_valid(reading):
            self._invalid.add(topic)  # Kept until a tick reports it, even if a good one follows.

    def tick(self, now_ns: int, token_ns: int, armed: bool) -> Request:
        """Step the brain if the robot can move.

        A held robot's brain is held too: it would take the stillness for the result of its acts.
        """
        invalid = tuple(sorted(self._invalid))
        self._invalid = {t for t in invalid if not self._inputs[t].is_valid(self._readings[t])}
        ages_ns: dict[str, Any] = {
            topic: None if at_ns is None else now_ns - at_ns
            for topic, at_ns in self._arrivals_ns.items()
        }
        twist = STILL
        if armed and not invalid and len(self._readings) == len(self._inputs):
            inputs = {
                adapter.channel.name: adapter.adapt(self._readings[topic])
                for topic, adapter in self._inputs.items()
            }
            if self.taping:
                outputs = self.taping(
                    self.ticks, now_ns, self._was_held, [*ages_ns.values()], inputs
                )
            else:
                outputs = self.brain.step(inputs)
            twist, self.halted = self._output.adapt(outputs)
            self.ticks, self._was_held = self.ticks + 1, False
        else:
            self._was_held = True
            for adapter in self._inputs.values():
                adapter.rebase()
        return Request(
            self._session, token_ns, twist, ages_ns, invalid, self.ticks, self.overruns, self.halted
        )

    def farewell(self, token_ns: int) -> Request:
        """Return the last request of a run."""
        return Request(
            self._session, token_ns, STILL, {}, (), self.ticks, self.overruns, self.halted, True
        )
