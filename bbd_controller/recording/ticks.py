"""The record of one step of a brain. docs/reference/files.md gives its layout."""

import hashlib
import json
import struct
import sys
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

BAG_FORMAT = 2  # In format 1, a digest hashes even a large array whole.
_MOST_HASHED_BYTES, _BLOCK_BYTES = 2**14, 2**12
SNAPSHOT_EVERY_NS = 5 * NS_PER_S
_SNAPSHOT_BYTES_PER_S = 20_000  # A large brain's come less often, or they would be most of a bag.
_HEAD_FIELDS = {"number": "Q", "time_ns": "q", "dropped": "I", "after_hold": "?", "digest": "8s"}
_HEAD_FIELDS |= {"tuning_bytes": "I", "snapshot_bytes": "I"}
_HEAD = struct.Struct(f"<{''.join(_HEAD_FIELDS.values())}")
_NEW_HASH = hashlib.blake2b(digest_size=8).copy  # In half the time that making one takes.
_FLOAT = np.dtype("<f4")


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
    data = b""
    for channel in channels:
        data += np.asarray(signals[channel.name], _FLOAT).tobytes()
    return data


def digester(brain: Brain, version: int = BAG_FORMAT) -> Callable[[bytes, bytes], bytes]:
    """Return a function of a tick's ages and inputs, which hashes them and the brain's state.

    So even a change that is lost to rounding in the outputs is detected.
    """
    state = brain.contiguous_state if isinstance(brain, Restorable) else tuple
    most_bytes = _MOST_HASHED_BYTES if version > 1 else sys.maxsize

    def digest(ages: bytes, inputs: bytes) -> bytes:
        summed = _NEW_HASH()
        summed.update(ages + inputs)
        for array in state():
            summed.update(array if array.nbytes <= most_bytes else _folded(array))  # type: ignore[arg-type]
        return summed.digest()

    return digest


def _folded(array: np.ndarray) -> bytes:
    """Return the sum of an array's blocks, and the bytes after them. BLAKE2b is 40 times slower."""
    data = array.reshape(-1).view(np.uint8)
    whole = len(data) - len(data) % _BLOCK_BYTES
    sums = data[:whole].reshape(-1, _BLOCK_BYTES).view("<u8").sum(axis=0)
    return bytes(sums.astype("<u8").tobytes() + data[whole:].tobytes())


class TickFormat:
    def __init__(self, inputs: Sequence[Channel], outputs: Sequence[Channel]) -> None:
        self._inputs = inputs
        fields = _HEAD_FIELDS | {"ages": f"{8 * len(inputs)}s"}
        fields["inputs"], fields["outputs"] = (
            f"{4 * count_numbers(c)}s" for c in (inputs, outputs)
        )
        self._fixed = struct.Struct(f"<{''.join(fields.values())}")
        # The same for NumPy: all of a record but its tuning and its snapshot.
        self.row_type = np.dtype(
            [(name, f"V{c[:-1]}" if c.endswith("s") else f"<{c}") for name, c in fields.items()]
        )

    def encode(self, tick: tuple[Any, ...]) -> bytes:
        """`tick` is a Tick, or its fields."""
        number, time_ns, dropped, after_hold, summed, ages, inputs, outputs, tuning, snapshot = tick
        text = b"" if tuning is None else json.dumps(tuning).encode()
        head = number, time_ns, dropped, after_hold, summed, len(text), len(snapshot)
        return b"".join([self._fixed.pack(*head, ages, inputs, outputs), text, snapshot])

    def decode(self, record: bytes) -> Tick:
        """Raises ValueError unless it is a record for these channels."""
        if len(record) < (at := self._fixed.size):
            raise ValueError("the record is too short")
        *head, tuning_bytes, rest, ages, inputs, outputs = self._fixed.unpack_from(record)
        if len(record) != at + tuning_bytes + rest:
            raise ValueError("the record's length is wrong")
        tuning = OBJECT.read(record[at : at + tuning_bytes]) if tuning_bytes else None
        if tuning_bytes and tuning is None:
            raise ValueError("the record's tuning is damaged")
        return Tick._make([*head, ages, inputs, outputs, tuning, record[at + tuning_bytes :]])

    def inputs(self, tick: Tick) -> Signals:
        return self.split(tick.inputs)

    def split(self, inputs: bytes) -> Signals:
        return split_channels(np.frombuffer(inputs, _FLOAT), self._inputs)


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
        self._digest = digester(brain)
        self._pack_ages = struct.Struct(f"<{len(brain.inputs)}q").pack
        self._tunable = brain if isinstance(brain, Tunable) else None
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
        snapshot, tuning = b"", self._tunable.tuning if self._tunable else None
        is_due = self._snapshot_due_ns is None or now_ns >= self._snapshot_due_ns
        if is_due:
            snapshot = pack(brain.snapshot()) if isinstance(brain, Restorable) else b""
            wait_ns = len(snapshot) * NS_PER_S // _SNAPSHOT_BYTES_PER_S
            self._snapshot_due_ns = now_ns + max(SNAPSHOT_EVERY_NS, wait_ns)
        new_tuning = (
            tuning if is_due or (tuning is not self._tuning and tuning != self._tuning) else None
        )
        self._tuning = tuning
        ages, seen = self._pack_ages(*ages_ns), join(inputs, brain.inputs)
        outputs = brain.step(inputs)
        summed, given = self._digest(ages, seen), join(outputs, brain.outputs)
        dropped, self._dropped = self._dropped, 0
        tick = number, now_ns, dropped, after_hold, summed, ages, seen, given, new_tuning, snapshot
        self._send(self._format.encode(tick))
        return outputs
