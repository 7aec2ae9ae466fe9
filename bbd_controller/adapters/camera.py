"""What the adapters that read a camera share, and the check that a picture is usable."""

from typing import NamedTuple

import numpy as np

from bbd_controller.core.adapter import InputAdapter
from bbd_controller.core.errors import UserError
from bbd_controller.core.signals import IMAGE_TOPIC, NS_PER_S
from bbd_controller.messages import sensors

_SAMPLES = 64, 48  # Columns and rows. An object two samples wide is always noticed.
# Levels are of 255. Video's black is 16 and its white 235; in sRGB a floor of 1% is at 25.
_BLACK_BELOW, _WHITE_FROM = 24, 233
_LEAST_DETAIL = 16  # Over the mean, in all of 2 by 2 samples: noise and hot pixels are not.
_CLIPPED_SPREAD = 2  # Between the median and the maximum of a picture that is mostly clipped.
_PALEST_OBJECT, _LEAST_TINT = 200, 16  # What still shows on white: a level, and a channel's lead.
# Rounding in YUV leaves a grey picture's red this far from its blue, and from its green.
_GREY_RED_BLUE, _GREY_RED_GREEN = 2, 4


class PictureFlaw(NamedTuple):
    text: str  # The flaw and its remedy, as words that follow the camera's name.
    tolerated_s: float  # For so long, a working camera may give such pictures.


BLACK = PictureFlaw("is black: uncover the lens, light the room or raise the exposure", 3.0)
# A lamp or a plain wall may fill the view for some time.
SATURATED = PictureFlaw("is saturated: lower the exposure, or turn away from the light", 10.0)
GREY = PictureFlaw("is grey, and colour is needed: use a colour camera and encoding", 10.0)


class CameraInput(InputAdapter):
    topic, message = IMAGE_TOPIC, sensors.IMAGE

    def is_valid(self, reading: np.ndarray) -> bool:
        has_pixels = reading.ndim >= 2 and reading.shape[2:] in ((), (3,))
        return has_pixels and reading.dtype == np.uint8 and reading.size > 0


def picture_flaw(
    image: np.ndarray, needs_colour: bool, is_rendered: bool = False
) -> PictureFlaw | None:
    """Return what makes a picture unusable, if anything does.

    A colour camera has noise or a cast even in a colourless room, so three equal channels mean a
    grey camera, unless the picture `is_rendered` by a simulator.
    """
    import cv2  # It loads slowly, and batches of trials never need it.

    if needs_colour and image.ndim == 2:
        return GREY
    size = min(image.shape[1], _SAMPLES[0]), min(image.shape[0], _SAMPLES[1])
    samples = cv2.resize(image, size, interpolation=cv2.INTER_NEAREST)
    level = cv2.norm(samples, cv2.NORM_L1) / samples.size
    if level < _BLACK_BELOW:
        patches = cv2.erode(samples, np.ones((2, 2), np.uint8))[1:, 1:]
        if patches.max(initial=0) < level + _LEAST_DETAIL:
            return BLACK
    elif level >= _WHITE_FROM - _CLIPPED_SPREAD and _is_blank_white(samples):
        return SATURATED
    if needs_colour and not is_rendered:
        red, green, blue = cv2.split(samples)
        is_balanced = cv2.norm(red, blue, cv2.NORM_INF) <= _GREY_RED_BLUE
        if is_balanced and cv2.norm(red, green, cv2.NORM_INF) <= _GREY_RED_GREEN:
            return GREY
    return None


def _is_blank_white(samples: np.ndarray) -> bool:
    """Clipping removes noise, so most samples have the top level. On a pale wall few have."""
    import cv2

    darkest, brightest = cv2.minMaxLoc(samples.reshape(len(samples), -1))[:2]
    if darkest < _PALEST_OBJECT or brightest < _WHITE_FROM:
        return False
    if 2 * np.count_nonzero(samples >= int(brightest) - _CLIPPED_SPREAD) < samples.size:
        return False
    channels = cv2.split(cv2.blur(samples, (2, 2)))  # Or noise would count as a tint.
    leads = (cv2.norm(each, channels[n - 1], cv2.NORM_INF) for n, each in enumerate(channels))
    return bool(max(leads) < _LEAST_TINT)


class PictureMonitor:
    """Tells a camera that stays unusable from one that gives some unusable pictures."""

    def __init__(self, needs_colour: bool, is_rendered: bool = False) -> None:
        self._needs_colour, self._is_rendered = needs_colour, is_rendered
        self._since_ns: dict[PictureFlaw, int] = {}  # Of each flaw after the last usable picture.
        self._is_trusted = False

    def update(self, image: np.ndarray, now_ns: int) -> str:
        """Return why the camera does not count, or "". It counts from its first usable picture."""
        flaw = picture_flaw(image, self._needs_colour, self._is_rendered)
        if flaw is None:
            self._since_ns.clear()
            self._is_trusted = True
            return ""
        if now_ns - self._since_ns.setdefault(flaw, now_ns) >= flaw.tolerated_s * NS_PER_S:
            self._is_trusted = False
        return "" if self._is_trusted else flaw.text


def require_usable(image: np.ndarray, name: object) -> np.ndarray:
    """Return a single colour picture, or refuse it by name."""
    if flaw := picture_flaw(image, needs_colour=True):
        raise UserError(f"{name} {flaw.text}")
    return image


def require_colour(image: np.ndarray, reason: str) -> None:
    if image.ndim != 3:
        raise UserError(f"{IMAGE_TOPIC} is grey, and {reason}")
