"""Reads tick records in bulk, as stretches between two snapshots, changes of tuning or gaps."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from bbd_controller.core.errors import UserError
from bbd_controller.messages import cdr
from bbd_controller.recording.batch import Batch
from bbd_controller.recording.ticks import Tick, TickFormat


@dataclass(frozen=True)
class Stretch:
    """Ticks with consecutive numbers, of which only the first may have tuning or a snapshot."""

    times_s: np.ndarray  # Since recording began.
    rows: np.ndarray  # Of a `TickFormat`'s `row_type`.
    tuning: dict[str, Any] | None = None
    snapshot: bytes = b""

    def __len__(self) -> int:
        return len(self.rows)

    def part(self, start: int, stop: int | None = None) -> "Stretch":
        of_first = () if start else (self.tuning, self.snapshot)
        return Stretch(self.times_s[start:stop], self.rows[start:stop], *of_first)

    @property
    def first(self) -> Tick:
        return next(self.part(0, 1).ticks())

    def ticks(self) -> Iterator[Tick]:
        tuning, snapshot = self.tuning, self.snapshot
        for *head, _, _, ages, inputs, outputs in self.rows.tolist():
            yield Tick._make([*head, ages, inputs, outputs, tuning, snapshot])
            tuning, snapshot = None, b""


def stretches(batch: Batch, start_ns: int, layout: TickFormat) -> Iterator[Stretch]:
    """Yield the ticks in a batch of their topic, less any that cannot be read."""
    batch = batch.select(batch.sizes >= (size := layout.row_type.itemsize))
    count = len(batch.starts)
    data, is_read = np.zeros((count, size), np.uint8), np.zeros(count, bool)
    rows, whole = data.view(layout.row_type)[:, 0], {}
    for indexes, message in batch.parse(cdr.OCTETS):
        if isinstance(message, UserError) or len(message.data) < size:
            continue
        records = message.data.T
        data[indexes], is_read[indexes] = records[:, :size], True
        has_more = rows["tuning_bytes"][indexes] | rows["snapshot_bytes"][indexes]
        for at in np.flatnonzero(has_more | (records.shape[1] > size)):
            try:
                whole[indexes[at]] = layout.decode(records[at].tobytes())
            except ValueError:
                is_read[indexes[at]] = False
    if not len(read := np.flatnonzero(is_read)):
        return
    rows, times_s = data[read].view(layout.row_type)[:, 0], batch.times_s(start_ns)[read]
    is_first = np.r_[True, np.diff(rows["number"]) != 1] | np.isin(read, list(whole))
    for start, stop in pairwise([*np.flatnonzero(is_first).tolist(), len(rows)]):
        of_first = (tick.tuning, tick.snapshot) if (tick := whole.get(read[start])) else ()
        yield Stretch(times_s[start:stop], rows[start:stop], *of_first)
