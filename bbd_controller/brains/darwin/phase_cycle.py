"""The part of a cycle in which units choose their phases. docs/darwin8.md has the equations.

Here the lanes are phase bins, so a unit's input is two `Lanes`. Undriven units cost almost nothing.
"""

from typing import Any

import numpy as np

from bbd_controller.brains.darwin.cycle import PLASTIC, bcm, changed_weight, record
from bbd_controller.kernels.compiler import equation
from bbd_controller.kernels.lanes import Lanes
from bbd_controller.kernels.numerics import larger
from bbd_controller.kernels.vectors import (
    LANES,
    count_bits,
    entry,
    lane_bits,
    largest,
    load,
    splat,
    store,
)

BINS = 2 * LANES
STRIDE = np.uint64(0x9E3779B97F4A7C15)
# An area with phases, and its range of pathways: first those by phase, then those by voltage.
RECEIVER = record("area first first_by_voltage end is_scrambled", "jitter")


@equation
def _draw(clock: Any, index: Any, count: Any) -> Any:
    """Return an integer below `count`. It is a hash, so the units' draws are independent."""
    x = clock ^ (np.uint64(index) << np.uint64(32))
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((x >> np.uint64(32)) * np.uint64(count) >> np.uint64(32))


@equation
def _gather(
    first: Any, end: Any, unit: Any, start: Lanes, state: Any, tables: Any
) -> tuple[Lanes, Lanes]:
    """Return `start` plus what these pathways bring to each bin of a unit."""
    areas, pathways, rates, phases = state
    sources, fixed, learned, _, curves = tables
    early, late = start, start
    for index in range(first, end):
        path = pathways[np.uint64(index)]
        source = areas[np.uint64(path.source)]
        if source.mean > 0 and not path.is_cut:
            weights = learned if path.kind == PLASTIC else fixed
            own = (unit & -LANES) * path.fan_in + (unit & (LANES - 1))
            for synapse in range(path.fan_in):
                at = own + synapse * LANES
                sender = source.first + entry(sources, path.sources_at + at)
                sent = entry(weights, path.weights_at + at) * entry(rates, sender)
                curve = ((entry(phases, sender) + path.turn) & (BINS - 1)) * BINS
                early += load(curves, curve) * sent
                late += load(curves, curve + LANES) * sent
    return early, late


@equation
def _choose(
    receiver: Any, state: Any, tables: Any, drive: Any, chosen: Any, scratch: Any, clock: Any
) -> None:
    area = state[0][receiver.area]
    first, middle, end = receiver.first, receiver.first_by_voltage, receiver.end
    for unit in range(area.units):
        at = np.uint64(area.first + unit)
        if first == middle and drive[at] <= 0:
            continue
        early, late = _gather(first, middle, unit, splat(drive[at]), state, tables)
        drive[at] = largest(larger(early, late))
        if drive[at] > 0:
            early_gain, late_gain = _gather(middle, end, unit, splat(0), state, tables)
            early += larger(early, 0) * early_gain
            late += larger(late, 0) * late_gain
            best = largest(larger(early, late))
            least = best - abs(best) * receiver.jitter
            bins = lane_bits(early >= least) | lane_bits(late >= least) << LANES
            for _ in range(_draw(clock, at, count_bits(bins))):
                bins &= bins - 1
            phase = count_bits((bins & -bins) - 1) & (BINS - 1)  # The lowest remaining bin.
            store(scratch, 0, early)
            store(scratch, LANES, late)
            chosen[at], drive[at] = phase, scratch[phase]


@equation
def _learn(path: Any, state: Any, tables: Any, scratch: Any) -> None:
    """As without phases, but a source counts only as far as it is in phase with the unit."""
    areas, _, rates, phases = state
    sources, _, learned, initial_weights, curves = tables
    source, target = areas[path.source], areas[path.target]
    gate = areas[path.gate].mean if path.gate >= 0 else np.float32(1)
    if gate == 0 and path.decay == 0:
        return
    for group in range(0, target.units, LANES):
        unit = target.first + group
        change = bcm(load(rates, unit), path) * path.rate * gate
        cost = larger(change, 0) * path.competition
        for at in range(group * path.fan_in, (group + LANES) * path.fan_in, LANES):
            for lane in range(LANES):
                sender = source.first + entry(sources, path.sources_at + at + lane)
                lead = (entry(phases, sender) + path.turn - entry(phases, unit + lane)) & (BINS - 1)
                scratch[lane] = entry(rates, sender) * entry(curves, lead)
            place = path.weights_at + at
            weights = load(learned, place), load(initial_weights, place)
            limits = splat(path.decay), splat(path.max_weight)
            store(learned, place, changed_weight(weights, load(scratch, 0), change, cost, limits))


def choose_phases(
    receivers: Any,
    areas: Any,
    pathways: Any,
    rates: np.ndarray,
    drive: np.ndarray,
    sources: np.ndarray,
    fixed: np.ndarray,
    learned: np.ndarray,
    initial_weights: np.ndarray,
    curves: np.ndarray,
    phases: np.ndarray,
    chosen: np.ndarray,
    scratch: np.ndarray,
    clock: np.ndarray,
    is_learning: bool,
) -> None:
    """Advance `phases`, and change `drive` from input by rate alone to all input at that phase."""
    state = areas, pathways, rates, phases
    tables = sources, fixed, learned, initial_weights, curves
    clock[0] += STRIDE
    for unit in range(len(phases)):
        chosen[unit] = phases[unit]
    for index in range(len(receivers)):
        receiver = receivers[index]
        for at in range(receiver.first, receiver.end):
            pathways[at].turn = _draw(~clock[0], at, BINS) if receiver.is_scrambled else 0
        _choose(receiver, state, tables, drive, chosen, scratch, clock[0])
    for index in range(len(pathways)):
        path = pathways[index]
        if is_learning and path.kind == PLASTIC and not path.is_cut:
            _learn(path, state, tables, scratch)
    for unit in range(len(phases)):
        phases[unit] = chosen[unit]
