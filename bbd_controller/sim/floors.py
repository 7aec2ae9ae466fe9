"""Textures of floors and walls. Each is gamma-encoded RGB from 0 to 1, and repeats."""

import colorsys
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec

import cv2
import numpy as np

from bbd_controller.core.errors import UserError
from bbd_controller.core.files import user_path
from bbd_controller.core.room import PHOTOGRAPHED_FLOORS

SIDE_M, TEXELS = 0.8, 256
GAMMA = 2.2  # Of colours in textures and scenes: close to sRGB.
BLACK_ALBEDO = 0.04
_Random = np.random.Generator


@cache
def _low_pass(along_px: float, across_px: float) -> np.ndarray:
    along, across = np.fft.rfftfreq(TEXELS) * along_px, np.fft.fftfreq(TEXELS) * across_px
    return np.asarray(np.exp(-20 * (along**2 + across[:, None] ** 2)))


def _noise(random: _Random, along_px: float, across_px: float) -> np.ndarray:
    """Return noise of unit deviation that is smooth over those lengths, and repeats."""
    white = np.fft.rfft2(random.standard_normal((TEXELS, TEXELS)))
    smooth = np.fft.irfft2(white * _low_pass(along_px, across_px))
    return np.asarray(smooth / smooth.std())[..., None]


def _mottled(random: _Random, deviation: float, size_px: float) -> np.ndarray:
    return np.asarray(1 + deviation * _noise(random, size_px, size_px))


def _colour(random: _Random, *hsv_spans: tuple[float, float]) -> np.ndarray:
    hue_deg, saturation, value = (random.uniform(*span) for span in hsv_spans)
    return np.array(colorsys.hsv_to_rgb(hue_deg / 360, saturation, value))


def _black(random: _Random) -> np.ndarray:
    return np.asarray(np.full(3, BLACK_ALBEDO ** (1 / GAMMA)) * _mottled(random, 0.03, 1))


def _grey(random: _Random) -> np.ndarray:
    colour = _colour(random, (0, 360), (0, 0.06), (0.4, 0.7))
    return np.asarray(colour * _mottled(random, 0.02, 1) * _mottled(random, 0.025, 20))


def _carpet(random: _Random) -> np.ndarray:
    colour = _colour(random, (0, 360), (0.1, 0.4), (0.3, 0.6))
    return np.asarray(colour * _mottled(random, 0.1, 0.7) * _mottled(random, 0.03, 10))


def _wood(random: _Random) -> np.ndarray:
    """Planks of 10 cm, from pine to walnut."""
    width = TEXELS // 8
    colour = _colour(random, (18, 38), (0.35, 0.62), (0.45, 0.8))
    grain = 0.05 * _noise(random, 30, 0.7) + 0.04 * _noise(random, 50, 4)
    shade = np.repeat(random.uniform(0.88, 1.12, TEXELS // width), width)[:, None, None] + grain
    shade[::width] *= 0.65
    for plank in np.split(shade, TEXELS // width):
        plank[:, random.integers(TEXELS)] *= 0.65
    return np.asarray(colour * shade ** np.array([0.9, 1.0, 1.2]))  # Darker wood is redder.


def _tiles(random: _Random) -> np.ndarray:
    """Tiles of 20 or 40 cm in two shades, with grout that is darker or lighter."""
    count = int(random.choice((2, 4)))
    row, column = np.indices((TEXELS, TEXELS, 1))[:2]
    is_odd = (row * count // TEXELS + column * count // TEXELS) % 2
    is_grout = np.minimum(row % (TEXELS // count), column % (TEXELS // count)) < 2
    colour = _colour(random, (15, 220), (0, 0.25), (0.55, 0.85))
    tiles = colour * (1 - is_odd * random.uniform(0, 0.3)) * _mottled(random, 0.025, 6)
    return np.where(is_grout, random.uniform(0.35, 0.75), tiles)


def photograph(name: str, colour: np.ndarray) -> np.ndarray:
    """Return one of scikit-image's grey photographs (CC0), with that mean colour."""
    if not find_spec("skimage"):
        raise UserError(f"the {name} floor needs scikit-image: `pip install '.[mujoco]'`")
    import skimage.data

    grey = _fitted(getattr(skimage.data, name)())[..., None]
    return np.asarray(colour * grey / grey.mean())


def _fitted(picture: np.ndarray) -> np.ndarray:
    """Return the middle square of a picture, at a texture's size."""
    side = min(picture.shape[:2])
    top, left = ((size - side) // 2 for size in picture.shape[:2])
    square = picture[top : top + side, left : left + side]
    return np.asarray(cv2.resize(square, (TEXELS, TEXELS), interpolation=cv2.INTER_AREA) / 255)


_DRAWN: dict[str, Callable[[_Random], np.ndarray]] = {
    "black": _black,
    "grey": _grey,
    "carpet": _carpet,
    "wood": _wood,
    "tiles": _tiles,
}


def floor_texture(floor: str, random: _Random) -> np.ndarray:
    """Return a floor of that kind, or the picture in that file."""
    if floor in _DRAWN:
        return _DRAWN[floor](random)
    if floor in PHOTOGRAPHED_FLOORS:
        return photograph(floor, _colour(random, (10, 40), (0.05, 0.45), (0.4, 0.65)))
    if not (path := user_path(floor)).is_file():
        raise UserError(f"room.floor: there is no file {floor}")
    picture = cv2.imread(str(path))
    if picture is None:
        raise UserError(f"room.floor: {floor} is not a picture")
    return _fitted(picture[..., ::-1])
