"""One cycle of a network: sum each unit's input, change the weights, and fire.

Every operation is one IEEE 754 instruction in a fixed order, so the bytes are the same on any CPU.
"""

from typing import Any

import numpy as np

from bbd_controller.kernels.compiler import equation
from bbd_controller.kernels.lanes import Lanes, any_lane, where
from bbd_controller.kernels.numerics import larger, smaller
from bbd_controller.kernels.vectors import LANES, load, pick, splat, store

BCM_STEEPNESS = 6.0  # rho
# How a pathway is stored. In a SHIFTED one, neighbouring units have neighbouring sources.
SHIFTED, SCATTERED, PLASTIC = range(3)
SUMMING, FIRING, WHOLE = 1, 2, 3  # Halves of a cycle. Phases are chosen between them.


def record(whole: str, real: str) -> np.dtype[Any]:
    fields = [(name, "i8") for name in whole.split()] + [(name, "f4") for name in real.split()]
    return np.dtype(fields, align=True)


AREA = record("first units is_input is_lesioned", "gain persistence threshold mean")
PATHWAY = record(
    "kind source target gate fan_in sources_at weights_at is_cut turn",
    "rate low high depression potentiation decay competition max_weight",
)


@equation
def tanh(x: Lanes) -> Lanes:
    """For x >= 0, within 1e-6: a Pade approximant at x / 2, and the formula for a double angle."""
    half = smaller(x, 9) * 0.5
    square = half * half
    p = half * (((square + 378) * square + 17325) * square + 135135)
    q = ((28 * square + 3150) * square + 62370) * square + 135135
    return smaller(2 * p * q / (p * p + q * q), 1)


@equation
def bcm(rate: Lanes, rule: Any) -> Lanes:
    """F: zero below the low threshold, a trough between the two, and saturating above."""
    trough = smaller(larger(rule.low - rate, rate - rule.high), 0) * rule.depression
    rise = tanh(larger(rate - rule.high, 0) * BCM_STEEPNESS) / BCM_STEEPNESS
    return trough + rise * rule.potentiation


@equation
def changed_weight(weights: Any, sent: Lanes, change: Lanes, cost: Lanes, limits: Any) -> Lanes:
    (weight, first_weight), (decay, most) = weights, limits
    weight += decay * (first_weight - weight) + (change * sent - cost * weight)
    return smaller(larger(weight, 0), most)


@equation
def _shifted(path: Any, source: Any, target: Any, rates: Any, drive: Any, tables: Any) -> None:
    """Each group has a row of `starts`: where its weights are, then each synapse's first source."""
    starts, weights = tables
    at = path.sources_at
    for unit in range(target.first, target.first + target.units, LANES):
        total, weights_at = load(drive, unit), starts[at]
        for synapse in range(path.fan_in):
            sent = load(rates, source.first + starts[np.uint64(at + 1 + synapse)])
            total += load(weights, weights_at + synapse * LANES) * sent
        store(drive, unit, total)
        at += path.fan_in + 1


@equation
def _scattered(path: Any, source: Any, target: Any, rates: Any, drive: Any, tables: Any) -> None:
    sources, weights = tables
    first, sources_at, weights_at = source.first, path.sources_at, path.weights_at
    span = path.fan_in * LANES
    for unit in range(target.first, target.first + target.units, LANES):
        total = load(drive, unit)
        for at in range(0, span, LANES):
            total += load(weights, weights_at + at) * pick(rates, first, sources, sources_at + at)
        store(drive, unit, total)
        sources_at, weights_at = sources_at + span, weights_at + span


