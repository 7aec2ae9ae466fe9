"""`Lanes`: one float32 for each agent of a block, held in vector registers.

Kernels use it like a number, and `where` in place of `if`. Each operation is a single IEEE 754
instruction with no fast-math flag, so an agent's bytes depend neither on the CPU nor on the width
of its block. Plain numbers are rounded to float32 and copied to every lane.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.extending import _Intrinsic
from numba.core.typeconv import Conversion
from numba.extending import (
    lower_builtin,
    lower_cast,
    models,
    overload,
    register_model,
    type_callable,
)

from bbd_controller.kernels import uncompiled

# For annotations.
Lanes: TypeAlias = Any
Mask: TypeAlias = Any

_F32, _I32 = ir.FloatType(), ir.IntType(32)


class _Primitive(_Intrinsic):
    plain: Callable[..., Any]

    def __call__(self, *arguments: Any) -> Any:
        return self.plain(*arguments)


def primitive(plain: Callable[..., Any], prefer_literal: bool = False) -> Callable[[Any], Any]:
    """Like numba's `intrinsic`, but a call from Python goes to `plain`."""

    def define(definition: Callable[..., Any]) -> Any:
        result = _Primitive(definition.__name__, definition, prefer_literal)
        result.plain = plain
        result._register()
        return result

    return define


class LanesType(types.Type):
    def __init__(self, width: int) -> None:
        self.width = width
        self.bitwidth = 32 * width
        super().__init__(f"Lanes{width}")

    def can_convert_from(self, context: Any, other: Any) -> Any:
        return Conversion.safe if isinstance(other, types.Number) else None

    def unify(self, context: Any, other: Any) -> Any:
        return self if isinstance(other, types.Number) else None


class MaskType(types.Type):
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"Mask{width}")


