"""Fast drawing into an RGB array. matplotlib is too slow for 15 frames a second."""

from functools import cache, lru_cache
from pathlib import Path
from typing import Any, TypeAlias

import cv2
import matplotlib
import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageColor, ImageDraw, ImageFont

Colour: TypeAlias = str | tuple[int, ...]
INK, FAINT = "#222222", "#777777"
FLOOR_RGB, GRID_RGB = (238, 238, 235), (214, 214, 210)
LONGEST_TEXT = 160
_SHIFT = 4  # OpenCV takes points in sixteenths of a pixel.


def rgb_of(colour: Colour) -> tuple[int, ...]:
    return ImageColor.getrgb(colour) if isinstance(colour, str) else colour


@cache
def font(size_px: int) -> Any:
    return ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf"), size_px)


def _render_text(text: str, size_px: int) -> tuple[np.ndarray, int]:
    """Return a text's alpha mask and its baseline row. As in reports, $...$ is mathtext."""
    if text.count("$") > 1:
        from matplotlib.font_manager import FontProperties
        from matplotlib.mathtext import MathTextParser

        try:
            parsed: Any = MathTextParser("agg").parse(text, 72, FontProperties(size=size_px))
            return np.array(parsed.image), round(parsed.height - parsed.depth) - 1
        except ValueError:
            pass
    image = Image.new("L", (int(font(size_px).getlength(text)) + 2, size_px * 3 // 2))
    ImageDraw.Draw(image).text((0, size_px), text, 255, font(size_px), anchor="ls")
    return np.array(image), size_px


@lru_cache(maxsize=1024)
def _text_layers(text: str, size_px: int, colour: Colour) -> tuple[np.ndarray, np.ndarray, int]:
    """Return a text's colour times its alpha, 255 less its alpha, and its baseline row."""
    mask, baseline = _render_text(text, size_px)
    ink = np.rint(mask[..., None] / 255 * rgb_of(colour)).astype(np.uint8)
    return ink, np.dstack([255 - mask] * 3), baseline


class Canvas:
    """Lengths are in points, each `scale` pixels long."""

    def __init__(self, width: float, height: float, scale: float, colour: Colour = "white") -> None:
        self.scale = scale
        self.pixels = np.empty((round(height * scale), round(width * scale), 3), np.uint8)
        self.pixels[:1] = rgb_of(colour)
        self.pixels[1:] = self.pixels[:1]  # Far quicker than pixel by pixel.

    def _fixed(self, points: ArrayLike) -> np.ndarray:
        scaled = np.multiply(points, self.scale * 2**_SHIFT)
        return np.asarray(np.minimum(np.maximum(scaled, -1e6), 1e6), np.int32)

    def lines(self, paths: Any, colour: Colour, width: float = 1.0) -> None:
        """Draw each of `paths`, which are (points, 2)."""
        fixed = self._fixed(paths) if isinstance(paths, np.ndarray) else map(self._fixed, paths)
        thickness = max(1, int(width * self.scale))
        cv2.polylines(self.pixels, [*fixed], False, rgb_of(colour), thickness, cv2.LINE_AA, _SHIFT)

    def polygons(self, outlines: np.ndarray, colour: Colour) -> None:
        """Fill (polygons, points, 2) outlines that do not overlap."""
        cv2.fillPoly(self.pixels, self._fixed(outlines), rgb_of(colour), cv2.LINE_AA, _SHIFT)

    def hull(self, points: ArrayLike, colour: Colour, edge: Colour | None = None) -> None:
        outline = cv2.convexHull(self._fixed(points))
        cv2.fillConvexPoly(self.pixels, outline, rgb_of(colour), cv2.LINE_AA, _SHIFT)
        if edge:
            cv2.polylines(self.pixels, [outline], True, rgb_of(edge), 1, cv2.LINE_AA, _SHIFT)

    def dot(self, x: float, y: float, radius: float, colour: Colour) -> None:
        *centre, fixed = self._fixed((x, y, radius)).tolist()
        cv2.circle(self.pixels, centre, fixed, rgb_of(colour), -1, cv2.LINE_AA, _SHIFT)

    def image(self, x: float, y: float, width: float, height: float, rgb: np.ndarray) -> None:
        left, top = round(x * self.scale), round(y * self.scale)
        target = self.pixels[top : top + int(height * self.scale)]
        target = target[:, left : left + int(width * self.scale)]
        if target.size:
            how = cv2.INTER_AREA if rgb.shape[1] > target.shape[1] else cv2.INTER_NEAREST
            target[...] = np.atleast_3d(cv2.resize(rgb, target.shape[1::-1], interpolation=how))

    def text(
        self, x: float, y: float, text: str, size: float, colour: Colour = INK, align: float = 0
    ) -> float:
        """Draw text on baseline `y`, with the fraction `align` left of `x`. Return its width."""
        ink, clear, baseline = _text_layers(text[:LONGEST_TEXT], round(size * self.scale), colour)
        left = max(0, round(x * self.scale - align * ink.shape[1]))
        top = max(0, round(y * self.scale) - baseline)
        target = self.pixels[top : top + ink.shape[0], left : left + ink.shape[1]]
        if target.size:
            part = np.s_[: target.shape[0], : target.shape[1]]
            target[...] = cv2.add(cv2.multiply(target, clear[part], scale=1 / 255), ink[part])
        return float(ink.shape[1] / self.scale)
