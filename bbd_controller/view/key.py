"""The key to a scene: a small picture and a name for each kind of object and line in it."""

import re
from typing import NamedTuple

from bbd_controller.core.scene import Handle, Patch, Scene, Shape
from bbd_controller.view.shapes import BLACK, LIDAR_RGB, PARTNER_COLOUR, Shapes, patch_outline_m
from bbd_controller.view.svg_canvas import AnyCanvas
from bbd_controller.view.urdf_model import to_bytes

SWATCH = 16  # Its side, in points.
_MOST_ENTRIES, _LONGEST_LABEL = 12, 60
_SQUARE = (-1, -1), (1, -1), (1, 1), (-1, 1)


class Entry(NamedTuple):
    label: str
    rgb: tuple[int, ...]
    look: Handle | None = None  # None for a line.
    can_drag: bool = False

    def draw(self, canvas: AnyCanvas) -> None:
        look, half = self.look, SWATCH / 2
        x = y = half
        if look is None:
            canvas.lines([[(0, y), (SWATCH, y)]], self.rgb, 2.5)
        elif look.patches:
            canvas.dot(x, y, half, self.rgb)
            canvas.hull([(x + 5 * a, y + 5 * b) for a, b in _SQUARE], to_bytes(BLACK))
            for patch in look.patches:
                outline = patch_outline_m(patch) * 10 / look.size_m + (x, y)
                canvas.hull(outline, to_bytes((patch.level,) * 3))
        elif look.shape.startswith("diamond"):
            canvas.hull([(x + 3.5 * (a - b), y + 3.5 * (a + b)) for a, b in _SQUARE], self.rgb)
        elif look.primitive == "box":
            canvas.hull([(x + 6 * a, y + 6 * b) for a, b in _SQUARE], self.rgb)
        else:
            canvas.dot(x, y, 6 if look.size_m else 2, self.rgb)


def _look(shape: Shape, size_m: float = 1.0, patches: tuple[Patch, ...] = ()) -> Handle:
    return Handle("", 0, 0, size_m, BLACK, shape=shape, patches=patches)


class Key:
    """An entry stays once it has been seen, so that the key is steady while objects come and go."""

    def __init__(self) -> None:
        self._entries: dict[str, Entry] = {}

    @property
    def entries(self) -> list[Entry]:
        """Objects that can be dragged come first."""
        return sorted(self._entries.values(), key=lambda entry: not entry.can_drag)

    def update(self, scene: Scene, shapes: Shapes) -> None:
        for each in scene.handles:
            label = each.label or re.sub(r"\s+\d+$", "", each.name).replace("_", " ")
            if label not in self._entries and f"handle/{each.name}" in shapes.solids:
                look = _look(each.shape, float(each.size_m), tuple(each.patches))
                self._add(Entry(label[:_LONGEST_LABEL], to_bytes(each.colour), look, True))
        if scene.partner:
            self._add(Entry("partner", to_bytes(PARTNER_COLOUR), _look("cube")))
        if len(shapes.lidar_points_m):
            self._add(Entry("lidar point", LIDAR_RGB, _look("ball", size_m=0)))
        for lines in shapes.lines.values():
            if lines.label and len(lines.ends_m):
                self._add(Entry(lines.label, lines.rgb))

    def _add(self, entry: Entry) -> None:
        if len(self._entries) < _MOST_ENTRIES:
            self._entries.setdefault(entry.label, entry)
