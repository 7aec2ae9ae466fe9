"""Compiling equations for a population's layout, or for plain arrays."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from numba.core import cgutils, types
from numba.extending import intrinsic, models, register_jitable, register_model

from bbd_controller.kernels.cache import load_or_compile
from bbd_controller.kernels.inlining import EquationCompiler
from bbd_controller.kernels.lanes import LanesType

# One block of a Population as equations see it: every field is an attribute holding Lanes.
Block: TypeAlias = Any
Equation: TypeAlias = Callable[[Block], None]
_Function = TypeVar("_Function", bound=Callable[..., Any])


def equation(function: _Function) -> _Function:
    """Mark a function as part of kernels: it is inlined into them.

    It cannot allocate, raise, or define inner functions.
    """
    options = {"forceinline": True, "error_model": "numpy", "_nrt": False}
    no_wrappers = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    register = register_jitable(**options, **no_wrappers, pipeline_class=EquationCompiler)
    return cast(_Function, register(function))


@equation
def do_nothing(block: Block) -> None:
    pass


@cache
def chain(*steps: Equation) -> Equation:
    """Return an equation that applies each of `steps` in turn."""
    steps = tuple(step for step in steps if step is not do_nothing)
    if len(steps) < 2:
        return steps[0] if steps else do_nothing

    @intrinsic  # numba cannot loop over functions, so the calls are emitted directly.
    def call_each(context: Any, block: Any) -> Any:
        functions = [context.resolve_value_type(step) for step in steps]
        calls = [(each, each.get_call_type(context, (block,), {})) for each in functions]

        def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
            for function, call in calls:
                context.get_function(function, call)(builder, args)

        return types.void(block), emit

    def in_turn(block: Block) -> None:
        call_each(block)

    return equation(in_turn)


@intrinsic(prefer_literal=True)
def member(context: Any, block: Any, name: Any) -> Any:
    """Return a block's field by a name that is constant at compile time."""
    if not isinstance(name, types.StringLiteral):
        return None

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        get = context.get_getattr(block, name.literal_value)
        return get(context, builder, block, args[0], name.literal_value)

    return block.typeof(name.literal_value)(block, name), emit


@intrinsic
def copy_where(context: Any, mask: Any, target: Any, source: Any) -> Any:
    """Copy every field of some agents between two blocks of one layout, which has no `int`."""
    if target != source:
        return None

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        lanes = context.get_value_type(LanesType(mask.width)).as_pointer()
        rows = context.get_constant(types.intp, target.size // (4 * mask.width))
        with cgutils.for_range(builder, rows) as loop:
            into, out_of = (builder.gep(builder.bitcast(a, lanes), [loop.index]) for a in args[1:])
            new, old = builder.load(out_of, align=4), builder.load(into, align=4)
            builder.store(builder.select(args[0], new, old), into, align=4)

    return types.void(mask, target, source), emit


@cache
def compile_kernel(step: Equation, dtype: np.dtype[Any]) -> Callable[[np.ndarray], None]:
    """Return a function that applies `step` to each block of an array, without the GIL."""

    def kernel(blocks: np.ndarray) -> None:
        for index in range(len(blocks)):
            step(_as_block(blocks[index]))

    kernel.__name__ = step.__name__
    return load_or_compile(kernel, (numba.from_dtype(dtype)[::1],), step.__module__, str(dtype))


def compiled(function: Callable[..., Any], *examples: Any) -> Callable[..., Any]:
    """Return a function of plain arrays, compiled for the examples' types. It cannot allocate."""
    kinds = tuple(map(numba.typeof, examples))
    return load_or_compile(function, kinds, function.__module__, str(kinds))


class _BlockType(types.Record):
    def __repr__(self) -> str:
        return "Block"  # numba formats every type in every pass, and a record's text is long.

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype((np.void, self.size))  # numba asks for one, and NumPy has none for Lanes.


register_model(_BlockType)(models.RecordModel)


def _with_lanes(kind: Any) -> Any:
    """Return the type of the same memory, with each trailing agent axis read as Lanes."""
    if isinstance(kind, types.Record):
        fields = [
            (name, {"type": _with_lanes(member), "offset": kind.offset(name)})
            for name, member in kind.members
        ]
        return _BlockType(fields, kind.size, aligned=False)
    if not isinstance(kind, types.NestedArray):
        return kind
    *shape, width = kind.shape
    if not shape:
        return LanesType(width)
    rows = types.NestedArray(LanesType(width), tuple(shape))
    rows.aligned = False  # LLVM would otherwise assume alignment to a whole vector.
    return rows


@intrinsic
def _as_block(context: Any, record: Any) -> Any:
    return _with_lanes(record)(record), lambda _, __, ___, args: args[0]
