"""Vector loads, stores and reductions on flat arrays of units. No index is checked."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from bbd_controller.kernels.lanes import LanesType

LANES = 16  # Units that a kernel updates at once.
_KIND = LanesType(LANES)
_I32 = ir.IntType(32)
_FLOATS = ir.VectorType(ir.FloatType(), LANES)


def _address(context: Any, builder: Any, kind: Any, array: Any, at: Any) -> Any:
    return builder.gep(context.make_array(kind)(context, builder, array).data, [at])


@intrinsic
def splat(context: Any, number: Any) -> Any:
    return _KIND(_KIND), lambda _, __, ___, args: args[0]


@intrinsic
def load(context: Any, array: Any, at: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, array, *args)
        return builder.load(builder.bitcast(address, _FLOATS.as_pointer()), align=4)

    return _KIND(array, types.intp), emit


@intrinsic
def store(context: Any, array: Any, at: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, array, *args[:2])
        builder.store(args[2], builder.bitcast(address, _FLOATS.as_pointer()), align=4)

    return types.void(array, types.intp, _KIND), emit


@intrinsic
def pick(context: Any, array: Any, first: Any, indices: Any, at: Any) -> Any:
    """Give lane n the value array[first + indices[at + n]]."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values = _address(context, builder, array, *args[:2])
        chosen = _address(context, builder, indices, *args[2:])
        result = ir.Constant(_FLOATS, ir.Undefined)
        for lane in map(_I32, range(LANES)):
            index = builder.zext(builder.load(builder.gep(chosen, [lane])), cgutils.intp_t)
            value = builder.load(builder.gep(values, [index]))
            result = builder.insert_element(result, value, lane)
        return result

    return _KIND(array, types.intp, indices, types.intp), emit


@intrinsic
def entry(context: Any, array: Any, at: Any) -> Any:
    """Return array[at]. An integer is widened to an index."""
    kind = types.intp if isinstance(array.dtype, types.Integer) else array.dtype

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value = builder.load(_address(context, builder, array, *args))
        return context.cast(builder, value, array.dtype, kind)

    return kind(array, types.intp), emit


@intrinsic
def largest(context: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        best = args[0]
        for step in (8, 4, 2, 1):
            partners = ir.Constant(ir.VectorType(_I32, LANES), [n ^ step for n in range(LANES)])
            other = builder.shuffle_vector(best, best, partners)
            best = builder.select(builder.fcmp_ordered(">", best, other), best, other)
        return builder.extract_element(best, _I32(0))

    return types.float32(_KIND), emit


@intrinsic
def lane_bits(context: Any, mask: Any) -> Any:
    """Return a number whose bit n says whether the mask holds in lane n."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.zext(builder.bitcast(args[0], ir.IntType(LANES)), ir.IntType(64))

    return types.int64(mask), emit


@intrinsic
def count_bits(context: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, args: builder.ctpop(args[0])


@intrinsic
def broadcast(context: Any, array: Any, at: Any) -> Any:
    """Give every lane the value array[at]."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(array)(context, builder, args[0]).data
        number = builder.load(builder.gep(data, [args[1]]))
        return context.cast(builder, number, types.float32, _KIND)

    return _KIND(array, types.intp), emit


@intrinsic
def total(context: Any, lanes: Any) -> Any:
    """Sum the lanes pairwise, in the same order on every CPU."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value, half = args[0], LANES // 2
        while half:
            partners = ir.Constant(ir.VectorType(_I32, LANES), [n ^ half for n in range(LANES)])
            value = builder.fadd(value, builder.shuffle_vector(value, value, partners))
            half //= 2
        return builder.extract_element(value, _I32(0))

    return types.float32(lanes), emit
