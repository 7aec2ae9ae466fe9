"""A list for each agent of a block, in a field whose rows are entries of several numbers.

Work on the lists takes as long as the longest one, where work on all their entries would take as
long as all of them together.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types

from bbd_controller.kernels.lanes import primitive

_I32 = ir.IntType(32)


@primitive(lambda counts: int(np.array(counts).max()))
def most(context: Any, counts: Any) -> Any:
    """Return the largest of the agents' whole numbers, as an integer."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        whole = builder.fptosi(args[0], ir.VectorType(_I32, counts.width))
        name, kind = (
            f"llvm.vector.reduce.smax.v{counts.width}i32",
            ir.FunctionType(_I32, [whole.type]),
        )
        largest = builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [whole])
        return builder.sext(largest, cgutils.intp_t)

    return types.intp(counts), emit


def _put(rows: Any, index: Any, mask: Any, entry: Any) -> None:
    (agents,) = np.array(mask).nonzero()
    entries = np.array(np.broadcast_arrays(index, *entry)[1:])
    rows.array[np.array(index, int)[agents], :, agents] = entries[:, agents].T


@primitive(_put)
def put(context: Any, rows: Any, index: Any, mask: Any, entry: Any) -> Any:
    """Where the mask holds, set the agent's own row to a tuple. The index is not checked."""
    width, columns = mask.width, rows.shape[1]

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        floats, word = ir.FloatType().as_pointer(), ir.IntType(64)
        target = builder.bitcast(context.make_array(rows)(context, builder, args[0]).data, floats)
        at, *values = (
            builder.bitcast(cgutils.alloca_once_value(builder, each), floats)
            for each in (args[1], *cgutils.unpack_tuple(builder, args[3]))
        )
        bits = builder.zext(builder.bitcast(args[2], ir.IntType(width)), word)
        left = cgutils.alloca_once_value(builder, bits)
        with cgutils.for_range(builder, builder.ctpop(bits)):
            bits = builder.load(left)
            builder.store(builder.and_(bits, builder.sub(bits, word(1))), left)
            lane = builder.cttz(bits, cgutils.true_bit)
            row = builder.fptosi(builder.load(builder.gep(at, [lane])), word)
            first = builder.gep(
                target, [builder.add(builder.mul(row, word(columns * width)), lane)]
            )
            for column, value in enumerate(values):
                number = builder.load(builder.gep(value, [lane]))
                builder.store(number, builder.gep(first, [word(column * width)]))

    return types.void(rows, index, mask, types.UniTuple(index, columns)), emit
