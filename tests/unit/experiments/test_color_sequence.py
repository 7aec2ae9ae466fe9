"""The colour sequence: its input adapter, its serial order and its settings."""

import colorsys

import numpy as np
import pytest

from bbd_controller.adapters.hues import HueColumns
from bbd_controller.core.errors import UserError
from bbd_controller.core.signals import IMAGE_TOPIC, STILL
from bbd_controller.experiments.color_sequence.task import SequenceTask
from bbd_controller.runtime.configure import configure
from bbd_controller.sim.cans import HUES_DEG


class Teacher:
    """Fills the camera's view with one colour at a time."""

    def __init__(self):
        _, self.runner = configure("color_sequence").load(0)
        self.events, self.twists = [], []

    def show(self, colour, duration_s):
        rgb = colorsys.hsv_to_rgb(HUES_DEG[colour] / 360, 1, 200) if colour else (90, 90, 90)
        self.runner.receive(IMAGE_TOPIC, np.full((48, 64, 3), rgb).astype(np.uint8), 0)
        for _ in range(round(10 * duration_s)):
            request = self.runner.tick(0, 0, armed=True)
            self.twists.append(request.twist)
            if request.events > len(self.events):
                self.events.append((request.event["kind"], request.event["colour"]))

    def colours(self, kind):
        return [colour for each, colour in self.events if each == kind]


@pytest.mark.parametrize("size", [(48, 64), (480, 640), (90, 160)])
def test_histogram_is_of_shares_whatever_the_pictures_size(size):
    picture = np.full((*size, 3), (135, 120, 105), np.uint8)
    picture[size[0] // 2 :, : size[1] // 4] = 0, 200, 10
    expected = np.zeros((2, 36, 4))
    expected[1, 12, 0] = 1
    np.testing.assert_allclose(HueColumns([0.5], 36, 4, 0.5).adapt(picture), expected)
    with pytest.raises(UserError, match="is grey"):
        HueColumns([0.5], 36, 4, 0.5).adapt(picture[..., 0])


def test_it_stands_still_until_it_has_been_shown_something_and_then_waits_for_each_colour():
    teacher = Teacher()
    teacher.show(None, 30)
    for colour, duration_s in (("red", 1), ("blue", 20), (None, 1), ("blue", 1), (None, 4)):
        teacher.show(colour, duration_s)  # With no pause, for long, and the same again.
    assert teacher.colours("shown") == ["red", "blue", "blue"]
    assert not np.any(teacher.twists)
    teacher.show(None, 30)
    teacher.show("blue", 5)
    assert teacher.colours("reached") == []
    teacher.show("red", 5)
    assert (teacher.colours("reached"), teacher.runner.halted) == (["red"], False)
    teacher.show("blue", 8)
    assert (teacher.colours("reached"), teacher.runner.halted) == (["red", "blue", "blue"], True)


@pytest.mark.parametrize("glimpse_s", [0.1, 0.2, 0.3, 0.4])
def test_a_briefly_shown_colour_does_not_disturb_later_ones(glimpse_s):
    teacher = Teacher()
    for colour, duration_s in ((None, 1), ("green", glimpse_s), (None, 2), ("red", 2), (None, 12)):
        teacher.show(colour, duration_s)
    for colour in ("green", "red"):
        teacher.show(colour, 4)
    assert teacher.colours("reached") == teacher.colours("shown")
    assert teacher.colours("reached")[-1] == "red"


def test_an_eleventh_colour_halts_it_with_an_event():
    teacher = Teacher()
    for colour in ["red", "green"] * 5:
        teacher.show(colour, 2)
    assert not teacher.runner.halted
    teacher.show("blue", 2)
    assert (teacher.events[-1][0], teacher.runner.halted) == ("too long", True)


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("task.sequence=red, mauve", "colours from red, yellow, green, cyan, blue, purple"),
        ("task.sequence=" + "red " * 11, "1 to 10 colours"),
        ("camera.tilt_rad=0", "below the camera's view"),
    ],
)
def test_setting_that_cannot_work_is_named(assignment, message):
    with pytest.raises(UserError, match=message):
        configure("color_sequence", None, [assignment])


def test_dragged_can_stays_in_the_arena():
    world = SequenceTask(configure("color_sequence").config, 0)
    world.move(world.handles()[1].name, 99, -1, 0)
    world.advance(STILL, False)
    assert world.handles()[1][1:3] == pytest.approx((2.05, -1))
