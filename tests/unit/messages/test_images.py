"""Images and audio in messages, in the encodings that cameras send."""

import itertools
from contextlib import suppress

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bbd_controller.core.errors import UserError
from bbd_controller.core.signals import Audio
from bbd_controller.messages import cdr, images


def message(encoding, pixels, padding=0):
    image, rows = cdr.blank("sensor_msgs/msg/Image"), pixels.reshape(len(pixels), -1)
    image.encoding, (image.height, image.width) = encoding, pixels.shape[:2]
    image.step = rows.shape[1] + padding
    image.data = np.pad(rows, ((0, 0), (0, padding)), constant_values=99).ravel()
    return image


@given(st.integers(1, 40), st.integers(1, 40), st.integers(0, 7))
def test_every_encoding_size_and_padding_gives_the_same_image(rows, columns, padding):
    rgba = np.random.default_rng(0).integers(0, 256, (rows, columns, 4), np.uint8)
    orders = {"rgb8": [0, 1, 2], "bgr8": [2, 1, 0], "rgba8": [0, 1, 2, 3], "bgra8": [2, 1, 0, 3]}
    for encoding, order in orders.items():
        read = images.read_image(message(encoding, rgba[..., order], padding))
        assert np.array_equal(read, rgba[..., :3])
    assert np.array_equal(images.read_image(message("mono8", rgba[..., 0], padding)), rgba[..., 0])


def test_a_webcams_yuyv_and_compressed_images_keep_their_colours():
    red_yuyv = np.tile(np.uint8([[81, 90], [81, 240]]), (4, 3, 1))
    compressed = cdr.blank(cdr.COMPRESSED)
    compressed.data = cv2.imencode(".png", np.full((4, 6, 3), [0, 0, 255], np.uint8))[1]
    pictures = (
        images.read_image(message("yuv422_yuy2", red_yuyv, 4)),
        images.read_compressed(compressed),
    )
    for picture in pictures:
        assert picture.shape == (4, 6, 3)
        assert picture[1, 1] == pytest.approx([255, 0, 0], abs=2)


COLOURS = np.uint8([[220, 30, 40], [20, 200, 60], [40, 50, 230], [128, 128, 128]])
QUARTERS = COLOURS.reshape(2, 2, 3).repeat(8, axis=0).repeat(12, axis=1)


def assert_shows_the_quarters(picture):
    assert (picture.shape, picture.dtype) == (QUARTERS.shape, np.uint8)
    assert np.abs(picture[4::8, 6::12].reshape(4, 3).astype(int) - COLOURS).max() <= 2


def mosaic(pattern):
    raw = np.empty(QUARTERS.shape[:2], np.uint8)
    for (row, column), colour in zip(np.ndindex(2, 2), pattern, strict=True):
        raw[row::2, column::2] = QUARTERS[row::2, column::2, "rgb".index(colour)]
    return raw


PLANES = {
    **{f"bayer_{pattern}": mosaic(pattern) for pattern in ("rggb", "bggr", "gbrg", "grbg")},
    **{
        order: QUARTERS[..., ["rgba".index(channel) % 3 for channel in order]]
        for order in ("rgb", "bgr", "rgba", "bgra")
    },
}


@pytest.mark.parametrize("order", PLANES)
@pytest.mark.parametrize("kind", ["u1", "<u2", ">u2"])
def test_colour_orders_and_mosaics_of_8_and_16_bits_keep_their_colours(order, kind):
    plane, bits = PLANES[order], 8 * int(kind[-1])
    values = plane if bits == 8 else (plane.astype(int) * 256 + 77).astype(kind, order="C")
    sent = message(f"{order}{bits}", values.view(np.uint8), padding=3)
    sent.width, sent.is_bigendian = plane.shape[1], kind == ">u2"
    assert_shows_the_quarters(images.read_image(sent))


@pytest.mark.parametrize("encoding", ["nv12", "nv21", "nv24"])
@pytest.mark.parametrize(("padding", "counts_both"), [(0, False), (8, False), (0, True)])
def test_planar_yuv_keeps_its_colours(encoding, padding, counts_both):
    bt601 = np.array([[65.5, 128.6, 25.0], [-37.8, -74.2, 112.0], [112.0, -93.8, -18.2]]) / 255
    yuv = np.rint(QUARTERS @ bt601.T + [16, 128, 128]).astype(np.uint8)
    chroma = {"nv12": yuv[::2, ::2, 1:], "nv21": yuv[::2, ::2, :0:-1], "nv24": yuv[..., 1:]}
    sent = message(encoding, yuv[..., 0], padding)
    second = message("", chroma[encoding], padding * (2 if encoding == "nv24" else 1))
    sent.data = np.concatenate([sent.data, second.data])
    sent.step = len(sent.data) // sent.height if counts_both else sent.step
    assert_shows_the_quarters(images.read_image(sent))


@pytest.mark.parametrize(
    "encoding", [*(f"{order}16" for order in PLANES), "mono16", "yuyv", "nv21", "nv24"]
)
def test_image_of_any_sizes_is_read_or_refused(encoding):
    random = np.random.default_rng(0)
    for rows, columns in itertools.product(range(6), repeat=2):
        for step in (0, columns, 2 * columns, 3 * columns, random.integers(51)):
            whole = rows * step
            for size in (max(whole - 1, 0), whole, whole * 3 // 2, whole * 3, random.integers(301)):
                sent = message(encoding, np.zeros((1, size), np.uint8))
                sent.height, sent.width, sent.step = rows, columns, int(step)
                with suppress(UserError):
                    assert images.read_image(sent).shape[:2] == (rows, columns)


def test_compressed_image_is_grey_only_if_it_has_lost_its_colour():
    def read(described, pixels):
        sent = cdr.blank(cdr.COMPRESSED)
        sent.format, sent.data = described, cv2.imencode(".png", pixels)[1]
        return images.read_compressed(sent)

    assert_shows_the_quarters(read("bayer_gbrg8; png compressed ", mosaic("gbrg")))
    assert_shows_the_quarters(read("rgb16; png compressed bgr16", PLANES["bgr"] * np.uint16(257)))
    assert_shows_the_quarters(read("png", PLANES["bgra"]))
    assert_shows_the_quarters(read("rgb8; png compressed rgb8", QUARTERS))
    assert read("bayer_gbrg8; jpeg compressed mono8", QUARTERS[..., 0]).ndim == 2
    with pytest.raises(UserError, match="holds depth"):
        read("16UC1; compressedDepth png", QUARTERS[..., 0])


def test_what_is_no_image_is_named():
    short, junk = message("rgb8", np.zeros((4, 4, 3), np.uint8)), cdr.blank(cdr.COMPRESSED)
    short.data, junk.data = short.data[:-1], np.arange(50, dtype=np.uint8)
    for read, given_, words in (
        (images.read_image, message("32FC1", np.zeros((4, 4), np.uint8)), "encoding is '32FC1'"),
        (images.read_image, short, "malformed"),
        (images.read_compressed, junk, "cannot be decoded"),
    ):
        with pytest.raises(UserError, match=words):
            read(given_)


@pytest.mark.parametrize("channels", [1, 2])
def test_sound_crosses_exactly_with_its_rate(channels):
    samples = np.arange(-300, 300, dtype=np.int16).reshape(-1, channels)
    images.write_audio(sent := cdr.blank("sensor_msgs/msg/Image"), Audio(samples, 44_100))
    heard = images.read_audio(cdr.decode(cdr.encode(sent), sent.__msgtype__))
    assert (heard.samples.tolist(), heard.rate_hz) == (samples.tolist(), 44_100)
