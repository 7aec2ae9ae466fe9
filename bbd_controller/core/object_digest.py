"""A digest of a class or an object that has no source file. It is the same in every process.

It says whether work may resume. So unlike kernels/fingerprint.py, it covers an instance's state,
and neither the libraries' versions nor the rest of a script.
"""

import hashlib
from collections.abc import Iterator, Mapping
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from bbd_controller.core.user_calls import is_users_module

_PLAIN = str, bytes, int, float, complex, type(None), type(...)


def object_digest(value: Any) -> str:
    """Cover the user's code and the data that it reaches. A library's code counts by name only."""
    digest, waiting = hashlib.sha256(), [value]
    seen: dict[int, Any] = {}  # It keeps them, so that no id is used again.
    while waiting:
        if isinstance(value := waiting.pop(), _PLAIN):
            digest.update(value if isinstance(value, bytes) else f"{value!r},".encode())
        elif isinstance(value, tuple):
            waiting += [len(value), *value]
        elif id(value) not in seen:
            seen[id(value)] = value
            waiting += _parts(value)
    return digest.hexdigest()


def _parts(value: Any) -> list[Any]:
    if isinstance(value, ModuleType):
        return [value.__name__]
    if isinstance(value, type | FunctionType) and not is_users_module(value.__module__):
        return [value.__module__, value.__qualname__]
    if isinstance(value, type):
        return [value.__name__, value.__bases__, *sorted(_members(value))]
    if isinstance(value, FunctionType):
        scope = value.__globals__
        used = {name: scope[name] for name in _names(value.__code__) if name in scope}
        return [value.__code__, value.__defaults__, value.__kwdefaults__, used, *_enclosed(value)]
    if isinstance(value, CodeType):
        return [value.co_code, value.co_names, value.co_consts]
    if isinstance(value, staticmethod | classmethod | property):
        return [value.fget if isinstance(value, property) else value.__func__]
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        return [str(value.dtype), value.shape, value.tobytes()]
    if isinstance(value, Mapping | list):
        return list(value.items() if isinstance(value, Mapping) else value)
    if isinstance(value, set | frozenset):  # Their order differs between processes.
        return sorted(map(repr, value))
    try:
        return list(value.__reduce_ex__(4)[:3])
    except Exception:  # It cannot be pickled, as a lock cannot.
        return [type(value)]


def _members(kind: type) -> Iterator[tuple[str, Any]]:
    """Leave out what Python and libraries add to a class, except the fields of its settings."""
    for name, member in vars(kind).items():
        is_own = isinstance(member, FunctionType) or not name.startswith("__")
        if is_own or name == "__pydantic_fields__":
            yield name, member


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)


def _enclosed(function: FunctionType) -> Iterator[Any]:
    for cell in function.__closure__ or ():
        try:
            yield cell.cell_contents
        except ValueError:  # The variable is not assigned yet.
            yield None
