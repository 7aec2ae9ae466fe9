"""Colouring of probes that are maps."""

import math
from functools import cache

import numpy as np

from bbd_controller.analysis.samples import LARGEST
from bbd_controller.core.brain import Plot, Signals

BLANK = 0.05  # A map looks blank if its levels differ by less.


def shown(plot: Plot, probes: Signals) -> np.ndarray:
    """Return the values to which `plot.span` applies."""
    return np.asarray(probes[plot.brightness or plot.probe], float)


def span_of(values: np.ndarray) -> tuple[float, float]:
    finite = values[np.abs(values) < LARGEST]
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 0.0)
    return (low, high) if high > low else (min(low, 0.0), max(high, 0.0) + (low == 0))


def levels(values: np.ndarray, span: tuple[float, float]) -> np.ndarray:
    """Return each value's place in the span, from 0 to 1."""
    low, high = span
    return np.asarray(np.nan_to_num((values.clip(low, high) - low) / (high - low)))


@cache
def _viridis() -> np.ndarray:
    """Return the RGB of each level. OpenCV would build this table again for every map."""
    import cv2

    levels = np.arange(256, dtype=np.uint8)
    return np.array(cv2.applyColorMap(levels, cv2.COLORMAP_VIRIDIS).reshape(256, 3)[:, ::-1])


def coloured(plot: Plot, probes: Signals, span: tuple[float, float]) -> np.ndarray:
    """Return a map as an RGB image. The layers of a 3-D map are tiled."""
    import cv2

    level = levels(values := shown(plot, probes), span)
    if plot.kind == "phase_map":
        hue_deg = np.degrees(np.nan_to_num(probes[plot.probe], posinf=0, neginf=0)) % 360
        planes = hue_deg, np.ones_like(level), level if plot.brightness else np.ones_like(level)
        hsv = np.stack(planes, axis=-1).astype(np.float32).reshape(-1, 1, 3)
        pixels = (255 * cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB)).astype(np.uint8)
    else:
        pixels = _viridis().take((255 * level).astype(np.uint8), axis=0)
    rows, columns = np.atleast_2d(values).shape[-2:]
    layers = pixels.reshape(-1, rows, columns, 3)
    across = min(len(layers), max(1, round(math.sqrt(3 * len(layers) * rows / columns))))
    framed = np.full((len(layers) + -len(layers) % across, rows + 1, columns + 1, 3), 255, np.uint8)
    framed[: len(layers), :-1, :-1] = layers
    grid = framed.reshape(-1, across, rows + 1, columns + 1, 3)
    return np.asarray(grid.swapaxes(1, 2).reshape(-1, across * (columns + 1), 3)[:-1, :-1])


def is_curve(plot: Plot, probes: Signals) -> bool:
    return plot.kind == "phases" or np.ndim(probes[plot.probe]) < 2
