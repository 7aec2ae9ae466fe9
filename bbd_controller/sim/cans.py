"""Coloured cans, and the settings of a camera that looks down at them and of their light."""

import colorsys
import math

import numpy as np

from bbd_controller.core.config import Settings, Span, setting
from bbd_controller.core.scene import Handle

RADIUS_M, HEIGHT_M = 0.05, 0.1
HUES_DEG = {"red": 0, "yellow": 57, "green": 120, "cyan": 180, "blue": 230, "purple": 280}


def can_at(place_m: complex, paint: tuple[float, float, float], name: str = "can") -> Handle:
    return Handle(
        name, place_m.real, place_m.imag, 2 * RADIUS_M, paint, shape="can", contact="loose"
    )


class ColourCamera(Settings):
    forward_m: float = setting("How far ahead of the axle the lens is.", -1, 1)
    height_m: float = setting("Height of the lens above the floor.", 0.03, 3)
    view_rad: float = setting("Angle of view from the top of the image to its bottom.", 0.1, 2)
    tilt_rad: float = setting("How far below the horizontal it looks.", 0, 1.57)

    def row_share(self, distance_m: float) -> float:
        """Return the image row of the floor at that distance: 0 at the top, 1 at the bottom."""
        down_rad = math.atan2(self.height_m, distance_m) - self.tilt_rad
        return 0.5 + math.tan(down_rad) / math.tan(self.view_rad / 2) / 2


class Lighting(Settings):
    level: Span = setting("Brightness varies between these, where 1 is full.", 0, 2)
    tint: float = setting("Red and blue are each up to this much stronger or weaker.", 0, 1)
    paint_deg: float = setting("A can's hue is up to this far from its colour's.", 0, 180)
    pixel_noise: float = setting("Deviation of a pixel, as a share of white.", 0, 1)

    def light(self, brightness: float, warmth: float) -> np.ndarray:
        """Return gains of red, green and blue. Both arguments are from -1 to 1."""
        low, high = self.level
        level, tint = low + (high - low) * (1 + brightness) / 2, self.tint * warmth
        return np.array([(1 + tint) * level, level, (1 - tint) * level])

    def paint(self, colour: str, random: np.random.Generator) -> tuple[float, float, float]:
        hue_deg = HUES_DEG[colour] + random.uniform(-self.paint_deg, self.paint_deg)
        return colorsys.hsv_to_rgb(hue_deg / 360 % 1, *random.uniform(0.75, 0.95, 2))
