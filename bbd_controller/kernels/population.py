"""The state of many agents, laid out for kernels. A live brain is a population of one."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike

from bbd_controller.kernels.compiler import INT_BYTES, Equation, compile_kernel
from bbd_controller.kernels.inlining import type_test
from bbd_controller.kernels.memory import aligned
from bbd_controller.kernels.registers import REGISTER_LANES

# A field is a shape (float32 for each agent), `int` (one for the whole block), or more fields.
Layout: TypeAlias = Mapping[str, "tuple[int, ...] | type[int] | Layout"]
Values: TypeAlias = Mapping[str, "ArrayLike | Values"]

_CACHE_BYTES = 30 * 1024  # Most CPUs have 32 KiB or more at the first level.
_LARGE_AGENT_BYTES = 512  # Its sums hide each other's latency, and need the registers.
# Four registers a value: enough independent work to hide each instruction's latency, and few
# enough to leave registers for other values. It must be a power of two, or LLVM pads the vectors.
BLOCK_WIDTH = 4 * REGISTER_LANES


def scalars(names: str) -> dict[str, tuple[int, ...]]:
    """Return the layout of one number per agent for each of the space-separated `names`."""
    return dict.fromkeys(names.split(), ())


def switch(on: bool) -> tuple[int, ...]:
    """Return the layout of a field that `is_on` reads. The compiler drops what is switched off."""
    return (int(on),)


@type_test
def is_on(field: Any) -> bool:
    """In an equation, return whether a field has any entries."""
    return bool(field.shape[0])


class Capacity(tuple[int, ...]):
    """The shape of a buffer that may be larger than needed, so that layouts can share a kernel."""


def widest(layouts: Sequence[Any]) -> Any:
    """Return a layout that serves each of several, which differ only in their capacities."""
    if isinstance(layouts[0], Mapping):
        return {name: widest([each[name] for each in layouts]) for name in layouts[0]}
    return max(layouts) if isinstance(layouts[0], Capacity) else layouts[0]


def without_capacities(layout: Any) -> Any:
    """Return a hashable key, which is equal for layouts that `widest` can join."""
    if isinstance(layout, Mapping):
        return tuple((name, without_capacities(field)) for name, field in layout.items())
    return None if isinstance(layout, Capacity) else layout


def record_type(layout: Layout, width: int) -> np.dtype[Any]:
    return _record_type(_frozen(layout), width)


def _frozen(layout: Layout) -> frozenset[Any]:
    return frozenset(
        (place, name, field if isinstance(field, (tuple, type)) else _frozen(field))
        for place, (name, field) in enumerate(layout.items())
    )


@lru_cache(maxsize=1024)  # Making one, and finding its kernel, takes as long as a short trial.
def _record_type(layout: frozenset[Any], width: int) -> np.dtype[Any]:
    fields: list[tuple[Any, ...]] = []
    for _, name, field in sorted(layout):
        if isinstance(field, frozenset):  # numba cannot type a record that has no fields.
            fields.append((name, _record_type(field or _frozen({"none": (0,)}), width)))
        elif isinstance(field, tuple):
            fields.append((name, np.float32, (*field, width)))
        else:
            fields += [(name, np.int64), (f"_after_{name}", np.int64, (INT_BYTES // 8 - 1,))]
    return np.dtype(fields)[[name for _, name, _ in sorted(layout)]]


def arrangement(busiest: Layout, agents: int, lanes: int = BLOCK_WIDTH) -> tuple[int, int]:
    """Return a good `width` and `group` for agents whose every tick reads all these fields.

    A group has at most `lanes` agents.
    """
    if agents == 1:
        return 1, 1
    size_bytes = record_type(busiest, 1).itemsize
    while lanes > REGISTER_LANES and lanes * size_bytes > _CACHE_BYTES:
        lanes //= 2
    is_split = size_bytes > _LARGE_AGENT_BYTES and lanes > REGISTER_LANES
    return (lanes // 2, 2) if is_split else (lanes, 1)


def entry_point(step: Equation, dtype: np.dtype[Any]) -> Callable[[np.ndarray], None]:
    """Like `compile_kernel`, but the blocks' type is not checked: that costs more than a step."""
    kernel: Any = compile_kernel(step, dtype)
    for signature in getattr(kernel, "signatures", ()):
        kernel = kernel.get_overload(signature)
    return cast(Callable[[np.ndarray], None], kernel)


