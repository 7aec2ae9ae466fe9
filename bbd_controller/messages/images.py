"""Converts images and audio to and from sensor_msgs' Image and CompressedImage.

An image is uint8: (rows, columns) for grey, or (rows, columns, 3) for RGB. OpenCV is imported
lazily because most nodes handle no images.
"""

from array import array
from io import BytesIO
from typing import Any, NamedTuple

import numpy as np

from bbd_controller.core.errors import UserError
from bbd_controller.core.signals import Audio

CAMERA_FRAME = "camera_optical_frame"
COMPRESSED_SUFFIX = "/compressed"  # After a camera's topic, as image_transport names it.
_MAX_PIXELS = 50_000_000


class _Layout(NamedTuple):
    channels: int  # Per pixel; of the first plane, if there are two.
    conversion: str = ""  # The name of OpenCV's conversion to RGB.
    channel_bytes: int = 1
    chroma_rows: float = 0  # The size of a second plane, as a multiple of the first one's.
    multiple: tuple[int, int] = 1, 1  # What the rows and the columns must be multiples of.


_COLOUR_ORDERS = {
    "mono": _Layout(1),
    "rgb": _Layout(3),
    "bgr": _Layout(3, "COLOR_BGR2RGB"),
    "rgba": _Layout(4, "COLOR_RGBA2RGB"),
    "bgra": _Layout(4, "COLOR_BGRA2RGB"),
    # OpenCV names a mosaic by the second and third pixels of its second row.
    "bayer_rggb": _Layout(1, "COLOR_BayerBG2RGB"),
    "bayer_bggr": _Layout(1, "COLOR_BayerRG2RGB"),
    "bayer_gbrg": _Layout(1, "COLOR_BayerGR2RGB"),
    "bayer_grbg": _Layout(1, "COLOR_BayerGB2RGB"),
}
_ENCODINGS = {
    **{
        f"{order}{bits}": layout._replace(channel_bytes=bits // 8)
        for order, layout in _COLOUR_ORDERS.items()
        for bits in (8, 16)
    },
    **dict.fromkeys(("yuv422", "uyvy"), _Layout(2, "COLOR_YUV2RGB_UYVY", multiple=(1, 2))),
    **dict.fromkeys(("yuv422_yuy2", "yuyv"), _Layout(2, "COLOR_YUV2RGB_YUY2", multiple=(1, 2))),
    "nv12": _Layout(1, "COLOR_YUV2RGB_NV12", chroma_rows=0.5, multiple=(2, 2)),
    "nv21": _Layout(1, "COLOR_YUV2RGB_NV21", chroma_rows=0.5, multiple=(2, 2)),
    "nv24": _Layout(1, chroma_rows=2),
}
# OpenCV's type names imply BGR order. 16UC1 and 32FC1 are depth images (REP 118).
_TYPES = {"8UC1": "mono8", "8UC3": "bgr8", "8UC4": "bgra8", "16UC3": "bgr16", "16UC4": "bgra16"}
_ENCODINGS |= {name: _ENCODINGS[same] for name, same in _TYPES.items()}


def _set_bytes(message: Any, data: bytes) -> None:
    is_rclpy = isinstance(message.data, array)
    message.data = array("B", data) if is_rclpy else np.frombuffer(data, np.uint8)


def _write_rows(message: Any, rows: np.ndarray, encoding: str, frame: str) -> None:
    message.header.frame_id, message.encoding = frame, encoding
    message.height, message.width, message.step = *rows.shape[:2], rows[0].nbytes
    _set_bytes(message, rows.tobytes())


def write_image(message: Any, image: np.ndarray) -> None:
    _write_rows(message, image, "mono8" if image.ndim == 2 else "rgb8", CAMERA_FRAME)


def _converted(pixels: np.ndarray, conversion: str) -> np.ndarray:
    if not conversion:
        return pixels
    import cv2

    return np.asarray(cv2.cvtColor(pixels, getattr(cv2, conversion)))


def _from_nv24(luma: np.ndarray, chroma: np.ndarray) -> np.ndarray:
    """OpenCV has no such conversion, so each pixel becomes a pair of equal ones in YUYV."""
    pairs = np.dstack([luma, chroma[:, 0::2], luma, chroma[:, 1::2]]).reshape(len(luma), -1, 2)
    return np.ascontiguousarray(_converted(pairs, "COLOR_YUV2RGB_YUY2")[:, ::2])


def read_image(message: Any) -> np.ndarray:
    """Return an Image's pixels as grey or RGB. 16-bit channels keep only their upper byte."""
    if (layout := _ENCODINGS.get(message.encoding)) is None:
        raise UserError(
            f"the image's encoding is {message.encoding!r}, which is not a colour or grey "
            "camera's; set it to one such as rgb8, mono8, yuyv, nv21 or bayer_rggb8"
        )
    rows, columns, step = message.height, message.width, message.step
    data = np.frombuffer(message.data, np.uint8)
    all_rows = rows + int(rows * layout.chroma_rows)
    if layout.chroma_rows and 0 < len(data) == rows * step:  # Its step counts both planes.
        step = len(data) // all_rows
    row_bytes = columns * layout.channels * layout.channel_bytes
    is_whole = 0 < row_bytes <= step and 0 < all_rows * step <= len(data)
    if not is_whole or rows % layout.multiple[0] or columns % layout.multiple[1]:
        raise UserError(
            f"the image is malformed: {columns} by {rows} of {message.encoding}, with "
            f"rows of {message.step} bytes, in {len(data)} bytes"
        )
    planes = data[: all_rows * step].reshape(all_rows, step)
    if message.encoding == "nv24":
        chroma = planes[rows:].reshape(rows, -1)[:, : 2 * columns]
        return _from_nv24(planes[:rows, :columns], chroma)
    upper = 0 if message.is_bigendian else layout.channel_bytes - 1
    pixels = planes[:, upper : row_bytes : layout.channel_bytes]
    pixels = pixels if layout.channels == 1 else pixels.reshape(rows, columns, layout.channels)
    return _converted(pixels, layout.conversion)


def write_compressed(message: Any, image: np.ndarray) -> None:
    import cv2

    is_grey = image.ndim == 2
    pixels = image if is_grey else cv2.cvtColor(image, cv2.COLOR_RGB2BGR)
    message.header.frame_id = CAMERA_FRAME
    message.format = "mono8; jpeg compressed mono8" if is_grey else "rgb8; jpeg compressed bgr8"
    _set_bytes(message, cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 90])[1].tobytes())


