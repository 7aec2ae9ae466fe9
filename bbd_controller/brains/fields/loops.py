"""Every coupling as one sum: out[i] += a[j] b[k], where i, j and k are linear in some counters.

A counter that the target lacks is summed over, and one that the sources lack makes a ridge or a
slice. In a transform, one index is the sum or the difference of two counters.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bbd_controller.brains.fields.architecture import Architecture
from bbd_controller.core.errors import UserError
from bbd_controller.kernels.vectors import LANES


def padded(shape: Sequence[int]) -> tuple[int, ...]:
    """Return the shape in memory, where each row is whole vectors."""
    return (*shape[:-1], -(-shape[-1] // LANES) * LANES)


def strides(shape: Sequence[int]) -> list[int]:
    return [math.prod(padded(shape)[axis + 1 :]) for axis in range(len(shape))]


class Counter(NamedTuple):
    size: int
    steps: tuple[int, ...]  # Through a, b and out.


class Loops(NamedTuple):
    a: str  # Empty stands for the number 1.
    b: str  # Its silent cells are skipped.
    starts: tuple[int, ...]
    outer: list[Counter]  # Those that move through b.
    inner: list[Counter]
    along: Counter  # The one in the vector's lanes.

    @property
    def terms(self) -> int:
        return math.prod(counter.size for counter in (*self.outer, *self.inner, self.along))

    @property
    def rows(self) -> int:
        return sum(math.prod(c.size for c in level) for level in (self.outer, self.inner))


def table(counters: Sequence[Counter]) -> np.ndarray:
    """Return the offsets into a, b and out for each state of the counters."""
    offsets = np.zeros((1, 3), np.int32)
    for size, steps in counters:
        offsets = (offsets[:, None] + np.outer(np.arange(size), steps)).reshape(-1, 3)
    return offsets.astype(np.int32)


def plan(spec: Architecture, sources: Sequence[str], target: str, transform: str) -> Loops:
    """Raises UserError if the dimensions do not fit."""
    a, b = ("", *sources)[-2:]
    starts = 0, 0, 0
    if transform == "none":
        if a and math.prod(spec.shape(a)) < math.prod(spec.shape(b)):
            a, b = b, a
        counters = _by_name(spec, a, b, target)
    elif any(axis.circular for part in (*sources, target) for axis in spec.axes(part)):
        raise UserError("a transform needs bounded dimensions, not circular ones")
    elif transform in ("diagonal", "antidiagonal"):
        counters, starts = _diagonal(spec, a, b, target, transform)
    else:
        counters, starts = _recentred(spec, a, b, target, transform)
    return _nested(a, b, starts, counters)


def learning(spec: Architecture, source: str, target: str, weights: str) -> Loops:
    """Return the loops that pair each weight with its source cell and its target cell."""
    return _nested(target, source, (0, 0, 0), _by_name(spec, target, source, weights))


def _nested(a: str, b: str, starts: tuple[int, ...], counters: list[Counter]) -> Loops:
    fit = [counter for counter in counters if set(counter.steps) <= {0, 1}]
    along = max(fit, key=lambda c: (c.steps[2], c.size), default=Counter(1, (0, 0, 0)))
    rest = [counter for counter in counters if counter is not along]
    outer, inner = ([c for c in rest if bool(c.steps[1]) == moves] for moves in (True, False))
    return Loops(a, b, starts, outer, inner, along)


def _describe(spec: Architecture, part: str) -> str:
    sides = zip(spec.over(part), spec.shape(part), strict=False)
    return f"{part} ({', '.join(f'{name}: {size}' for name, size in sides) or 'a node'})"


def _strides_by_name(spec: Architecture, part: str) -> dict[str, int]:
    return dict(zip(spec.over(part), strides(spec.shape(part)), strict=False)) if part else {}


def _by_name(spec: Architecture, a: str, b: str, target: str) -> list[Counter]:
    steps = [_strides_by_name(spec, part) for part in (a, b, target)]
    given = steps[0] | steps[1]
    if given and steps[2] and not given.keys() & steps[2].keys():
        sources = " and ".join(_describe(spec, part) for part in (a, b) if part)
        raise UserError(
            f"{sources} and {_describe(spec, target)} share no dimension; join them by weights "
            "over both, by a transform, or through a node"
        )
    return [
        Counter(spec.dimensions[name].size, tuple(each.get(name, 0) for each in steps))
        for name in given | steps[2]
    ]


def _diagonal(
    spec: Architecture, a: str, b: str, target: str, transform: str
) -> tuple[list[Counter], tuple[int, int, int]]:
    """Join (r, e) to r + e, or for an antidiagonal to e - r. A third dimension is shared."""
    line, joint = sorted((b, target), key=lambda part: len(spec.over(part)))
    in_line, in_joint = _strides_by_name(spec, line), _strides_by_name(spec, joint)
    shared = [name for name in in_line if name in in_joint and len(in_line) > 1]
    own, pair = ([name for name in each if name not in shared] for each in (in_line, in_joint))
    if a or (len(own), len(pair)) != (1, 2):
        raise UserError(
            f"{transform} joins one part of two dimensions and one of one; they may share one more"
        )
    sizes = {name: spec.dimensions[name].size for name in (*in_joint, *own)}
    if sizes[own[0]] != (needed := sizes[pair[0]] + sizes[pair[1]] - 1):
        raise UserError(
            f"{_describe(spec, line)} should have {needed} cells along {own[0]}, one for each "
            f"{transform} of {_describe(spec, joint)}"
        )
    step, is_difference = in_line[own[0]], transform == "antidiagonal"
    in_line |= {pair[0]: -step if is_difference else step, pair[1]: step}
    start, order = is_difference * (sizes[pair[0]] - 1) * step, 1 if b == joint else -1
    counters = [Counter(sizes[n], (0, *(in_joint[n], in_line[n])[::order])) for n in in_joint]
    return counters, (0, 0, start) if b == joint else (0, start, 0)


def _recentred(
    spec: Architecture, a: str, origin: str, target: str, transform: str
) -> tuple[list[Counter], tuple[int, int, int]]:
    """centre: out[x - r] += a[x] origin[r]. uncentre: out[x] += a[x - r] origin[r]."""
    if not a or not spec.over(origin):
        raise UserError(f"{transform} takes two sources: what is moved, and then the origin")
    plain, relative = (a, target) if transform == "centre" else (target, a)
    sizes = spec.shape(origin)
    if spec.over(plain) != spec.over(origin):
        raise UserError(f"{_describe(spec, plain)} should be over what {origin} is over")
    if spec.shape(relative) != (needed := tuple(2 * size - 1 for size in sizes)):
        raise UserError(
            f"{_describe(spec, relative)} should have {list(needed)} cells, one for each offset "
            f"in {_describe(spec, origin)}"
        )
    counters, middle, order = [], 0, 1 if transform == "centre" else -1
    for size, step, wide in zip(sizes, strides(sizes), strides(needed), strict=True):
        counters += [Counter(size, (step, 0, wide)[::order])]
        counters += [Counter(size, (0, step, -wide)[::order])]
        middle += (size - 1) * wide
    return counters, (0, 0, middle) if transform == "centre" else (middle, 0, 0)
