"""Draws meshes into a canvas with a depth buffer, for videos."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import cv2
import numpy as np

from bbd_controller.kernels.compiler import compiled
from bbd_controller.view.urdf_model import Solid

_SAMPLES = 2  # Along each side of a pixel.
_AMBIENT = 0.45
_LIGHT_X, _LIGHT_Y, _LIGHT_Z = -0.36, -0.48, 0.8  # From above the camera's left.


def _fill(
    image: np.ndarray, nearest: np.ndarray, points: np.ndarray, faces: np.ndarray, rgb: np.ndarray
) -> None:
    """`points` are a column, a row and a nearness, all in the image's pixels."""
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        x, y, z = points[a, 0], points[a, 1], points[a, 2]
        bx, by, bz = points[b, 0] - x, points[b, 1] - y, points[b, 2] - z
        cx, cy, cz = points[c, 0] - x, points[c, 1] - y, points[c, 2] - z
        nx, ny, area = by * cz - bz * cy, bz * cx - bx * cz, bx * cy - by * cx
        if area == 0:
            continue
        facing = (nx * _LIGHT_X + ny * _LIGHT_Y + area * _LIGHT_Z) * np.sign(area)
        light = _AMBIENT + (1 - _AMBIENT) * max(facing, 0) / np.sqrt(nx**2 + ny**2 + area**2)
        top, bottom = max(y + min(0, by, cy), 0), min(y + max(0, by, cy), image.shape[0] - 1)
        left, right = max(x + min(0, bx, cx), 0), min(x + max(0, bx, cx), image.shape[1] - 1)
        for row in range(int(np.ceil(top)), int(np.floor(bottom)) + 1):
            for column in range(int(np.ceil(left)), int(np.floor(right)) + 1):
                u = ((column - x) * cy - (row - y) * cx) / area
                v = ((row - y) * bx - (column - x) * by) / area
                nearness = z + u * bz + v * cz
                if u >= 0 and v >= 0 and u + v <= 1 and nearness > nearest[row, column]:
                    nearest[row, column], image[row, column, 3] = nearness, 255
                    for channel in range(3):
                        image[row, column, channel] = rgb[channel] * light


@cache
def _kernel() -> Callable[..., Any]:
    image, nearest = np.zeros((2, 2, 4), np.uint8), np.zeros((2, 2), np.float32)
    faces = np.zeros((2, 3), np.uint32)
    return compiled(_fill, image, nearest, np.zeros((2, 3)), faces, np.zeros(3))


class MeshLayer:
    """Meshes hide each other by depth, whatever the order in which they are drawn."""

    def __init__(self, pixels: np.ndarray, to_pixels: np.ndarray) -> None:
        """`to_pixels` is the 3 x 4 transform from the world to a column, a row and a nearness."""
        self._pixels, self._to_samples = pixels, _SAMPLES * to_pixels
        self._nearest = np.full(np.multiply(pixels.shape[:2], _SAMPLES), -np.inf, np.float32)

    def draw(self, solids: Iterable[Solid]) -> None:
        image = np.zeros((*self._nearest.shape, 4), np.uint8)
        for solid in solids:
            assert solid.mesh
            transform = self._to_samples @ solid.pose
            points = solid.mesh.vertices_m @ transform[:, :3].T + transform[:, 3]
            _kernel()(image, self._nearest, points, solid.mesh.faces, np.array(solid.rgb(), float))
        layer = cv2.resize(image, self._pixels.shape[1::-1], interpolation=cv2.INTER_AREA)
        covered = np.nonzero(layer[..., 3])
        rgb, cover = np.split(layer[covered], [3], axis=1)
        self._pixels[covered] = np.minimum(rgb + self._pixels[covered] * (1 - cover / 255), 255)
