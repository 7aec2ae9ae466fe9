"""A canvas that makes SVG, so that a browser draws its text and lines sharply at any size."""

from base64 import b64encode
from functools import lru_cache
from html import escape
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import ArrayLike

from bbd_controller.view.canvas import INK, LONGEST_TEXT, Canvas, Colour, font, rgb_of

_MOST_PIXELS_PER_POINT = 2


def _paint(colour: Colour) -> str:
    return "#{:02x}{:02x}{:02x}".format(*rgb_of(colour))


def _points(points: ArrayLike) -> str:
    numbers = np.clip(points, -1e5, 1e5).ravel().tolist()
    return " ".join(["%.1f"] * len(numbers)) % tuple(numbers)


@lru_cache(maxsize=256)
def _formula(text: str, size: float) -> tuple[str, float] | None:
    """Return the outline and width of mathtext, or None if it is not valid."""
    from matplotlib.textpath import TextPath

    try:
        path = TextPath((0, 0), text, size)
    except ValueError:
        return None
    letters = {path.MOVETO: "M", path.LINETO: "L", path.CURVE3: "Q", path.CURVE4: "C"}
    steps = (
        letters[code] + " ".join(f"{number:.2f}" for number in numbers) if code in letters else "Z"
        for numbers, code in path.iter_segments(simplify=False)
    )
    return "".join(steps), float(np.asarray(path.vertices)[:, 0].max(initial=0)) + 1


class SvgCanvas:
    """It has the methods of a Canvas."""

    def __init__(self, width: float, height: float) -> None:
        self._parts = [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:g}" height="{height:g}" '
            f'viewBox="0 0 {width:g} {height:g}" font-family="DejaVu Sans,Arial,sans-serif" '
            'stroke-linejoin="round">'
        ]

    def to_bytes(self) -> bytes:
        return "".join([*self._parts, "</svg>"]).encode()

    def lines(self, paths: Any, colour: Colour, width: float = 1.0) -> None:
        steps = "".join(f"M{_points(path)}" for path in paths)
        style = f'fill="none" stroke="{_paint(colour)}" stroke-width="{width:g}"'
        self._parts.append(f'<path d="{steps}" {style}/>')

    def hull(self, points: ArrayLike, colour: Colour) -> None:
        outline = _points(cv2.convexHull(np.asarray(points, np.float32)))
        self._parts.append(f'<polygon points="{outline}" fill="{_paint(colour)}"/>')

    def dot(self, x: float, y: float, radius: float, colour: Colour) -> None:
        place = f'cx="{x:.1f}" cy="{y:.1f}" r="{radius:.1f}"'
        self._parts.append(f'<circle {place} fill="{_paint(colour)}"/>')

    def image(self, x: float, y: float, width: float, height: float, rgb: np.ndarray) -> None:
        most = np.ceil(np.multiply((width, height), _MOST_PIXELS_PER_POINT)).astype(int)
        size = np.minimum(rgb.shape[1::-1], most).tolist()
        rgb = cv2.resize(rgb, size, interpolation=cv2.INTER_AREA)
        scaling = "pixelated" if size[0] < width else "auto"
        png = cv2.imencode(".png", np.atleast_3d(rgb)[..., ::-1])[1].tobytes()
        self._parts.append(
            f'<image x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" '
            f'preserveAspectRatio="none" style="image-rendering:{scaling}" '
            f'href="data:image/png;base64,{b64encode(png).decode()}"/>'
        )

    def text(
        self, x: float, y: float, text: str, size: float, colour: Colour = INK, align: float = 0
    ) -> float:
        text, fill = "".join(filter(str.isprintable, text[:LONGEST_TEXT])), _paint(colour)
        if text.count("$") > 1 and (formula := _formula(text, size)):
            outline, width = formula
            place = f"translate({x - align * width:.1f} {y:.1f}) scale(1 -1)"
            self._parts.append(f'<path d="{outline}" transform="{place}" fill="{fill}"/>')
            return width
        anchor = {0: "start", 0.5: "middle", 1: "end"}[align]
        self._parts.append(
            f'<text x="{x:.1f}" y="{y:.1f}" font-size="{size:.1f}" fill="{fill}" '
            f'text-anchor="{anchor}">{escape(text)}</text>'
        )
        return float(font(round(size)).getlength(text))


AnyCanvas: TypeAlias = Canvas | SvgCanvas
