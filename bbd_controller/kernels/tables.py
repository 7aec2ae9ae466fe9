"""Read-only tables that all agents share. Their size is no part of a layout, nor of a kernel."""

import ctypes
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import types
from numba.extending import lower_builtin, type_callable
from numpy.typing import ArrayLike

from bbd_controller.kernels.lanes import primitive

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


def _read_each(table: int, index: Any) -> Any:
    return np.array([read(table, int(each)) for each in index.tolist()]).view(type(index))


@primitive(_read_each)
def read_each(context: Any, table: Any, index: Any) -> Any:
    """Like `read`, where each agent has an index of its own."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        result, whole = args[1], builder.fptosi(args[1], ir.VectorType(ir.IntType(32), index.width))
        for lane in map(ir.IntType(32), range(index.width)):
            value = _load(context, builder, None, (args[0], builder.extract_element(whole, lane)))
            result = builder.insert_element(result, value, lane)
        return result

    return index(types.int64, index), emit
