"""The vector registers of the CPU that numba compiles for. No result depends on them."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, config, types
from numba.core.codegen import get_host_cpu_features

from bbd_controller.kernels.lanes import primitive

_FEATURES = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
# How many there are, and the float32 in each. The last are SSE's.
_KINDS = {"+avx512f": (32, 16), "+avx": (16, 8), "+neon": (32, 4), "": (16, 4)}
REGISTERS, REGISTER_LANES = next(kind for name, kind in _KINDS.items() if name in _FEATURES)
_LEAST, _MOST = 2, 8


@primitive(lambda like: [like] * _LEAST)
def accumulators(context: Any, like: Any) -> Any:
    """Return an unset array of as many values as fill half of the registers, and at least two.

    Sums that advance together share their loads, and hide each other's latency. The array stays in
    registers if the loops that index it have constant lengths.
    """
    fitting = REGISTERS // 2 // max(like.width // REGISTER_LANES, 1)
    kind = types.NestedArray(like, (min(max(fitting, _LEAST), _MOST),))

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        array, (count,) = context.make_array(kind)(context, builder), kind.shape
        data = cgutils.alloca_once(builder, ir.ArrayType(context.get_data_type(like), count))
        first, size = cgutils.gep_inbounds(builder, data, 0, 0), cgutils.intp_t(4 * like.width)
        shape = [cgutils.intp_t(count)]
        context.populate_array(
            array, data=first, shape=shape, strides=[size], itemsize=size, meminfo=None
        )
        return array._getvalue()

    return kind(like), emit
