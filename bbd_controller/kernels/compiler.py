"""Compiling equations for a population's layout, or for plain arrays."""

from collections.abc import Callable
from functools import cache, partial
from operator import attrgetter
from types import FunctionType
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from numba.core import types
from numba.extending import intrinsic, models, register_jitable, register_model

from bbd_controller.core.user_calls import CodeError, place_of, user_line
from bbd_controller.kernels import uncompiled
from bbd_controller.kernels.cache import load_or_compile
from bbd_controller.kernels.fingerprint import fingerprint, functions_in
from bbd_controller.kernels.inlining import EquationCompiler, UsersEquationCompiler
from bbd_controller.kernels.lanes import LanesType, primitive

# One block of a Population as equations see it: every field is an attribute holding Lanes.
Block: TypeAlias = Any
Equation: TypeAlias = Callable[[Block], None]
_Function = TypeVar("_Function", bound=Callable[..., Any])
_PACKAGE = "bbd_controller"
INT_BYTES = 64  # An `int` field is padded, so that the next still starts on a cache line.
# Users' equations, each with its fingerprint from when it was first compiled, or "".
_USERS: dict[Callable[..., Any], str] = {}
_MARKED: set[Callable[..., Any]] = set()


def equation(function: _Function) -> _Function:
    """Decorate a function so that it is compiled into the kernels that call it.

    It can still be called from Python. It cannot allocate or define inner functions. In a user's
    equation, indices are checked.
    """
    return _register(function, is_inlined=True)


def separate_equation(function: _Function) -> _Function:
    """Like `equation`, but LLVM optimizes it by itself before it may inline it."""
    return _register(function, is_inlined=False)


def _register(function: _Function, is_inlined: bool) -> _Function:
    options = {"forceinline": is_inlined, "error_model": "numpy", "_nrt": False}
    _MARKED.add(function)
    options |= {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    if str(function.__module__).partition(".")[0] == _PACKAGE:
        options["pipeline_class"] = EquationCompiler
    else:
        options |= {"pipeline_class": UsersEquationCompiler, "boundscheck": True}
        _USERS[function] = ""
        vars(function)["_mark"] = _Mark(function)
    return cast(_Function, register_jitable(**options)(function))


class _Mark:
    """Marks a function again when it is unpickled: one from a notebook is sent by value."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def __reduce__(self) -> tuple[Any, ...]:
        return _marked, (self._function,)


def _marked(function: Callable[..., Any]) -> _Mark:
    return _Mark(function if function in _USERS else equation(function))


def is_equation(function: object) -> bool:
    return isinstance(function, FunctionType) and function in _MARKED


def require_equation(function: Callable[..., Any]) -> None:
    if not is_equation(function):
        raise CodeError(f"{place_of(function)}: {function.__name__} should be marked @equation")


@equation
def do_nothing(block: Block) -> None:
    pass


@cache
def chain(*steps: Equation) -> Equation:
    """Return an equation that applies each of `steps` in turn."""
    steps = tuple(step for step in steps if step is not do_nothing)
    if len(steps) < 2:
        return steps[0] if steps else do_nothing

    def loop(block: Block) -> None:
        for step in steps:
            step(block)

    @primitive(loop)  # numba cannot loop over functions, so the calls are emitted directly.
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


@primitive(lambda block, path: attrgetter(path)(block), prefer_literal=True)
def member(context: Any, block: Any, path: Any) -> Any:
    """Return a block's field by a dotted path that is constant at compile time."""
    if not isinstance(path, types.StringLiteral):
        return None
    kinds, names = [block], path.literal_value.split(".")
    for name in names:
        kinds.append(kinds[-1].typeof(name))

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value = args[0]
        for kind, name in zip(kinds, names, strict=False):
            value = context.get_getattr(kind, name)(context, builder, kind, value, name)
        return value

    return kinds[-1](block, path), emit


@cache
def on_member(path: str, step: Equation) -> Equation:
    """Return an equation that applies `step` to the block at a dotted path within its own."""

    def of_member(block: Block) -> None:
        step(member(block, path))

    return equation(of_member)


def compile_kernel(step: Equation, dtype: np.dtype[Any]) -> Callable[[np.ndarray], None]:
    """Return a function that applies `step` to each block of an array, without the GIL."""
    if uncompiled.is_wanted():
        return partial(uncompiled.run, step)
    if not (users := _users_in(step) if _USERS else ()):
        return _compile_kernel(step, dtype)
    for function in users:
        # numba keeps a function's code with the globals that it had, and a notebook changes them.
        if _USERS[function] not in ("", now := fingerprint(function, skip=_PACKAGE)):
            raise CodeError(
                f"{place_of(function)}: something that {function.__name__} uses has changed since "
                "it was compiled; run its definition again"
            )
        _USERS[function] = now
    return partial(_run_checked, _compile_kernel(step, dtype), step)


@cache
def _users_in(step: Equation) -> list[Callable[..., Any]]:
    return [function for function in functions_in(step) if function in _USERS]


def _run_checked(kernel: Callable[[np.ndarray], None], step: Equation, blocks: np.ndarray) -> None:
    try:
        kernel(blocks)
    except IndexError:
        place = " or ".join(map(place_of, _users_in(step)))
        try:
            uncompiled.run(step, blocks)  # Compiled code does not know its lines.
        except IndexError as error:
            raise CodeError(f"{user_line(error) or place}: {error}") from None
        raise CodeError(f"{place}: an index is out of bounds") from None


@cache
def _compile_kernel(step: Equation, dtype: np.dtype[Any]) -> Callable[[np.ndarray], None]:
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
