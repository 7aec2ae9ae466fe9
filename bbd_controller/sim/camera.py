"""A simulated webcam: a renderer, then blur, automatic exposure and white balance, and noise."""

import math
from collections.abc import Sequence
from operator import mul
from typing import Any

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
_LUMA = 0.2126, 0.7152, 0.0722
_MID_GREY, _MOST_GAIN = 0.18, 4.0  # The gain is relative to the one that makes white paper white.
_SETTLING_S = 0.5
_GREY_WORLD_SHARE, _MOST_CAST = 0.25, 0.15  # The scene's own colour misleads the white balance.
_BLUR_ROWS = 120
_NOISE_OFFSETS = 2**15


def _develop(
    picture: Any, linear: Any, gains: tuple[float, ...], tones: Any, noise: Any, line: Any
) -> None:
    """Pictures are (rows, 3 columns). The look-up has its own loop, and the rest is vectorised."""
    red, green, blue = np.float32(gains[0]), np.float32(gains[1]), np.float32(gains[2])
    for row in range(len(picture)):
        for pixel in range(len(line) // 3):
            for channel, gain in enumerate((red, green, blue)):
                light = linear[row, 3 * pixel + channel] * gain
                line[3 * pixel + channel] = np.int32(min(light, np.float32(_TONES - 1)))
        for at in range(len(line)):
            picture[row, at] = tones[line[at]]
        own = noise[row * len(line) :]
        for at in range(len(line)):
            level = np.int16(picture[row, at] + own[at])
            picture[row, at] = min(max(level, np.int16(0)), np.int16(255))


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
        self._balance = look.light**-balance / np.dot(_LUMA, look.light ** (1 - balance))
        self._log_gains: list[float] = []
        blur_px = max(blur_px * lens.rows / _BLUR_ROWS, 0.01)
        self._blur = cv2.getGaussianKernel(2 * math.ceil(2 * blur_px) + 1, blur_px, cv2.CV_32F)
        self._tones = np.rint(255 * np.linspace(0, 1, _TONES) ** (1 / gamma)).astype(np.uint8)
        # Sampling new noise for each picture would take longer than rendering it.
        draws = random.standard_normal(3 * lens.rows * lens.columns + _NOISE_OFFSETS, np.float32)
        self._noise = np.rint(255 * pixel_noise * draws).astype(np.int16)
        self._sharp, self._linear = np.zeros((2, lens.rows, lens.columns, 3), np.float32)
        self._scene: tuple[bytes, list[Handle]] | None = None  # The pose and objects in `_linear`.
        self._mean: Sequence[float] = ()
        self._line = np.zeros(3 * lens.columns, np.uint16)
        examples = self._tones[None], _TO_LINEAR[None], (1.0, 1.0, 1.0), self._tones, self._noise
        self._develop = compiled(_develop, *examples, self._line)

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
        if (scene := (frame.tobytes(), list(objects))) != self._scene:  # A robot often stands.
            sharp = cv2.LUT(self._renderer.render(frame, objects), _TO_LINEAR, self._sharp)
            cv2.sepFilter2D(sharp, -1, self._blur, self._blur, self._linear)
            self._scene, self._mean = scene, cv2.mean(self._linear[::4])
        picture, linear = np.empty(self._linear.shape, np.uint8), self._linear
        gains = (self._balance * light).tolist()
        automatic = self._adjust(*map(mul, gains, self._mean))
        scale = self._exposure * (_TONES - 1)
        gains = tuple([gain * each * scale for gain, each in zip(gains, automatic, strict=True)])
        noise, rows = self._noise[int(self._random.random() * _NOISE_OFFSETS) :], len(picture)
        pictures = picture.reshape(rows, -1), linear.reshape(rows, -1)
        self._develop(*pictures, gains, self._tones, noise, self._line)
        return picture

    def _adjust(self, red: float, green: float, blue: float) -> list[float]:
        """Return the automatic gains, which lag behind the scene's mean colour."""
        cast = _GREY_WORLD_SHARE * math.log((red + 1e-6) / (blue + 1e-6)) / 2 * self._is_balanced
        cast = min(max(cast, -_MOST_CAST), _MOST_CAST)
        luma = _LUMA[0] * red + _LUMA[1] * green + _LUMA[2] * blue
        gain = math.log(min(_MID_GREY / (luma + 1e-6), _MOST_GAIN)) if self._is_automatic else 0.0
        wanted = [gain - cast, gain, gain + cast]
        self._log_gains = [
            before + self._follow * (each - before)
            for before, each in zip(self._log_gains or wanted, wanted, strict=True)
        ]
        return list(map(math.exp, self._log_gains))
