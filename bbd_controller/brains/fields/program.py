"""Compiles an architecture to one memory array and the list of operations of a step."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from bbd_controller.brains.fields import dynamics, loops, shapes
from bbd_controller.brains.fields.architecture import Architecture, Coupling
from bbd_controller.brains.fields.convolution import BLOCK_CELLS, BLOCK_ROWS
from bbd_controller.brains.fields.dynamics import ONE
from bbd_controller.kernels.memory import aligned
from bbd_controller.kernels.vectors import LANES

_RELAX_TERMS = 20


class Program:
    """Its dictionaries map the name of a part to an offset in `memory`."""

    def __init__(self, spec: Architecture, step_ms: float) -> None:
        self._spec, self._end = spec, 0
        self.terms = 0  # Roughly the products in a step, idle lanes included.
        self._filled: list[tuple[int, np.ndarray]] = []
        self._ops: list[Sequence[int]] = []
        self._tables, self._rows = [loops.table([])], 1
        self._store_constant(np.arange(LANES))
        self.cells = {part: math.prod(loops.padded(spec.shape(part))) for part in spec.parts}
        fields, learned = spec.fields, [name for name, w in spec.weights.items() if w.learn]

        first = self._end  # The state: what a step changes and cannot be recomputed.
        self.activations = {name: self._allocate(self.cells[name]) for name in fields}
        self.generators = {name: self._allocate(LANES) for name in fields}
        self.rates = {name: self._allocate(self.cells[name]) for name in learned}
        self.state = slice(first, self._end)

        self.rates |= {p: self._allocate(self.cells[p]) for p in spec.parts if p not in self.rates}
        self.constants = {name: self._allocate(len(dynamics.CONSTANTS)) for name in fields}
        self._sums = {name: self._allocate(1) for name in fields}
        self._drives = {name: self._allocate(self.cells[name]) for name in fields}
        self._drives |= {name: self.rates[name] for name in spec.outputs}
        self._scratch = [self._allocate(max(self.cells.values())) for _ in range(2)]

        for name in spec.outputs:
            self._add(dynamics.CLEAR, [], self.rates[name], self.cells[name])
        for name in fields:
            self._interact(name)
        for coupling in spec.couplings:
            self._couple(coupling)
        for name, weights in spec.weights.items():
            if learn := weights.learn:
                plan = loops.learning(spec, learn.source, learn.to, name)
                places = self.rates[learn.to], self.rates[learn.source], self.rates[name]
                self._sum(plan, places, step_ms / learn.tau_ms, learn.gate, [learn.source], True)
        for name in fields:  # Last: every coupling must see the same instant.
            self._relax(name)
        self._finish()

    def _finish(self) -> None:
        longest_row = max(loops.padded(self._spec.shape(part))[-1] for part in self.cells)
        size = self._end + BLOCK_ROWS * longest_row  # The last block of rows reads this far.
        self.memory = aligned(size)
        for at, values in self._filled:
            self.memory[at : at + values.size] = values
        self.tables = np.concatenate(self._tables)
        self.ops = np.array([[*op, *[0] * (dynamics.OP_WIDTH - len(op))] for op in self._ops])

    def _allocate(self, size: int) -> int:
        at, self._end = self._end, self._end + loops.padded([size])[0]
        return at

    def _store_constant(self, values: ArrayLike) -> int:
        flat = np.ravel(values)
        self._filled.append((at := self._allocate(flat.size), flat))
        return at

    def _add(self, kind: int, sources: Sequence[str], *arguments: int) -> None:
        """The operation is skipped while a field among `sources` is silent."""
        guards = [self._sums.get(source, ONE) for source in (*sources, "", "")]
        self._ops.append([kind, *guards[:2], *arguments])

    def _convolve(
        self, part: str, axis: int, taps: np.ndarray, reach: int, source: int, out: int
    ) -> None:
        shape, dimension = self._spec.shape(part), self._spec.axes(part)[axis]
        middle = self._store_constant(np.pad(taps, (0, BLOCK_CELLS))) + dimension.size - 1
        if axis < len(shape) - 1:
            kind, stride = dynamics.ACROSS_ROWS, loops.strides(shape)[axis]
        else:
            kind = dynamics.ALONG_ROWS if axis else dynamics.ALONG_LINE
            stride = loops.padded(shape)[-1]
        self.terms += self.cells[part] * min(dimension.size, 2 * reach + 1)
        band, adds = (dimension.size, reach, dimension.circular), out not in self._scratch
        self._add(kind, [part], source, middle, out, adds, *band, math.prod(shape[:axis]), stride)

    def _blur(
        self, part: str, widths: Sequence[float], gain: float, shift: int, out: int | None
    ) -> int:
        """Add a part's blurred output to `out`, or else leave it in scratch. Return its offset."""
        axes, at = self._spec.axes(part), self.rates[part]
        widths, last = np.broadcast_to(widths, len(axes)).tolist(), len(axes) - 1
        for turn, axis in enumerate([n for n in range(last) if widths[n]] + [last]):
            scale, moved = (gain, shift) if axis == last else (1.0, 0)
            to = out if out and axis == last else self._scratch[turn % 2]
            taps = scale * shapes.taps(axes[axis], widths[axis], moved)
            self._convolve(part, axis, taps, shapes.reach(widths[axis]) + abs(moved), at, to)
            at = to
        return at

    def _interact(self, name: str) -> None:
        field, axes, drive = self._spec.field(name), self._spec.axes(name), self._drives[name]
        signed = (1, field.excite), (-1, field.inhibit)
        parts = [(sign * each.gain, each.width) for sign, each in signed if each]
        if parts and len(axes) == 1:  # Only here is a difference of Gaussians one pass.
            taps = sum(gain * shapes.taps(axes[0], width) for gain, (width,) in parts)
            reach = shapes.reach(max(width for _, (width,) in parts))
            self._convolve(name, 0, np.asarray(taps), reach, self.rates[name], drive)
            return
        for gain, widths in parts:
            self._blur(name, widths, gain, 0, drive)

    def _couple(self, coupling: Coupling) -> None:
        places, first = {"": ONE, **self.rates}, coupling.sources[0]
        if coupling.blur or coupling.shift:
            places[first] = self._blur(first, coupling.blur or [0], 1.0, coupling.shift, None)
        for target in coupling.to:
            plan = loops.plan(self._spec, coupling.sources, target, coupling.transform)
            ends = places[plan.a], places[plan.b], self._drives[target]
            self._sum(plan, ends, coupling.gain, coupling.gate, coupling.sources, False)

    def _sum(
        self,
        plan: loops.Loops,
        places: Sequence[int],
        gain: float,
        gate: str,
        sources: Sequence[str],
        learns: bool,
    ) -> None:
        self.terms += plan.terms // plan.along.size * loops.padded([plan.along.size])[0]
        bounds = [self._rows]
        for counters in (plan.outer, plan.inner):
            self._tables.append(loops.table(counters))
            self._rows += len(self._tables[-1])
            bounds.append(self._rows)
        starts = [place + start for place, start in zip(places, plan.starts, strict=True)]
        scale = self._store_constant(gain), self.rates.get(gate, ONE), learns
        along = plan.along.size, *plan.along.steps
        self._add(dynamics.COUPLE, sources, *starts, *scale, *bounds, *along)

    def _relax(self, name: str) -> None:
        shape = self._spec.shape(name)
        self.terms += _RELAX_TERMS * self.cells[name]
        kinds = self.activations, self.rates, self._drives, self._sums, self.generators
        places = [each[name] for each in (*kinds, self.constants)]
        self._add(dynamics.RELAX, [], *places, self.cells[name], loops.padded(shape)[-1], shape[-1])