@register_model(LanesType)
@register_model(MaskType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        element = _F32 if isinstance(kind, LanesType) else ir.IntType(1)
        super().__init__(manager, kind, ir.VectorType(element, kind.width))


def _integers(like: Any, value: int) -> Any:
    return ir.Constant(ir.VectorType(_I32, like.type.count), [value] * like.type.count)


@lower_cast(types.Number, LanesType)
def _splat(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    empty = ir.Constant(context.get_value_type(target), ir.Undefined)
    number = context.cast(builder, value, source, types.float32)
    return builder.shuffle_vector(
        builder.insert_element(empty, number, _I32(0)), empty, _integers(empty, 0)
    )


def _common(kinds: Sequence[Any]) -> Any:
    """Return the Lanes type of a mix of lanes and numbers; None for anything else."""
    others = {kind for kind in kinds if not isinstance(kind, types.Number)}
    kind = others.pop() if len(others) == 1 else None
    return kind if isinstance(kind, LanesType) else None


def _llvm(builder: Any, name: str, *values: Any) -> Any:
    vector = values[0].type
    function = cgutils.get_or_insert_function(
        builder.module,
        ir.FunctionType(vector, [vector] * len(values)),
        f"llvm.{name}.v{vector.count}f32",
    )
    return builder.call(function, values)


def _define_binary(op: Any, emit: Callable[..., Any], result: Callable[[int], Any]) -> None:
    def typer(left: Any, right: Any) -> Any:
        kind = _common((left, right))
        return None if kind is None else result(kind.width)(kind, kind)

    type_callable(op)(lambda context: typer)
    lower_builtin(op, LanesType, LanesType)(lambda _, builder, __, args: emit(builder, *args))


def _define_unary(op: Any, emit: Callable[..., Any], accepts: type) -> None:
    type_callable(op)(lambda _: lambda kind: kind if isinstance(kind, accepts) else None)
    lower_builtin(op, accepts)(lambda _, builder, __, args: emit(builder, *args))


def _define_logic(op: Any, emit: Callable[..., Any]) -> None:
    type_callable(op)(lambda _: lambda a, b: a if isinstance(a, MaskType) and a == b else None)
    lower_builtin(op, MaskType, MaskType)(lambda _, builder, __, args: emit(builder, *args))


def _remainder(builder: Any, a: Any, b: Any) -> Any:
    return builder.fsub(a, builder.fmul(b, _llvm(builder, "floor", builder.fdiv(a, b))))


def _comparison(symbol: str) -> Callable[..., Any]:
    return lambda builder, left, right: builder.fcmp_ordered(symbol, left, right)  # NaN: false.


for _name, _emit in {
    "add": ir.IRBuilder.fadd,
    "sub": ir.IRBuilder.fsub,
    "mul": ir.IRBuilder.fmul,
    "truediv": ir.IRBuilder.fdiv,
}.items():
    _define_binary(getattr(operator, _name), _emit, LanesType)
    _define_binary(getattr(operator, "i" + _name), _emit, LanesType)
for _name, _symbol in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "=="}.items():
    _define_binary(getattr(operator, _name), _comparison(_symbol), MaskType)
_define_binary(operator.ne, lambda builder, a, b: builder.fcmp_unordered("!=", a, b), MaskType)
_define_binary(operator.mod, _remainder, LanesType)
_define_binary(operator.imod, _remainder, LanesType)
_define_unary(operator.neg, ir.IRBuilder.fneg, LanesType)
_define_unary(abs, lambda builder, x: _llvm(builder, "fabs", x), LanesType)
_define_unary(operator.invert, ir.IRBuilder.not_, MaskType)
_define_logic(operator.and_, ir.IRBuilder.and_)
_define_logic(operator.or_, ir.IRBuilder.or_)


@overload(operator.ipow, prefer_literal=True, jit_options={"_nrt": False, "forceinline": True})
@overload(operator.pow, prefer_literal=True, jit_options={"_nrt": False, "forceinline": True})
def _power(base: Any, power: Any) -> Any:
    def by_multiplying(base: Any, power: Any) -> Any:
        result = 1.0
        for _ in range(abs(power)):
            result = result * base
        return 1 / result if power < 0 else result

    is_whole = isinstance(base, LanesType) and isinstance(power, types.Integer)
    return by_multiplying if is_whole else None


@primitive(uncompiled.fma)
def fma(context: Any, a: Any, b: Any, c: Any) -> Any:
    """Return a * b + c, rounded once.

    CPUs without the instruction get the same bytes, more slowly.
    """
    if (kind := _common((a, b, c))) is None:
        return None
    return kind(kind, kind, kind), lambda _, builder, __, args: _llvm(builder, "fma", *args)


def _elementwise(name: str, kind: Any) -> Any:
    if not isinstance(kind, LanesType):
        return None
    return kind(kind), lambda _, builder, __, args: _llvm(builder, name, *args)


@primitive(np.sqrt)
def sqrt(context: Any, x: Any) -> Any:
    """Return the square root."""
    return _elementwise("sqrt", x)


@primitive(np.rint)
def rint(context: Any, x: Any) -> Any:
    """Round to the nearest integer; ties go to the even one."""
    return _elementwise("rint", x)


@primitive(uncompiled.where)
def where(context: Any, mask: Any, yes: Any, no: Any) -> Any:
    """Return `yes` in the trials where the condition `mask` holds, and `no` in the others."""
    if not isinstance(mask, MaskType):
        return None
    kind = LanesType(mask.width)
    return kind(mask, kind, kind), lambda _, builder, __, args: builder.select(*args)


@primitive(lambda mask: bool(np.array(mask).any()))
def any_lane(context: Any, mask: Any) -> Any:
    """Return whether a condition holds in any of the trials that step together.

    Use it only to skip work that would change nothing.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = builder.bitcast(args[0], ir.IntType(mask.width))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return types.boolean(mask), emit


@primitive(uncompiled.xorshift)
def xorshift(context: Any, bits: Any) -> Any:
    """The next state of Marsaglia's xorshift32, on lanes read as 32-bit integers."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        state = builder.bitcast(args[0], _integers(args[0], 0).type)
        for shift, count in ((builder.shl, 13), (builder.lshr, 17), (builder.shl, 5)):
            state = builder.xor(state, shift(state, _integers(state, count)))
        return builder.bitcast(state, args[0].type)

    return bits(bits), emit


@primitive(uncompiled.byte_sum)
def byte_sum(context: Any, bits: Any) -> Any:
    """The sum of the four bytes of each lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        total = builder.bitcast(args[0], _integers(args[0], 0).type)
        for count, keep in ((8, 0x00FF00FF), (16, 0x0000FFFF)):
            mask, high = _integers(total, keep), builder.lshr(total, _integers(total, count))
            total = builder.add(builder.and_(total, mask), builder.and_(high, mask))
        return builder.sitofp(total, args[0].type)

    return bits(bits), emit


@primitive(uncompiled.top_bits)
def top_bits(context: Any, bits: Any) -> Any:
    """The top 24 bits of each lane, as an integer."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        whole = builder.bitcast(args[0], _integers(args[0], 0).type)
        return builder.sitofp(builder.lshr(whole, _integers(whole, 8)), args[0].type)

    return bits(bits), emit