class Population:
    """Agents in blocks. Fields are named by dotted paths, and agents are the last axis."""

    def __init__(
        self, layout: Layout, agents: int = 1, width: int | None = None, group: int = 1
    ) -> None:
        """A block has `width` agents, and a rollout steps a `group` of one or two blocks together.

        With a width of 1, each agent has its own `int` fields.
        """
        self.layout, self.agents, self.group = layout, agents, group
        self.width = width or (1 if agents == 1 else BLOCK_WIDTH)
        dtype = record_type(layout, self.width)
        self.blocks = aligned(-(-agents // (self.width * group)) * group, dtype=dtype)

    def field(self, path: str) -> np.ndarray:
        """Return a view of a field, with blocks as the first axis and lanes as the last."""
        field = self.blocks
        for name in path.split("."):
            field = field[name]
        return field

    def __getitem__(self, path: str) -> np.ndarray:
        """Return a copy of a field. A block's `int` is repeated for each of its agents."""
        field = self.field(path)
        if field.ndim == 1:
            return np.repeat(field, self.width)[: self.agents]
        if field.ndim == 2:  # The usual case, in a third of the time.
            return field.flatten()[: self.agents]
        if len(field) == 1:
            return np.array(field[0, ..., : self.agents])
        by_agent = agents_last(field).copy()
        return by_agent.reshape(*by_agent.shape[:-2], -1)[..., : self.agents]

    def __contains__(self, path: str) -> bool:
        try:
            return self.field(path).size > 0
        except ValueError:
            return False

    def fill(self, values: Values, prefix: str = "") -> None:
        """Set fields. Each value broadcasts against the field's shape with agents last.

        If there are several times as many agents as a value has, it repeats.
        """
        for name, value in values.items():
            if isinstance(value, Mapping):
                self.fill(value, f"{prefix}{name}.")
                continue
            field, array = self.field(prefix + name), np.asarray(value)
            if array.ndim == 0 or (count := array.shape[-1]) == 1:
                field[...] = array
            elif self.agents % count and count < self.agents:
                raise ValueError(f"{prefix}{name} has {count} values for {self.agents} agents")
            else:
                columns = _columns(self.agents, len(field), self.width, count)
                agents_last(field)[...] = array.astype(np.float32).take(columns, axis=-1)

    def view(self, path: str) -> np.ndarray:
        """Return a writable view of the only agent's field; a single number has shape (1,)."""
        field = self.field(path)
        return field.reshape(1) if field.ndim <= 2 else field[0, ..., 0]

    def numbers(self, path: str) -> Any:
        """Like `view`, but flat, and with Python's numbers as items, which is faster for a few."""
        field: Any = self.view(path).reshape(-1)
        return field.view(np.uint8).data.cast(field.dtype.char)

    def bind(self, step: Equation) -> Callable[[], None]:
        """Compile `step`, and return a function that applies it to every agent."""
        return partial(entry_point(step, self.blocks.dtype), self.blocks)


def agents_last(field: np.ndarray) -> np.ndarray:
    """Return a view of a field with blocks and lanes as its last two axes."""
    last = field.ndim - 1
    return field.transpose(*range(1, last), 0, last)


@lru_cache(maxsize=16)
def _columns(agents: int, blocks: int, width: int, count: int) -> np.ndarray:
    """Padding lanes copy the last agent, so they stay finite and finish when it does."""
    lanes = np.arange(blocks * width).reshape(blocks, width)
    return np.asarray(np.minimum(lanes, agents - 1) % count)
