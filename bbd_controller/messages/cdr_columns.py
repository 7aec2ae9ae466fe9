"""Decodes many CDR messages of one type at once, into an array for each field."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from bbd_controller.core.errors import UserError
from bbd_controller.core.signals import NS_PER_S
from bbd_controller.messages import cdr
from bbd_controller.messages.cdr_encoder import HEADER
from bbd_controller.messages.cdr_layout import Layout
from bbd_controller.messages.type_store import CODES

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
        layout = Layout(message, rows.shape[1])
        structures = group[:, np.flatnonzero(layout.is_structure)]
        if not (is_alike := (structures == structures[0]).all(axis=1)).all():
            unread += _partition(numbers[~is_alike], structures[~is_alike])
            numbers, group = numbers[is_alike], group[is_alike]
        order = "<" if group[0, 1] else ">"
        for owner, name, field, span in layout.numbers:
            values = group[:, span].view(order + CODES[field.kind]).T
            values = values.view(np.uint8) > 0 if field.kind == "bool" else values
            setattr(owner, name, values if field.is_list else values[0])
        yield numbers, message


def _partition(numbers: np.ndarray, keys: np.ndarray) -> list[np.ndarray]:
    """Return the numbers that have each distinct row of `keys`."""
    parts: dict[bytes, list[int]] = {}
    for number, key in zip(numbers.tolist(), keys, strict=True):
        parts.setdefault(key.tobytes(), []).append(number)
    return [np.array(part) for part in parts.values()]