@equation
def _plastic(
    path: Any, source: Any, target: Any, rates: Any, drive: Any, tables: Any, gate: Any
) -> None:
    """Learning and transmission both need each source's rate, so one pass does both."""
    sources, weights, initial_weights = tables
    first, sources_at, weights_at = source.first, path.sources_at, path.weights_at
    span, limits = path.fan_in * LANES, (splat(path.decay), splat(path.max_weight))
    is_sending = source.mean > 0
    for unit in range(target.first, target.first + target.units, LANES):
        total = load(drive, unit)
        change = bcm(load(rates, unit), path) * path.rate * gate
        cost = larger(change, 0) * path.competition
        if is_sending or any_lane(cost > 0) or path.decay > 0:
            for at in range(0, span, LANES):
                sent = pick(rates, first, sources, sources_at + at) if is_sending else splat(0)
                weight = load(weights, weights_at + at)
                total += weight * sent
                both = weight, load(initial_weights, weights_at + at)
                store(weights, weights_at + at, changed_weight(both, sent, change, cost, limits))
        store(drive, unit, total)
        sources_at, weights_at = sources_at + span, weights_at + span


@equation
def _mean(area: Any, rates: Any, scratch: Any) -> Any:
    total = splat(0)
    for unit in range(area.first, area.first + area.units, LANES):
        total += load(rates, unit)
    store(scratch, 0, total)
    summed = np.float32(0)
    for lane in range(LANES):
        summed += scratch[lane]
    return summed / np.float32(area.units)


@equation
def _fire(area: Any, rates: Any, drive: Any) -> None:
    """Spare lanes have no synapses, so they stay at 0."""
    gain, persistence, threshold = area.gain, area.persistence, area.threshold
    for unit in range(area.first, area.first + area.units, LANES):
        rate = (load(drive, unit) + load(rates, unit) * persistence) * gain
        rate = tanh(rate) if any_lane(rate > 0) else splat(0)
        store(rates, unit, where(rate > 0, where(rate < threshold, 0, rate), 0))
        store(drive, unit, splat(0))


def cycle(
    areas: Any,
    pathways: Any,
    rates: np.ndarray,
    drive: np.ndarray,
    starts: np.ndarray,
    sources: np.ndarray,
    fixed: np.ndarray,
    learned: np.ndarray,
    initial_weights: np.ndarray,
    is_learning: bool,
    halves: int,
) -> None:
    """Advance `rates` and `learned`. `drive` is scratch; it is zero within areas, and stays so."""
    for index in range(len(areas) if halves & SUMMING else 0):
        area = areas[index]
        if area.is_input or area.is_lesioned:
            for unit in range(area.first, area.first + area.units, LANES):
                rate = smaller(larger(load(rates, unit), 0), 1)  # NaN becomes 0.
                store(rates, unit, splat(0) if area.is_lesioned else rate)
        area.mean = _mean(area, rates, drive)
    for index in range(len(pathways) if halves & SUMMING else 0):
        path = pathways[index]
        source, target = areas[path.source], areas[path.target]
        if path.kind == PLASTIC and is_learning:
            gate = areas[path.gate].mean if path.gate >= 0 else np.float32(1)
            _plastic(path, source, target, rates, drive, (sources, learned, initial_weights), gate)
        elif source.mean > 0 and path.kind == SHIFTED:
            _shifted(path, source, target, rates, drive, (starts, fixed))
        elif source.mean > 0:
            weights = learned if path.kind == PLASTIC else fixed
            _scattered(path, source, target, rates, drive, (sources, weights))
    for index in range(len(areas) if halves & FIRING else 0):
        area = areas[index]
        if not area.is_input:
            _fire(area, rates, drive)
            if area.is_lesioned:
                for unit in range(area.first, area.first + area.units, LANES):
                    store(rates, unit, splat(0))
            area.mean = _mean(area, rates, drive)


def vector_sum(rates: np.ndarray, result: np.ndarray) -> None:
    """Set `result` to the centre of a map's activity, right and down from -1 to 1, and its mean."""
    rows, columns = rates.shape
    total = across = down = 0.0
    for row in range(rows):
        for column in range(columns):
            rate = np.float64(rates[row, column])
            total += rate
            across += rate * (2 * column + 1 - columns)
            down += rate * (2 * row + 1 - rows)
    result[0] = across / (total * columns) if total > 0 else 0.0
    result[1] = down / (total * rows) if total > 0 else 0.0
    result[2] = total / (rows * columns)
