"""Where the numbers of a message lie in its CDR, and writing those of a `Form` in place."""

import struct
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from bbd_controller.core.signals import NS_PER_S
from bbd_controller.messages.cdr_encoder import HEADER, encoder, padding
from bbd_controller.messages.conversions import set_stamp
from bbd_controller.messages.forms import Form
from bbd_controller.messages.type_store import CODES, STRING, Field, fields

# Takes a stamp in ns and a value. What it returns may be overwritten by the next call.
Encode: TypeAlias = Callable[[int, Any], bytearray]


def _owner(message: Any, path: str) -> tuple[Any, str]:
    *parents, name = path.split(".")
    return reduce(getattr, parents, message), name


class Place(NamedTuple):
    owner: Any  # The innermost message that has the field.
    name: str
    field: Field
    span: slice


class Layout:
    """Where a message's numbers lie in its data."""

    def __init__(self, message: Any, size: int) -> None:
        self.numbers: list[Place] = []
        self.is_structure = np.zeros(size, bool)  # The byte order, the lengths and the strings.
        self.is_structure[:2], self._at = True, len(HEADER)
        self._add(message)

    def _take(self, size: int, count: int = 1) -> slice:
        start = self._at + (padding(self._at, size) if count else 0)
        self._at = start + size * count
        return slice(start, self._at)

    def _add(self, message: Any) -> None:
        for field in fields(message.__msgtype__):
            owner, name = _owner(message, field.path)
            if (value := getattr(owner, name, None)) is None:
                continue  # The field is newer than the message's distribution.
            items = value if field.is_list else [value]
            if field.is_list and not field.length:
                self.is_structure[self._take(4)] = True
            if field.kind in CODES:
                span = self._take(np.dtype(CODES[field.kind]).itemsize, len(items))
                self.numbers.append(Place(owner, name, field, span))
            elif field.kind == STRING:
                for text in items:
                    self.is_structure[self._take(4)] = True
                    self.is_structure[self._take(1, len(text.encode()) + 1)] = True
            else:
                for item in items:
                    self._add(item)

    def packer(self, message: Any, paths: Sequence[str]) -> tuple[Callable[..., None], int]:
        """Return a `pack_into` for these numbers, and its offset. It zeroes what is between."""
        places = {(id(place.owner), place.name): place for place in self.numbers}
        chosen = [places[id(owner), name] for owner, name in (_owner(message, p) for p in paths)]
        codes, at = "<", chosen[0].span.start
        for _, _, field, span in chosen:
            codes, at = f"{codes}{span.start - at}x{CODES[field.kind]}", span.stop
        return struct.Struct(codes).pack_into, chosen[0].span.start


def stamped_encoder(message: Any, fill: Callable[[Any, Any], None], part: Any = None) -> Encode:
    """Return a function that fills and stamps the message, or a part of it, and encodes it."""
    encode, part = encoder(message.__msgtype__), part or message

    def encode_whole(time_ns: int, value: Any) -> bytearray:
        fill(part, value)
        set_stamp(part.header.stamp, time_ns)
        return encode(message)

    if not isinstance(fill, Form):
        return encode_whole
    fill.set_constants(part)
    layout, numbers = Layout(message, len(data := encode(message))), fill.numbers
    pack_stamp, stamp_at = layout.packer(part.header.stamp, ("sec", "nanosec"))
    pack_numbers, numbers_at = layout.packer(part, fill.paths)

    def encode_in_place(time_ns: int, value: Any) -> bytearray:
        pack_stamp(data, stamp_at, time_ns // NS_PER_S, time_ns % NS_PER_S)
        pack_numbers(data, numbers_at, *numbers(value))
        return data

    return encode_in_place
