"""Generates the function that writes a message type as little-endian CDR.

The serializer of `rosbags` makes a call for each number, after a pass that finds the size. This
one packs all the numbers between two strings or lists at once.
"""

import struct
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from typing import Any

import numpy as np

from bbd_controller.messages.type_store import CODES, STRING, Field, fields

HEADER = b"\0\1\0\0"


def padding(at: int, size: int) -> int:
    """Return the bytes before a number of this size. Alignment counts from the header's end."""
    return (len(HEADER) - at) % size


def _packers(codes: str) -> tuple[Callable[..., bytes], ...]:
    """Return a function that packs these numbers, for each position in the data modulo 8."""
    packers = []
    for start in range(8):
        layout = "<"
        for code in codes:
            at = start + struct.calcsize(layout)
            layout += "x" * padding(at, struct.calcsize(f"<{code}")) + code
        packers.append(struct.Struct(layout).pack)
    return tuple(packers)


def _string(text: str, at: int) -> bytes:
    data = text.encode() + b"\0"
    return bytes(padding(at, 4)) + struct.pack("<I", len(data)) + data


_short_string = lru_cache(1024)(_string)  # The names of frames and joints recur.


def _statements(type_name: str, owner: str, names: dict[str, Any]) -> Iterator[str]:
    """Yield the lines that add the message `owner` to `data`. What they call goes in `names`."""
    numbers: list[tuple[str, str]] = []  # The code and the expression of each that is unwritten.

    def write_numbers() -> Iterator[str]:
        if numbers:
            codes, values = zip(*numbers, strict=True)
            names[name := f"pack_{len(names)}"] = _packers("".join(codes))
            yield f"data += {name}[len(data) & 7]({', '.join(values)})"
            numbers.clear()

    for field in fields(type_name):
        value = f"{owner}.{field.path}"
        if field.kind in CODES and not field.is_list:
            numbers.append((CODES[field.kind], value))
            continue
        if field.is_list and not field.length:
            numbers.append(("I", f"len({value})"))
        yield from write_numbers()
        yield from _list(field, value, names) if field.is_list else [_write_string(value)]
    yield from write_numbers()


def _write_string(value: str) -> str:
    return f"data += (short_string if len({value}) < 64 else string)({value}, len(data) & 3)"


def _list(field: Field, value: str, names: dict[str, Any]) -> Iterator[str]:
    if field.length:
        yield f"if len({value}) != {field.length}:"
        yield f"    raise ValueError('{field.path} should have {field.length} items')"
    if field.kind in CODES:
        names[field.kind] = dtype = np.dtype(f"<{CODES[field.kind]}")
        yield f"if len({value}):"
        if dtype.itemsize > 1:
            yield f"    data += b'\\0' * (({len(HEADER)} - len(data)) % {dtype.itemsize})"
        yield f"    data += asarray({value}, {field.kind}).tobytes()"
        return
    item = f"{value.partition('.')[0]}_item"
    yield f"for {item} in {value}:"
    lines = [_write_string(item)] if field.kind == STRING else _statements(field.kind, item, names)
    yield from (f"    {line}" for line in lines)


@cache
def encoder(type_name: str) -> Callable[[Any], bytearray]:
    names: dict[str, Any] = {"string": _string, "short_string": _short_string}
    names["asarray"] = np.asarray
    body = f"data = bytearray({HEADER!r})", *_statements(type_name, "message", names), "return data"
    source = "\n    ".join(["def encode(message):", *body])
    exec(compile(source, f"<the encoder of {type_name}>", "exec"), names)
    encode: Callable[[Any], bytearray] = names["encode"]
    return encode
