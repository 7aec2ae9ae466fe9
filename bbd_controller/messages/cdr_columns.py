"""Decodes many CDR messages of one type at once, into an array for each field."""

from collections.abc import Iterator
from functools import reduce
from typing import Any

import numpy as np

from bbd_controller.core.errors import UserError
from bbd_controller.core.signals import NS_PER_S
from bbd_controller.messages import cdr
from bbd_controller.messages.cdr_encoder import HEADER, padding
from bbd_controller.messages.type_store import CODES, STRING, Field, fields

STAMP_END = len(HEADER) + 8


def stamps_s(heads: np.ndarray) -> np.ndarray:
    """Return the stamps of messages that have a header, from rows of their first bytes."""
    words = heads[:, len(HEADER) : STAMP_END]
    seconds, nanoseconds = np.where(heads[:, 1:2], words.view("<u4"), words.view(">u4")).T
    return np.asarray(seconds.astype(np.int32) + nanoseconds / NS_PER_S)


def parse_all(rows: np.ndarray, type_name: str) -> Iterator[tuple[np.ndarray, Any]]:
    """Decode messages of one size, which are rows of bytes.

    Yields the row numbers of messages that differ only in their numbers, and a message in which
    each number has become an array, with those rows as its last axis. For a row that cannot be
    decoded it yields the UserError instead.
    """
    unread = [np.arange(len(rows))]
    while unread:
        if not len(numbers := unread.pop()):
            continue
        try:
            message = cdr.parse(rows[numbers[0]].tobytes(), type_name)
        except UserError as error:
            yield numbers[:1], error
            unread.append(numbers[1:])
            continue
        group = rows if len(numbers) == len(rows) else rows[numbers]
        layout = _Layout(message, rows.shape[1])
        structures = group[:, np.flatnonzero(layout.is_structure)]
        if not (is_alike := (structures == structures[0]).all(axis=1)).all():
            unread += _partition(numbers[~is_alike], structures[~is_alike])
            numbers, group = numbers[is_alike], group[is_alike]
        order = "<" if group[0, 1] else ">"
        for owner, field, span in layout.numbers:
            values = group[:, span].view(order + CODES[field.kind]).T
            values = values.view(np.uint8) > 0 if field.kind == "bool" else values
            setattr(owner, field.path.rpartition(".")[2], values if field.is_list else values[0])
        yield numbers, message


def _partition(numbers: np.ndarray, keys: np.ndarray) -> list[np.ndarray]:
    """Return the numbers that have each distinct row of `keys`."""
    parts: dict[bytes, list[int]] = {}
    for number, key in zip(numbers.tolist(), keys, strict=True):
        parts.setdefault(key.tobytes(), []).append(number)
    return [np.array(part) for part in parts.values()]


class _Layout:
    """Where a message's numbers lie in its data."""

    def __init__(self, message: Any, size: int) -> None:
        self.numbers: list[tuple[Any, Field, slice]] = []  # With the message that each is in.
        self.is_structure = np.zeros(size, bool)  # The byte order, the lengths and the strings.
        self.is_structure[:2], self._at = True, len(HEADER)
        self._add(message)

    def _take(self, size: int, count: int = 1) -> slice:
        start = self._at + (padding(self._at, size) if count else 0)
        self._at = start + size * count
        return slice(start, self._at)

    def _add(self, message: Any) -> None:
        for field in fields(message.__msgtype__):
            *parents, name = field.path.split(".")
            if (value := getattr(owner := reduce(getattr, parents, message), name, None)) is None:
                continue  # The field is newer than the message's distribution.
            items = value if field.is_list else [value]
            if field.is_list and not field.length:
                self.is_structure[self._take(4)] = True
            if field.kind in CODES:
                span = self._take(np.dtype(CODES[field.kind]).itemsize, len(items))
                self.numbers.append((owner, field, span))
            elif field.kind == STRING:
                for text in items:
                    self.is_structure[self._take(4)] = True
                    self.is_structure[self._take(1, len(text.encode()) + 1)] = True
            else:
                for item in items:
                    self._add(item)
