"""A grey pinhole camera that looks down on the patterned tops of black blocks on a black floor."""

import math

import numpy as np

from bbd_controller.core.sensor_settings import IMAGE_SIDE, Camera
from bbd_controller.kernels.compiler import compiled

FLOOR_ALBEDO = 0.04  # Of the walls and the blocks' sides too, so only the tops need drawing.
_SAMPLES = 3  # Along each side of a pixel, so that fine stripes blur and do not alias.
_NOISE_POOL = 2**16
_Pose = tuple[float, float, float]


def _draw(
    albedo: np.ndarray, poses: np.ndarray, tops: np.ndarray, side_m: float, lens: tuple[float, ...]
) -> None:
    x_m, y_m, heading_rad, above_m, tilt_rad, half_width = lens
    albedo[:] = FLOOR_ALBEDO
    samples, texels = len(albedo) * _SAMPLES, tops.shape[1]
    step, corner_m = 2 * half_width / samples, side_m * math.sqrt(0.5)
    sin_tilt, cos_tilt = math.sin(tilt_rad), math.cos(tilt_rad)
    sin, cos = math.sin(heading_rad), math.cos(heading_rad)
    for block in range(len(poses)):
        east_m, north_m = poses[block, 0] - x_m, poses[block, 1] - y_m
        ahead_m, left_m = east_m * cos + north_m * sin, north_m * cos - east_m * sin
        yaw_rad = poses[block, 2] - heading_rad
        along, across = math.cos(yaw_rad) * texels / side_m, math.sin(yaw_rad) * texels / side_m
        for row in range(samples):
            down = (row + 0.5) * step - half_width
            fall = sin_tilt + down * cos_tilt
            if fall <= 0:  # Above the horizon.
                continue
            depth_m = above_m / fall  # The same along a row, since the camera does not roll.
            forward_m = depth_m * (cos_tilt - down * sin_tilt) - ahead_m
            if abs(forward_m) > corner_m:
                continue
            first = int(max(0.0, (half_width - (left_m + corner_m) / depth_m) / step))
            last = int(min(samples - 1.0, (half_width - (left_m - corner_m) / depth_m) / step))
            for column in range(first, last + 1):
                sideways_m = depth_m * (half_width - (column + 0.5) * step) - left_m
                u = forward_m * along + sideways_m * across + texels / 2
                v = sideways_m * along - forward_m * across + texels / 2
                if 0 <= u < texels and 0 <= v < texels:
                    gain = tops[block, int(u), int(v)] - FLOOR_ALBEDO
                    albedo[row // _SAMPLES, column // _SAMPLES] += gain / _SAMPLES**2


def _expose(image: np.ndarray, albedo: np.ndarray, white: float, noise: np.ndarray) -> None:
    for pixel in range(len(image)):
        image[pixel] = min(max(albedo[pixel] * white + noise[pixel] + 0.5, 0.0), 255.0)


class Renderer:
    def __init__(
        self, camera: Camera, side_m: float, noise: float, random: np.random.Generator
    ) -> None:
        """`side_m` is a block's side. `noise` is a standard deviation, as a fraction of white."""
        self._camera, self._side_m, self._random = camera, side_m, random
        self._albedo = albedo = np.zeros((IMAGE_SIDE, IMAGE_SIDE), np.float32)
        # Sampling new noise for each frame would take longer than rendering it.
        self._noise = random.normal(0, noise * camera.white_level, _NOISE_POOL).astype(np.float32)
        self._draw = compiled(_draw, albedo, np.zeros((1, 3)), albedo[None], 0.0, (0.0,) * 6)
        self._expose = compiled(_expose, np.zeros(1, np.uint8), albedo.ravel(), 0.0, self._noise)

    def render(
        self, pose: _Pose, tilt_rad: float, light: float, poses: np.ndarray, tops: np.ndarray
    ) -> np.ndarray:
        """Poses are x, y and heading: the robot's, then the blocks'. Tops are (block, x, y)."""
        camera, (x_m, y_m, heading_rad) = self._camera, pose
        x_m += camera.forward_m * math.cos(heading_rad)
        y_m += camera.forward_m * math.sin(heading_rad)
        lens = x_m, y_m, heading_rad, camera.height_m - self._side_m, tilt_rad, camera.half_width
        self._draw(self._albedo, poses, tops, self._side_m, lens)
        image = np.empty(self._albedo.shape, np.uint8)
        noise = self._noise[int(self._random.random() * (_NOISE_POOL - image.size)) :]
        self._expose(image.ravel(), self._albedo.ravel(), light * camera.white_level, noise)
        return image
