"""Copies some agents' fields from one member of a block to another, in an equation."""

from collections.abc import Iterator
from typing import Any

from numba.core import cgutils, types

from bbd_controller.kernels import uncompiled
from bbd_controller.kernels.lanes import LanesType, primitive


@primitive(uncompiled.copy_where)
def copy_where(context: Any, mask: Any, target: Any, source: Any) -> Any:
    """Copy the fields that two blocks both have, where the mask holds. An `int` is left alone."""
    stretches: list[list[int]] = []  # Fields that adjoin in both blocks share a loop.
    for *starts, rows in _shared_fields(target, source, 0, 0):
        last = stretches[-1] if stretches else None
        if last and starts == [start + 4 * mask.width * last[2] for start in last[:2]]:
            last[2] += rows
        else:
            stretches.append([*starts, rows])

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        lanes = context.get_value_type(LanesType(mask.width)).as_pointer()
        for *starts, rows in stretches:
            firsts = [cgutils.pointer_add(builder, args[1 + n], starts[n], lanes) for n in (0, 1)]
            with cgutils.for_range(builder, context.get_constant(types.intp, rows)) as loop:
                into, out_of = (builder.gep(first, [loop.index]) for first in firsts)
                new, old = builder.load(out_of, align=4), builder.load(into, align=4)
                builder.store(builder.select(args[0], new, old), into, align=4)

    return types.void(mask, target, source), emit


def _shared_fields(target: Any, source: Any, into: int, out_of: int) -> Iterator[tuple[int, ...]]:
    """Yield each field's offsets in bytes, and how many numbers an agent has in it."""
    for name, kind in target.members:
        if name not in source.fields or isinstance(kind, types.Integer):
            continue
        starts = into + target.offset(name), out_of + source.offset(name)
        if isinstance(kind, types.Record):
            yield from _shared_fields(kind, source.typeof(name), *starts)
        elif kind == source.typeof(name):
            yield *starts, getattr(kind, "nitems", 1)
        else:
            raise TypeError(f"the two fields named {name} differ in shape")
