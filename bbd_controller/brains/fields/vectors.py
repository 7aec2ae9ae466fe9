"""What fields need of `Lanes` beyond loads and stores. No index is checked."""

from typing import Any

from llvmlite import ir
from numba.core import types
from numba.extending import intrinsic

from bbd_controller.brains.darwin.wiring import LANES
from bbd_controller.core.lanes import LanesType

_KIND = LanesType(LANES)
_I32 = ir.IntType(32)


@intrinsic
def spread(context: Any, array: Any, at: Any) -> Any:
    """Give every lane the value array[at]."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(array)(context, builder, args[0]).data
        number = builder.load(builder.gep(data, [args[1]]))
        return context.cast(builder, number, types.float32, _KIND)

    return _KIND(array, types.intp), emit


@intrinsic
def total(context: Any, lanes: Any) -> Any:
    """The sum of the lanes, by halves, in an order that no CPU changes."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value, half = args[0], LANES // 2
        while half:
            partners = ir.Constant(ir.VectorType(_I32, LANES), [n ^ half for n in range(LANES)])
            value = builder.fadd(value, builder.shuffle_vector(value, value, partners))
            half //= 2
        return builder.extract_element(value, _I32(0))

    return types.float32(lanes), emit
