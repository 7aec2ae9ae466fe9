"""Reads an image from a file or a camera, as upright RGB."""

import time
import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from bbd_controller.core.equipment import Devices
from bbd_controller.core.errors import UserError
from bbd_controller.core.files import user_path
from bbd_controller.drivers.camera import Camera

MAX_PIXELS = 64_000_000
_FORMATS = "PNG", "JPEG", "WEBP", "BMP", "GIF", "TIFF", "PPM"
_EXPOSURE_S = 1.0  # A webcam's first frames are dark, and their colours are off.


def read_picture(path: Path) -> np.ndarray:
    """Transparent pixels become white."""
    too_large = UserError(f"{path} is over {MAX_PIXELS:,} pixels; shrink it")
    with path.open("rb") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            image = Image.open(file, formats=_FORMATS)
            if image.width * image.height > MAX_PIXELS:
                raise too_large
            upright = ImageOps.exif_transpose(image).convert("RGBA")
        except Image.DecompressionBombError:
            raise too_large from None
        except (OSError, ValueError, SyntaxError):
            raise UserError(
                f"{path} is damaged, or is not a picture in {', '.join(_FORMATS)}"
            ) from None
    white = Image.new("RGB", upright.size, "white")
    white.paste(upright, mask=upright)
    return np.asarray(white)


def take_picture(camera: str) -> np.ndarray:
    """Return a camera's image, or a video's first frame."""
    with Camera(Devices(camera=camera, camera_width_px=4096)) as pictures:
        if not user_path(camera).is_file():
            time.sleep(_EXPOSURE_S)
        taken = pictures.take()
    if taken is None:
        raise UserError(f"{camera} gives no picture")
    return taken[0]
