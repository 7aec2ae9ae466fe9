"""A simulated webcam: a renderer, then blur, automatic exposure and white balance, and noise."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import ArrayLike

from bbd_controller.core.room import Room
from bbd_controller.core.run_config import Physics, RunConfig
from bbd_controller.core.scene import Handle
from bbd_controller.kernels.compiler import compiled
from bbd_controller.sim.floors import GAMMA
from bbd_controller.sim.ray_caster import RayCaster
from bbd_controller.sim.room import Lens, Renderer, draw_look
from bbd_controller.sim.settings import OPEN_FLOOR, Arena

_TO_LINEAR = ((np.arange(256) / 255) ** GAMMA).astype(np.float32)
_TONES = 4096
_LUMA = np.array([0.2126, 0.7152, 0.0722])
_MID_GREY, _MOST_GAIN = 0.18, 4.0  # The gain is relative to the one that makes white paper white.
_SETTLING_S = 0.5
_GREY_WORLD_SHARE, _MOST_CAST = 0.25, 0.15  # The scene's own colour misleads the white balance.
_BLUR_ROWS = 120
_NOISE_OFFSETS = 2**15


def _develop(
    picture: np.ndarray, linear: np.ndarray, gains: np.ndarray, tones: np.ndarray, noise: np.ndarray
) -> None:
    """The arrays are flat."""
    for pixel in range(len(picture) // 3):
        for channel in range(3):
            at = np.uint32(3 * pixel + channel)
            tone = tones[np.uint32(min(linear[at] * gains[channel], np.float32(_TONES - 1)))]
            picture[at] = min(max(tone + noise[at], 0), 255)


class Camera:
    """Its room and its faults are drawn from `seed`. Pictures are `dt_s` apart."""

    def __init__(
        self,
        lens: Lens,
        room: Room,
        seed: int,
        dt_s: float,
        pixel_noise: float,
        physics: Physics = "kinematic",
        arena: Arena = OPEN_FLOOR,
    ) -> None:
        self._random = random = np.random.default_rng([seed, 2])
        spans = room.exposure_ev, room.white_balance, room.gamma, room.blur_px
        exposure_ev, balance, gamma, blur_px = (random.uniform(*span) for span in spans)
        look = draw_look(room, random, with_photographs=physics == "mujoco")
        self._renderer: Renderer
        if physics == "mujoco":
            from bbd_controller.sim.mujoco.renderer import MujocoRenderer

            self._renderer = MujocoRenderer(lens, look, arena, random)
        else:
            self._renderer = RayCaster(lens, look, arena)
        self._is_automatic, self._is_balanced = room.auto_exposure, balance > 0
        self._exposure, self._follow = 2**exposure_ev, -math.expm1(-dt_s / _SETTLING_S)
        self._balance = look.light**-balance / (_LUMA @ look.light ** (1 - balance))
        self._log_gains: np.ndarray | None = None
        blur_px = max(blur_px * lens.rows / _BLUR_ROWS, 0.01)
        self._blur = cv2.getGaussianKernel(2 * math.ceil(2 * blur_px) + 1, blur_px, cv2.CV_32F)
        self._tones = np.rint(255 * np.linspace(0, 1, _TONES) ** (1 / gamma)).astype(np.int16)
        # Sampling new noise for each picture would take longer than rendering it.
        draws = random.standard_normal(3 * lens.rows * lens.columns + _NOISE_OFFSETS, np.float32)
        self._noise = np.rint(255 * pixel_noise * draws).astype(np.int16)
        examples = np.zeros(0, np.uint8), _TO_LINEAR, _TO_LINEAR, self._tones, self._noise
        self._develop = compiled(_develop, *examples)

    @classmethod
    def of(
        cls, config: RunConfig, lens: Lens, seed: int, pixel_noise: float, arena: Arena = OPEN_FLOOR
    ) -> "Camera":
        """Return the camera of a task, which takes one picture a tick."""
        return cls(lens, config.room, seed, config.dt_s, pixel_noise, config.physics, arena)

    def take(
        self, frame: np.ndarray, objects: Sequence[Handle], light: ArrayLike = 1.0
    ) -> np.ndarray:
        """Return RGB bytes from a 4 x 4 pose. `light` scales the room's, perhaps by channel."""
        picture = self._renderer.render(frame, objects)
        linear = cv2.sepFilter2D(cv2.LUT(picture, _TO_LINEAR), -1, self._blur, self._blur)
        gains = self._balance * light
        gains = gains * self._adjust(gains * cv2.mean(linear[::4])[:3])
        gains = (gains * (self._exposure * (_TONES - 1))).astype(np.float32)
        noise = self._noise[int(self._random.random() * _NOISE_OFFSETS) :]
        self._develop(picture.ravel(), linear.ravel(), gains, self._tones, noise)
        return picture

    def _adjust(self, mean: np.ndarray) -> np.ndarray:
        """Return the automatic gains, which lag behind the scene's mean colour."""
        red, _, blue = (mean + 1e-6).tolist()
        cast = _GREY_WORLD_SHARE * math.log(red / blue) / 2 * self._is_balanced
        cast = min(max(cast, -_MOST_CAST), _MOST_CAST)
        gain = min(_MID_GREY / (_LUMA @ mean + 1e-6), _MOST_GAIN) if self._is_automatic else 1.0
        wanted = np.array([-cast, 0, cast]) + math.log(gain)
        before = wanted if self._log_gains is None else self._log_gains
        self._log_gains = before + self._follow * (wanted - before)
        return np.asarray(np.exp(self._log_gains))
