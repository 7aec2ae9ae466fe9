"""Many consecutive messages of a bag as arrays, so that no Python runs for each."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, groupby
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from bbd_controller.core.signals import NS_PER_S
from bbd_controller.messages import cdr, cdr_columns
from bbd_controller.recording.storage import Messages, Topic

BATCH_BYTES, BATCH_MESSAGES = 2**22, 2**15  # A batch is complete once it has either.


def gather(data: bytes, starts: np.ndarray, size: int) -> np.ndarray:
    """Return a row of `size` bytes from each start."""
    windows = np.ndarray(max(len(data) - size + 1, 0), f"V{size}", data, strides=(1,))
    return np.frombuffer(windows[starts], np.uint8).reshape(len(starts), size)


class Batch(NamedTuple):
    """The arrays have an entry for each message, in the order of writing."""

    topics: Sequence[Topic]
    data: bytes
    topic_numbers: np.ndarray  # Indexes of `topics`.
    times_ns: np.ndarray  # Of recording: int64 or uint64.
    starts: np.ndarray  # In `data`. They rise, so they also order the parts of a batch.
    sizes: np.ndarray

    def messages(self) -> Messages:
        topics, data, (_, _, *arrays) = self.topics, self.data, self
        for number, time_ns, start, size in zip(*(each.tolist() for each in arrays), strict=True):
            yield topics[number], time_ns, data[start : start + size]

    def message(self, index: int) -> bytes:
        return self.data[self.starts[index] : self.starts[index] + self.sizes[index]]

    def select(self, index: np.ndarray | slice) -> "Batch":
        topics, data, *arrays = self
        return Batch(topics, data, *(each[index] for each in arrays))

    def split(self, key: Callable[[Topic], str]) -> Iterator[tuple[str, "Batch"]]:
        """Yield each key of the topics with its messages, in the order in which they first come."""
        of_topic, numbers = np.zeros(len(self.topics), int), dict[str, int]()
        for topic in np.flatnonzero(np.bincount(self.topic_numbers)).tolist():
            of_topic[topic] = numbers.setdefault(key(self.topics[topic]), len(numbers))
        keys = list(numbers)
        for number, indexes in _groups(of_topic[self.topic_numbers]):
            yield keys[number], self if len(keys) == 1 else self.select(indexes)

    def times_s(self, start_ns: int) -> np.ndarray:
        """Return the seconds since a time. In halves, the difference is exact and has a sign."""
        high, low = (part.astype(np.int64) for part in (self.times_ns >> 32, self.times_ns % 2**32))
        start_high, start_low = divmod(start_ns, 2**32)
        return np.asarray(((high - start_high) * 2.0**32 + (low - start_low)) / NS_PER_S)

    def heads(self, size: int) -> tuple[np.ndarray, np.ndarray]:
        """Return which messages have that many bytes, and those bytes of them."""
        return (is_long := self.sizes >= size), gather(self.data, self.starts[is_long], size)

    def stamps_s(self, type_name: str) -> np.ndarray:
        """Return the stamp in each standard message's header, or NaN."""
        stamps_s = np.full(len(self.starts), np.nan)
        if cdr.has_header(type_name):
            is_long, heads = self.heads(cdr_columns.STAMP_END)
            stamps_s[is_long] = cdr_columns.stamps_s(heads)
        return stamps_s

    def parse(self, type_name: str) -> Iterator[tuple[np.ndarray, Any]]:
        """Yield indexes, and those messages as one of arrays, or a UserError; see `parse_all`."""
        for size, indexes in _groups(self.sizes):
            rows = gather(self.data, self.starts[indexes], size)
            for numbers, message in cdr_columns.parse_all(rows, type_name):
                yield indexes[numbers], message


Batches: TypeAlias = Iterator[Batch]


def _groups(values: np.ndarray) -> list[tuple[int, np.ndarray]]:
    """Return each distinct value with its indexes, in the order in which they first come."""
    if not len(values):
        return []
    order = np.argsort(values.astype(np.min_scalar_type(values.max())), kind="stable")
    parts = np.split(order, np.flatnonzero(np.diff(values[order])) + 1)
    return [(int(values[part[0]]), part) for part in sorted(parts, key=lambda part: part[0])]


def batched(messages: Messages) -> Batches:
    """If `messages` raises an error, those before it are yielded first."""
    held, size = [], 0
    try:
        for message in messages:
            held.append(message)
            size += len(message[2])
            if size >= BATCH_BYTES or len(held) == BATCH_MESSAGES:
                batch, held, size = _joined(held), [], 0
                yield batch
    except Exception:
        yield from [_joined(held)] if held else ()
        raise
    yield from [_joined(held)] if held else ()


def condensed(batches: Batches, is_read: Callable[[Topic], bool]) -> Batches:
    """Join batches of a few large messages, of which some are needed only up to their stamp.

    Each topic of a batch takes as long as a hundred messages do one by one.
    """

    def shortened(batch: Batch) -> Messages:
        is_whole = np.array([*map(is_read, batch.topics)])[batch.topic_numbers]
        heads = np.minimum(batch.sizes, cdr_columns.STAMP_END)
        return batch._replace(sizes=np.where(is_whole, batch.sizes, heads)).messages()

    def kind(batch: Batch) -> tuple[bool, str]:
        return len(batch.starts) < 100 * len(batch.topics), batch.times_ns.dtype.char

    for (is_sparse, _), alike in groupby(batches, kind):
        if is_sparse:
            yield from batched(chain.from_iterable(map(shortened, alike)))
        else:
            yield from alike


def _joined(messages: list[tuple[Topic, int, bytes]]) -> Batch:
    topics, times_ns, parts = zip(*messages, strict=True)
    numbers = {topic: number for number, topic in enumerate(dict.fromkeys(topics))}
    sizes = np.fromiter(map(len, parts), int)
    starts = np.cumsum(sizes + 1) - sizes - 1  # A byte apart, so that they rise past an empty one.
    of_messages = np.fromiter(map(numbers.get, topics), int)
    times = np.array(times_ns, np.int64 if min(times_ns) < 0 else np.uint64)
    return Batch(list(numbers), b"\0".join(parts), of_messages, times, starts, sizes)
