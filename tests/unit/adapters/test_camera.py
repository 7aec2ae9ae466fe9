"""Unusable pictures are named, and what a working camera may see is not."""

import cv2
import numpy as np
import pytest

from bbd_controller.adapters.camera import BLACK, GREY, SATURATED, PictureMonitor, picture_flaw
from bbd_controller.core.signals import IMAGE_TOPIC, STILL
from bbd_controller.runtime.configure import configure
from tests.support.camera_faults import COVERED, GLARE, MONO, ROOM, noisy, through_jpeg


def with_patch(picture, colour, side_px=12):
    picture = picture.copy()
    picture[100 : 100 + side_px, 200 : 200 + side_px] = colour
    return picture


def through_yuyv(grey, chroma):
    return cv2.cvtColor(np.dstack([grey, np.full_like(grey, chroma)]), cv2.COLOR_YUV2RGB_YUY2)


def with_hot_pixels(picture):
    is_hot = np.random.default_rng(1).random(picture.shape[:2]) < 0.005
    return np.where(is_hot[..., None], np.uint8(255), picture)


VIGNETTE = 1 - 0.3 * (np.linspace(-1, 1, 240)[:, None] ** 2 + np.linspace(-1, 1, 320) ** 2) / 2
UNUSABLE = {
    "zeros": (noisy(0, 0), BLACK),
    "covered lens": (COVERED, BLACK),
    "covered lens at full gain": (noisy(14, 9), BLACK),
    "hot pixels": (with_hot_pixels(COVERED), BLACK),
    "video's black": (through_jpeg(noisy(16, 3)), BLACK),
    "one pixel": (np.zeros((1, 1, 3), np.uint8), BLACK),
    "glare": (GLARE, SATURATED),
    "video's white": (noisy(235, 0), SATURATED),
    "clipped noise": (through_jpeg(noisy(254, 3)), SATURATED),
    "noise added to glare": (noisy(255, 5), SATURATED),
    "glare with darker corners": (noisy(310 * VIGNETTE[..., None], 2), SATURATED),
    "one channel": (MONO[..., 0], GREY),
    "three equal channels": (MONO, GREY),
    "mono through JPEG": (through_jpeg(MONO), GREY),
    "mono through YUV": (through_yuyv(MONO[..., 0], 128), GREY),
    "mono through YUV that rounds down": (through_yuyv(MONO[..., 0], 127), GREY),
}
USABLE = {
    "room": ROOM,
    "floor of 1%": noisy(26, 3),
    "block on a linear black floor": with_patch(noisy(9, 4), (200, 210, 205)),
    "small lamp in the dark": with_patch(COVERED, (0, 0, 120)),
    "colourless room": noisy(MONO, 1),
    "colourless room with a cast": through_jpeg(noisy(MONO * [1.02, 1, 0.99], 1)),
    "pale wall": noisy(240, 3),
    "red lamp that fills the view": noisy((255, 40, 40), 0),
    "pale object on clipped white": with_patch(GLARE, (255, 225, 230)),
    "dark object on clipped white": with_patch(GLARE, (90, 95, 99)),
}


@pytest.mark.parametrize("name", UNUSABLE)
def test_unusable_picture_is_named(name):
    picture, flaw = UNUSABLE[name]
    assert picture_flaw(picture, needs_colour=True) == flaw
    for each in picture, np.atleast_3d(picture)[..., 0]:
        assert picture_flaw(each, needs_colour=False) == (None if flaw == GREY else flaw)


@pytest.mark.parametrize("name", USABLE)
def test_what_a_working_camera_may_see_is_usable(name):
    assert picture_flaw(USABLE[name], needs_colour=True) is None


def test_simulator_may_render_three_equal_channels_but_not_one():
    assert picture_flaw(MONO, needs_colour=True, is_rendered=True) is None
    assert picture_flaw(MONO[..., 0], needs_colour=True, is_rendered=True) == GREY


def verdicts(*stretches):
    """Each stretch is a picture and how many tenths of a second it lasts."""
    monitor = PictureMonitor(needs_colour=True)
    pictures = [picture for picture, count in stretches for _ in range(count)]
    return [monitor.update(picture, n * 10**8) for n, picture in enumerate(pictures)]


@pytest.mark.parametrize(
    ("picture", "flaw", "tolerated"),
    [(COVERED, BLACK, 30), (GLARE, SATURATED, 100), (MONO, GREY, 100)],
)
def test_camera_counts_from_its_first_usable_picture_until_a_flaw_lasts(picture, flaw, tolerated):
    found = verdicts((picture, 5), (ROOM, 1), (picture, tolerated + 2), (ROOM, 1), (picture, 1))
    assert found == [flaw.text] * 5 + [""] * (1 + tolerated) + [flaw.text] * 2 + [""] * 2


def test_each_flaw_has_its_own_time_and_changing_flaws_do_not_hide_each_other():
    assert not any(verdicts((ROOM, 1), (GLARE, 80), (COVERED, 5), (ROOM, 1)))
    assert all(verdicts((ROOM, 1), *[(COVERED, 1), (GLARE, 1)] * 20)[31:])


def test_flaw_holds_the_brain_and_goes_to_the_gate_until_it_ends():
    _, runner = configure("color_sequence").load(0)
    runner.receive(IMAGE_TOPIC, COVERED, 0)
    runner.set_flaw(IMAGE_TOPIC, BLACK.text)
    for request in runner.repeat(0, 0), runner.tick(0, 0, armed=True):
        assert (request.twist, request.ticks) == (STILL, 0)
        assert request.input_flaws == {IMAGE_TOPIC: BLACK.text}
    runner.set_flaw(IMAGE_TOPIC, "")
    request = runner.tick(0, 0, armed=True)
    assert (request.input_flaws, request.ticks) == ({}, 1)
