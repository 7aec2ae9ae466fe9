"""Coloured cans on a plain floor, and a colour camera that looks down at them."""

import colorsys
import math
from collections.abc import Sequence

import cv2
import numpy as np

from bbd_controller.core.config import Settings, Span, setting
from bbd_controller.core.scene import Handle

RADIUS_M, HEIGHT_M = 0.05, 0.1
HUES_DEG = {"red": 0, "yellow": 57, "green": 120, "cyan": 180, "blue": 230, "purple": 280}
_WALL_RGB, _FLOOR_RGB = (150, 155, 165), (135, 120, 105)
_SIDE_SHADE = 0.8
_NOISY_FRAMES = 7
_SUBPIXEL_BITS = 4
_RIM_M = RADIUS_M * np.exp(1j * np.linspace(0, math.tau, 12, endpoint=False))
_ENDS_M = np.array([[0.0], [HEIGHT_M]])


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
        tint = np.array([1 + self.tint * warmth, 1, 1 - self.tint * warmth])
        return np.asarray(tint * (low + (high - low) * (1 + brightness) / 2))

    def paint(self, colour: str, random: np.random.Generator) -> tuple[float, float, float]:
        hue_deg = HUES_DEG[colour] + random.uniform(-self.paint_deg, self.paint_deg)
        return colorsys.hsv_to_rgb(hue_deg / 360 % 1, *random.uniform(0.75, 0.95, 2))


class CanCamera:
    """A pinhole camera with 4:3 images. Positions are ahead + left * 1j, from the lens."""

    def __init__(
        self, camera: ColourCamera, width_px: int, noise: float, random: np.random.Generator
    ) -> None:
        self._camera, self._frames, rows = camera, 0, width_px * 3 // 4
        self._focal_px = rows / 2 / math.tan(camera.view_rad / 2)
        self._middle_px = (width_px - 1) / 2, (rows - 1) / 2
        self._horizon = max(0, round(rows * camera.row_share(math.inf)))
        draws = random.standard_normal((_NOISY_FRAMES, rows, width_px, 3), np.float32)
        self._noise = np.rint(draws * (255 * noise)).astype(np.int16)

    def project(self, places_m: np.ndarray, z_m: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each point's column and row, on a last axis, and its depth."""
        below_m, tilt_rad = self._camera.height_m - z_m, self._camera.tilt_rad
        depth_m = places_m.real * math.cos(tilt_rad) + below_m * math.sin(tilt_rad)
        down_m = below_m * math.cos(tilt_rad) - places_m.real * math.sin(tilt_rad)
        scale = self._focal_px / np.maximum(depth_m, 1e-3)
        return np.stack([-places_m.imag * scale, down_m * scale], -1) + self._middle_px, depth_m

    def render(
        self, places_m: np.ndarray, paints: Sequence[Sequence[float]], light: np.ndarray
    ) -> np.ndarray:
        """Return (rows, columns, RGB) bytes."""
        self._frames += 1
        noise = self._noise[self._frames % _NOISY_FRAMES]
        image = np.empty(noise.shape, np.uint8)
        for top, plain in ((0, _WALL_RGB), (self._horizon, _FLOOR_RGB)):
            cv2.rectangle(image, (0, top), image.shape[1::-1], (light * plain).tolist(), -1)
        pixels, depth_m = self.project(places_m[:, None, None] + _RIM_M, _ENDS_M)
        corners = (pixels * 2**_SUBPIXEL_BITS).astype(np.int32)
        left, right = pixels[..., 0].min((1, 2)), pixels[..., 0].max((1, 2))
        in_front = depth_m.min((1, 2)) > 0.02
        visible = np.flatnonzero(in_front & (right > 0) & (left < noise.shape[1]))
        for can in sorted(visible.tolist(), key=lambda can: -abs(places_m[can])):  # Far ones first.
            rgb, outline = 255 * light * paints[can], cv2.convexHull(corners[can].reshape(-1, 2))
            for shape, shade in ((outline, _SIDE_SHADE), (corners[can, 1], 1.0)):
                cv2.fillConvexPoly(image, shape, (rgb * shade).tolist(), shift=_SUBPIXEL_BITS)
        return np.asarray(cv2.add(image, noise, dtype=cv2.CV_8U))
