"""The record of one step of a brain. docs/bags.md gives its layout."""

import hashlib
import json
import struct
from collections.abc import Callable, Sequence
from io import BytesIO
from typing import Any, NamedTuple

import numpy as np

from bbd_controller.core.arrays import pack, unpack
from bbd_controller.core.brain import (
    Brain,
    Channel,
    Restorable,
    Signals,
    Tunable,
    count_numbers,
    split_channels,
)
from bbd_controller.core.json_text import OBJECT
from bbd_controller.core.signals import NS_PER_S

SNAPSHOT_EVERY_NS = 5 * NS_PER_S
_SNAPSHOT_BYTES_PER_S = 20_000  # A large brain's come less often, or they would be most of a bag.
_HEAD = struct.Struct("<QqI?8sII")


class Tick(NamedTuple):
    number: int  # The first step is 0.
    time_ns: int  # By the brain's steady clock, or the simulation's.
    dropped: int  # Ticks just before this one for which the recorder had no room.
    after_hold: bool  # The brain was held before it, so the long interval is no overrun.
    digest: bytes
    ages: bytes  # int64 ns for each input.
    inputs: bytes  # float32, channel after channel.
    outputs: bytes
    tuning: dict[str, Any] | None  # In force from this tick; given if changed, and with snapshots.
    snapshot: bytes  # The brain's state before this tick, or nothing.

    def restore(self, brain: Brain) -> None:
        if not isinstance(brain, Restorable):
            raise ValueError("the brain takes no snapshots")
        brain.restore(unpack(BytesIO(self.snapshot)))


def tick_head(record: bytes) -> tuple[int, int]:
    """Return a record's number and time."""
    number, time_ns, *_ = _HEAD.unpack_from(record)
    return number, time_ns


def join(signals: Signals, channels: Sequence[Channel]) -> bytes:
    return b"".join(np.asarray(signals[channel.name], "<f4").tobytes() for channel in channels)


def digest(brain: Brain, ages: bytes, inputs: bytes) -> bytes:
    """Hash the state and the inputs, so that even a change lost to rounding is detected."""
    summed = hashlib.blake2b(ages + inputs, digest_size=8)
    for state in brain.snapshot().values() if isinstance(brain, Restorable) else ():
        summed.update(state.tobytes())
    return summed.digest()


class TickFormat:
    def __init__(self, inputs: Sequence[Channel], outputs: Sequence[Channel]) -> None:
        self._inputs, floats = inputs, map(count_numbers, (inputs, outputs))
        self._body = struct.Struct("{}s{}s{}s".format(8 * len(inputs), *(4 * n for n in floats)))

    def encode(self, tick: Tick) -> bytes:
        tuning = b"" if tick.tuning is None else json.dumps(tick.tuning).encode()
        head = _HEAD.pack(*tick[:5], len(tuning), len(tick.snapshot))
        return head + self._body.pack(tick.ages, tick.inputs, tick.outputs) + tuning + tick.snapshot

    def decode(self, record: bytes) -> Tick:
        """Raises ValueError unless it is a record for these channels."""
        at = _HEAD.size + self._body.size
        if len(record) < at:
            raise ValueError("the record is too short")
        number, time_ns, dropped, after_hold, summed, tuning_bytes, rest = _HEAD.unpack_from(record)
        if len(record) != at + tuning_bytes + rest:
            raise ValueError("the record's length is wrong")
        tuning = OBJECT.read(record[at : at + tuning_bytes]) if tuning_bytes else None
        if tuning_bytes and tuning is None:
            raise ValueError("the record's tuning is damaged")
        ages, inputs, outputs = self._body.unpack_from(record, _HEAD.size)
        snapshot = record[at + tuning_bytes :]
        return Tick(
            number, time_ns, dropped, after_hold, summed, ages, inputs, outputs, tuning, snapshot
        )

    def inputs(self, tick: Tick) -> Signals:
        return split_channels(np.frombuffer(tick.inputs, "<f4"), self._inputs)


class TickRecorder:
    """Steps a brain for the tick runner, and hands a record of each step to `send`.

    A step for which there is no room goes unrecorded, and the next record carries a snapshot.
    """

    def __init__(
        self,
        brain: Brain,
        send: Callable[[bytes], None],
        has_room: Callable[[], bool] = lambda: True,
    ) -> None:
        self._brain, self._send, self._has_room = brain, send, has_room
        self._format = TickFormat(brain.inputs, brain.outputs)
        self._snapshot_due_ns: int | None = None
        self._dropped = 0
        self._tuning: dict[str, Any] | None = None

    def __call__(
        self, number: int, now_ns: int, after_hold: bool, ages_ns: Sequence[int], inputs: Signals
    ) -> Signals:
        brain = self._brain
        if not self._has_room():
            self._dropped, self._snapshot_due_ns = self._dropped + 1, None
            return brain.step(inputs)
        snapshot, tuning = b"", brain.tuning if isinstance(brain, Tunable) else None
        is_due = self._snapshot_due_ns is None or now_ns >= self._snapshot_due_ns
        if is_due:
            snapshot = pack(brain.snapshot()) if isinstance(brain, Restorable) else b""
            wait_ns = len(snapshot) * NS_PER_S // _SNAPSHOT_BYTES_PER_S
            self._snapshot_due_ns = now_ns + max(SNAPSHOT_EVERY_NS, wait_ns)
        new_tuning = tuning if is_due or tuning != self._tuning else None
        self._tuning = tuning
        ages, seen = struct.pack(f"<{len(ages_ns)}q", *ages_ns), join(inputs, brain.inputs)
        outputs = brain.step(inputs)
        head = number, now_ns, self._dropped, after_hold, digest(brain, ages, seen)
        self._dropped = 0
        tick = Tick(*head, ages, seen, join(outputs, brain.outputs), new_tuning, snapshot)
        self._send(self._format.encode(tick))
        return outputs
