"""A digest of the code and the constants that numba would compile into a function.

It follows the loaded objects, not import statements, so it does not matter how a value was imported
or computed, nor whether a file was edited after its import.
"""

import dis
import hashlib
import inspect
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import llvmlite
import numba
import numpy as np

# These are identified by their versions, and their code is not followed.
_LIBRARIES = {"llvmlite", "numba", "numpy", *sys.stdlib_module_names}
_VERSIONS = sys.version_info[:2], llvmlite.__version__, numba.__version__, np.__version__


class _Seen(dict[Any, int]):
    libraries = _LIBRARIES


def fingerprint(*values: Any, skip: str = "") -> str:
    """Return a digest of functions and values, which is the same in every process and install.

    The code of the package `skip` is not followed.
    """
    seen = _Seen()
    seen.libraries = _LIBRARIES | {skip} if skip else _LIBRARIES
    parts = _describe((_VERSIONS, values), (), seen)
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()


def functions_in(function: Callable[..., Any]) -> list[Any]:
    """Return the functions that its fingerprint covers."""
    deque(_describe(function, (), seen := _Seen()), maxlen=0)
    return list(dict.fromkeys(value for value, _ in seen if isinstance(value, FunctionType)))


@cache
def file_digest(path: Path) -> str:
    """Return the digest of a source file. Code typed at a prompt has no file, and gives ''."""
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else ""


def _describe(value: Any, attributes: Sequence[str], seen: _Seen) -> Iterator[str]:
    """Yield text that identifies a value. Of a module or a class, only `attributes` count."""
    if isinstance(value, ModuleType | type | FunctionType):
        module = value.__name__ if isinstance(value, ModuleType) else value.__module__
        yield f"{module} {value.__name__}"
        if str(module).partition(".")[0] in seen.libraries:
            return
        if (value, attributes) in seen:
            yield str(seen[value, attributes])  # Closures that differ may have one name.
            return
        seen[value, attributes] = len(seen)
        if isinstance(value, FunctionType):
            yield from _describe_function(value, seen)
        else:
            members = [(name, getattr(value, name, None)) for name in attributes]
            yield from _describe((members, getattr(value, "_fields", ())), attributes, seen)
    elif isinstance(value, CodeType):
        yield f"{value.co_code.hex()} {value.co_names}"
        yield from _describe(value.co_consts, (), seen)
    elif isinstance(value, np.ndarray):  # Its repr is rounded and abridged.
        yield f"{value.dtype} {value.shape} {hashlib.sha256(value.tobytes()).hexdigest()}"
    elif isinstance(value, tuple | list):
        yield f"{len(value)} {getattr(value, '_fields', '')}"
        for item in value:
            yield from _describe(item, attributes, seen)
    elif isinstance(value, set | frozenset):  # Their order differs between processes.
        yield repr(sorted(map(repr, value)))
    elif hasattr(value, "__wrapped__"):  # An intrinsic, or a function under numba.njit.
        yield from _describe(inspect.unwrap(value), (), seen)
    elif not inspect.isdatadescriptor(value):  # A property's repr is its address.
        yield f"{type(value).__name__} {value!r}"


def _describe_function(function: FunctionType, seen: _Seen) -> Iterator[str]:
    code, scope = function.__code__, function.__globals__
    # The file covers what the code does not name: decorators' options, and numba registrations.
    yield file_digest(Path(code.co_filename))
    global_names, attributes = _names(code)
    used = [scope[name] for name in global_names if name in scope]
    enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
    yield from _describe((code, function.__defaults__, used, enclosed), attributes, seen)


@cache
def _names(code: CodeType) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the globals that code reads, and every name that it may read as an attribute."""
    read = {each.argval for each in dis.get_instructions(code) if each.opname == "LOAD_GLOBAL"}
    names = set(code.co_names)
    for inner in filter(inspect.iscode, code.co_consts):
        inner_read, inner_names = _names(inner)
        read.update(inner_read)
        names.update(inner_names)
    return tuple(sorted(read)), tuple(sorted(names))
