"""The definitions of ROS's standard message types, without ROS."""

from collections.abc import Iterator
from functools import cache, partial
from typing import Any, NamedTuple

from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_typestore
from rosbags.typesys.store import Typestore

STRING = "string"
# Codes of the struct module, with standard sizes.
CODES = {"bool": "?", "byte": "b", "char": "B", "float32": "f", "float64": "d"}
CODES |= {"int8": "b", "int16": "h", "int32": "i", "int64": "q"}
CODES |= {f"u{name}": code.upper() for name, code in CODES.items() if name.startswith("int")}


class Field(NamedTuple):
    path: str  # Such as "header.stamp.sec".
    kind: str  # Of the value, or of each item: a key of CODES, STRING or a message type.
    is_list: bool = False
    length: int = 0  # Of a list whose length is fixed.


@cache
def store_of(distribution: Stores) -> Typestore:
    return get_typestore(distribution)


jazzy = partial(store_of, Stores.ROS2_JAZZY)


@cache
def fields(type_name: str) -> tuple[Field, ...]:
    """Return a type's fields in CDR's order, with those of a nested message in its place."""
    _, named = jazzy().fielddefs[type_name]
    return tuple(field for name, described in named for field in _flattened(name, *described))


def _flattened(name: str, node: Nodetype, detail: Any) -> Iterator[Field]:
    if node == Nodetype.NAME:
        yield from (field._replace(path=f"{name}.{field.path}") for field in fields(detail))
    elif node == Nodetype.BASE:
        yield Field(name, detail[0])
    else:
        (inner_node, inner), length = detail
        kind = inner if inner_node == Nodetype.NAME else inner[0]
        yield Field(name, kind, True, length if node == Nodetype.ARRAY else 0)
