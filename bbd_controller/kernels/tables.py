"""Read-only tables that all agents share. Their size is no part of a layout, nor of a kernel."""

import ctypes
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import types
from numba.extending import lower_builtin, type_callable
from numpy.typing import ArrayLike

_TABLES: dict[bytes, np.ndarray] = {}  # Never freed: a population holds only the address.


def share(values: ArrayLike) -> int:
    """Return the address of the values as float32, for an `int` field in this process."""
    data = np.asarray(values, np.float32).tobytes()
    return int(_TABLES.setdefault(data, np.frombuffer(data, np.float32)).ctypes.data)


def read(table: int, index: int) -> Any:
    """In an equation, return an entry of a shared table. The index is not checked."""
    return np.float32(ctypes.c_float.from_address(table + 4 * index).value)


type_callable(read)(lambda _: lambda table, index: types.float32(types.int64, types.int64))


@lower_builtin(read, types.int64, types.int64)
def _load(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.load(
        builder.gep(builder.inttoptr(args[0], ir.FloatType().as_pointer()), args[1:])
    )
