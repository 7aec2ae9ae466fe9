"""Kernels and fixed weights, from arithmetic that gives the same bytes on every CPU."""

import math
from collections.abc import Sequence

import numpy as np

from bbd_controller.brains.fields.architecture import Architecture, Dimension, Shape
from bbd_controller.core.errors import UserError

_CUT_SIGMAS = 5
_KINDS = "values", "span", "bump", "towards"


def exp_negative(x: np.ndarray) -> np.ndarray:
    """Return exp(-x) for x >= 0, within 1e-11, and 0 past 30. NumPy's exp varies with the CPU."""
    small, result = np.minimum(x, 30) / -256, np.ones(np.shape(x))
    for order in range(9, 0, -1):
        result = 1 + result * small / order
    for _ in range(8):
        result = result * result
    return np.where(x < 30, result, 0.0)


def _distance(axis: Dimension, offsets: np.ndarray) -> np.ndarray:
    around = offsets % axis.size
    return np.asarray(np.minimum(around, axis.size - around) if axis.circular else np.abs(offsets))


def reach(width: float) -> int:
    return math.ceil(_CUT_SIGMAS * width)


def taps(axis: Dimension, width: float, shift: int = 0) -> np.ndarray:
    """Return a Gaussian that sums to 1, at each offset from 1 - size to size - 1."""
    offsets = np.arange(1 - axis.size, axis.size)
    distance = _distance(axis, offsets - shift)
    sigmas = distance / max(width, 1e-3)
    weights = np.where(distance <= reach(width), exp_negative(sigmas * sigmas / 2), 0.0)
    return np.asarray(weights / math.fsum(weights[: axis.size] if axis.circular else weights))


def check(shape: Shape, axes: Sequence[Dimension]) -> None:
    kinds = [kind for kind in _KINDS if getattr(shape, kind)]
    if len(kinds) != 1:
        raise UserError(f"a shape needs exactly one of {', '.join(_KINDS)}")
    given = len(shape.bump or shape.towards) or 1
    if given != len(axes):
        raise UserError(f"this {kinds[0]} is for {given} of {len(axes)} dimensions")
    allowed = {"bump": {"width"}, "towards": {"width", "reach"}}.get(kinds[0], set())
    if stray := shape.model_fields_set - allowed - {*kinds}:
        raise UserError(f"{min(stray)} is not a setting of {kinds[0]}")
    if shape.towards and not any(abs(part) > 1e-6 for part in shape.towards):
        raise UserError("towards needs a direction")
    if shape.span:
        first, last = shape.span
        if not (min(first, last) >= 0 and max(first, last) < axes[0].size):
            raise UserError(f"a span should be within cells 0 to {axes[0].size - 1}")
        if first > last and not axes[0].circular:
            raise UserError("a span can wrap only on a circular dimension")


def _evaluate(shape: Shape, axes: Sequence[Dimension]) -> np.ndarray:
    cells = np.ix_(*(np.arange(axis.size) for axis in axes))
    if shape.values:
        values = np.array([*shape.values, 0.0])
        place = cells[0] * (len(shape.values) - 1) / max(axes[0].size - 1, 1)
        before = place.astype(int)
        return np.asarray(values[before] + (place - before) * np.diff(values)[before])
    if shape.span:
        first, last = shape.span
        return np.asarray((cells[0] - first) % axes[0].size <= (last - first) % axes[0].size, float)
    if shape.bump:
        gaps = map(_distance, axes, map(np.subtract, cells, shape.bump))
        square = np.asarray(sum(gap * gap for gap in gaps))
        return exp_negative(square / (2 * shape.width * shape.width))
    offsets = [cell - (axis.size - 1) / 2 for cell, axis in zip(cells, axes, strict=True)]
    radius = np.sqrt(sum(offset * offset for offset in offsets))
    along = sum(offset * part for offset, part in zip(offsets, shape.towards, strict=True))
    length = math.sqrt(math.fsum(part * part for part in shape.towards))
    cosine = along / (np.maximum(radius, 1e-9) * length)
    deviation = np.maximum(1 - cosine, 0)  # angle^2 / 2, nearly.
    cone = exp_negative(deviation / (shape.width * shape.width) + radius / shape.reach)
    return np.where(radius > 0, cone, 0.0)


def initial_weights(spec: Architecture, name: str) -> np.ndarray:
    weights, axes = spec.weights[name], spec.axes(name)
    if weights.shape:
        return _evaluate(weights.shape, axes)
    if weights.each:
        return np.array([_evaluate(weights.each[label], axes[1:]) for label in axes[0].labels])
    if weights.tuning_width:
        neurons, feature = axes
        preferred = (np.arange(neurons.size)[:, None] + 0.5) * feature.size / neurons.size - 0.5
        sigmas = _distance(feature, np.arange(feature.size) - preferred) / weights.tuning_width
        return exp_negative(sigmas * sigmas / 2)
    return np.zeros(spec.shape(name))
