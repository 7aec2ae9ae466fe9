"""Pictures and sound in the fields of sensor_msgs' Image and CompressedImage.

A picture is uint8: (rows, columns) of grey, or (rows, columns, 3) of RGB. OpenCV is imported late
because most nodes never see one.
"""

from array import array
from io import BytesIO
from typing import Any

import numpy as np

from bbd_controller.core.errors import UserError
from bbd_controller.core.signals import Audio

CAMERA_FRAME = "camera_optical_frame"
_MOST_PIXELS = 50_000_000
# Bytes a pixel, and OpenCV's conversion to RGB.
_ENCODINGS = {
    "mono8": (1, ""),
    "8UC1": (1, ""),
    "rgb8": (3, ""),
    "bgr8": (3, "COLOR_BGR2RGB"),
    "8UC3": (3, "COLOR_BGR2RGB"),
    "rgba8": (4, "COLOR_RGBA2RGB"),
    "bgra8": (4, "COLOR_BGRA2RGB"),
    **dict.fromkeys(("yuv422", "uyvy"), (2, "COLOR_YUV2RGB_UYVY")),
    **dict.fromkeys(("yuv422_yuy2", "yuyv"), (2, "COLOR_YUV2RGB_YUY2")),
}


def _set_bytes(message: Any, data: bytes) -> None:
    is_rclpy = isinstance(message.data, array)
    message.data = array("B", data) if is_rclpy else np.frombuffer(data, np.uint8)


def _write_rows(message: Any, rows: np.ndarray, encoding: str, frame: str) -> None:
    message.header.frame_id, message.encoding = frame, encoding
    message.height, message.width, message.step = *rows.shape[:2], rows[0].nbytes
    _set_bytes(message, rows.tobytes())


def write_image(message: Any, picture: np.ndarray) -> None:
    _write_rows(message, picture, "mono8" if picture.ndim == 2 else "rgb8", CAMERA_FRAME)


def read_image(message: Any) -> np.ndarray:
    if message.encoding not in _ENCODINGS:
        raise UserError(
            f"the camera's encoding is {message.encoding!r}; set it to one of "
            f"{', '.join(_ENCODINGS)}"
        )
    (depth, conversion), rows, columns = _ENCODINGS[message.encoding], message.height, message.width
    data = np.frombuffer(message.data, np.uint8)
    is_whole = 0 < columns * depth <= message.step and 0 < rows * message.step <= len(data)
    if not is_whole or (depth == 2 and columns % 2):
        raise UserError(
            f"the camera's image is malformed: {columns} by {rows} of {message.encoding}, with "
            f"rows of {message.step} bytes, in {len(data)} bytes"
        )
    pixels = data[: rows * message.step].reshape(rows, -1)[:, : columns * depth]
    pixels = pixels if depth == 1 else pixels.reshape(rows, columns, depth)
    if not conversion:
        return pixels
    import cv2

    return np.asarray(cv2.cvtColor(pixels, getattr(cv2, conversion)))


def write_compressed(message: Any, picture: np.ndarray) -> None:
    import cv2

    is_grey = picture.ndim == 2
    pixels = picture if is_grey else cv2.cvtColor(picture, cv2.COLOR_RGB2BGR)
    message.header.frame_id = CAMERA_FRAME
    message.format = "mono8; jpeg compressed mono8" if is_grey else "rgb8; jpeg compressed bgr8"
    _set_bytes(message, cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 90])[1].tobytes())


def _is_sound_size(data: bytes) -> bool:
    """OpenCV would allocate whatever a damaged header asks for, up to 3 GB."""
    from PIL import Image

    try:
        columns, rows = Image.open(BytesIO(data)).size
    except (OSError, ValueError, Image.DecompressionBombError):
        return False
    return columns * rows <= _MOST_PIXELS


def read_compressed(message: Any) -> np.ndarray:
    import cv2

    data = np.frombuffer(message.data, np.uint8)
    pixels = cv2.imdecode(data, cv2.IMREAD_COLOR) if _is_sound_size(data.tobytes()) else None
    if pixels is None:
        raise UserError(
            f"the camera's {message.format!r} image cannot be decoded; use JPEG or PNG, "
            f"of at most {_MOST_PIXELS:,} pixels"
        )
    return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB))


def shrunk(picture: np.ndarray, most_columns: int) -> np.ndarray:
    rows, columns = picture.shape[:2]
    if columns <= most_columns:
        return picture
    import cv2

    size = most_columns, max(1, round(rows * most_columns / columns))
    return np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_AREA))


def write_audio(message: Any, audio: Audio) -> None:
    """As a one-row Image, the only standard array of integers with a stamp."""
    channels = audio.samples.shape[1] if audio.samples.ndim == 2 else 1
    frame = f"microphone_{audio.rate_hz}"
    _write_rows(message, audio.samples.astype("<i2")[None], f"16SC{channels}", frame)


def read_audio(message: Any) -> Audio:
    rate, channels = message.header.frame_id.rpartition("_")[2], message.encoding[4:]
    is_sound = message.encoding in ("16SC1", "16SC2") and rate.isdecimal()
    if not is_sound or len(message.data) % (2 * int(channels)):
        raise UserError(
            "audio should be an Image of 16SC1 or 16SC2 in a frame like microphone_48000"
        )
    return Audio(np.frombuffer(message.data, "<i2").reshape(-1, int(channels)), int(rate))