def _has_valid_size(data: bytes) -> bool:
    """Check the header's size first: OpenCV would allocate up to 3 GB for a corrupt one."""
    from PIL import Image

    try:
        columns, rows = Image.open(BytesIO(data)).size
    except (OSError, ValueError, Image.DecompressionBombError):
        return False
    return columns * rows <= _MAX_PIXELS


def read_compressed(message: Any) -> np.ndarray:
    """Return a CompressedImage's pixels as grey or RGB."""
    import cv2

    if "compressedDepth" in message.format:
        raise UserError(f"the image's format is {message.format!r}, which holds depth")
    data = np.frombuffer(message.data, np.uint8)
    pixels = cv2.imdecode(data, cv2.IMREAD_ANYCOLOR) if _has_valid_size(data.tobytes()) else None
    if pixels is None:
        raise UserError(
            f"the {message.format!r} image, of {len(data):,} bytes, cannot be decoded; use JPEG or "
            f"PNG, of at most {_MAX_PIXELS:,} pixels"
        )
    # The format is "ORIGINAL; STORED", such as "bayer_rggb8; jpeg compressed mono8".
    original, _, stored = message.format.partition(";")
    if pixels.ndim == 3:
        return _converted(pixels, "" if "compressed rgb" in stored else "COLOR_BGR2RGB")
    is_mosaic = original in _ENCODINGS and original.startswith("bayer") and "mono" not in stored
    return _converted(pixels, _ENCODINGS[original].conversion if is_mosaic else "")


def shrunk(image: np.ndarray, max_columns: int) -> np.ndarray:
    rows, columns = image.shape[:2]
    if columns <= max_columns:
        return image
    import cv2

    size = max_columns, max(1, round(rows * max_columns / columns))
    return np.asarray(cv2.resize(image, size, interpolation=cv2.INTER_AREA))


def write_audio(message: Any, audio: Audio) -> None:
    """Store audio as a one-row Image, the only standard integer array with a stamp."""
    channels = audio.samples.shape[1] if audio.samples.ndim == 2 else 1
    frame = f"microphone_{audio.rate_hz}"
    _write_rows(message, audio.samples.astype("<i2")[None], f"16SC{channels}", frame)


def read_audio(message: Any) -> Audio:
    rate, channels = message.header.frame_id.rpartition("_")[2], message.encoding[4:]
    is_audio = message.encoding in ("16SC1", "16SC2") and rate.isdecimal()
    if not is_audio or len(message.data) % (2 * int(channels)):
        raise UserError(
            "audio should be an Image of 16SC1 or 16SC2 in a frame like microphone_48000"
        )
    return Audio(np.frombuffer(message.data, "<i2").reshape(-1, int(channels)), int(rate))
