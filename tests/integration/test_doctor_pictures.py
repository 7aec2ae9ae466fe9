"""`bbd doctor` judges a camera's pictures, and draws what any adapter makes of them."""

import json
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from typer import Exit

from bbd_controller.adapters.camera import CameraInput
from bbd_controller.cli import robot_checks
from bbd_controller.cli.camera_check import CameraCheck
from bbd_controller.cli.doctor import doctor
from bbd_controller.core.brain import Channel
from bbd_controller.core.errors import UserError
from bbd_controller.plotting import drawing
from bbd_controller.runtime.configure import configure
from tests.support.camera_faults import COVERED, GLARE, MONO, ROOM


class Given(CameraInput):
    """Returns the values that it was made with."""

    needs_colour = True

    def __init__(self, values, shape=None, axes=()):
        self.channel = Channel("given", np.shape(values) if shape is None else shape, "1")
        self.values, self.axes, self.readings = values, axes, []

    def adapt(self, reading):
        self.readings.append(reading)
        return self.values


def check_of(adapter, *assignments):
    setup = configure("color_sequence", assignments=assignments)
    adapters = setup._adapters._replace(inputs=[adapter])
    setup = replace(setup, experiment=replace(setup.experiment, adapters=lambda *_: adapters))
    return CameraCheck(setup, is_real=True, is_rendered=False, seed=0)


@pytest.fixture
def figures(monkeypatch):
    """The figures that would have been saved: rendering them takes longer than these tests."""
    kept = []
    monkeypatch.setattr(drawing, "save", lambda figure, path: kept.append(figure))
    return kept


@pytest.mark.parametrize(
    ("picture", "flaw"),
    [(COVERED, "black"), (GLARE, "saturated"), (MONO, "grey"), (MONO[..., 0], "grey")],
)
def test_camera_that_has_become_unusable_fails_and_its_picture_is_still_drawn(
    picture, flaw, figures
):
    check = check_of(Given(np.zeros(2)))
    finding = check.judge("/cam", [ROOM, *[picture] * 5])
    assert (finding.ok, finding.text.startswith(f"/cam is {flaw}")) == (False, True)
    check.save(Path("a.png"), "robot")
    assert np.array_equal(figures[0].axes[0].images[0].get_array(), picture)


def test_settling_and_a_single_bad_frame_pass_and_do_not_reach_the_adapter():
    check = check_of(adapter := Given(np.zeros(2)))
    assert check.judge("/cam", [*[COVERED] * 9, ROOM, ROOM, COVERED]).ok
    assert len(adapter.readings) == 30
    assert all(reading is ROOM for reading in adapter.readings)


def test_flaw_is_only_mentioned_if_a_run_would_not_check_for_it():
    finding = check_of(Given(np.zeros(2)), "check_pictures=false").judge("/cam", [COVERED])
    assert finding.ok
    assert "is black" in finding.text


@pytest.mark.parametrize(
    ("adapter", "words"),
    [(Given([np.nan]), "not finite"), (Given(np.zeros(3), (2,)), "where its channel has (2,)")],
)
def test_adapter_that_gives_no_valid_input_is_named(adapter, words):
    finding = check_of(adapter).judge("/cam", [ROOM])
    assert (finding.ok, words in finding.text) == (False, True)


@pytest.mark.parametrize(
    ("shape", "axes", "titles"),
    [
        ((9, 9), (), [""]),
        ((2, 9, 9), (("red", "green"), "row", "column"), ["red", "green"]),
        ((9, 9, 2), ("row", "column", "eye"), ["eye 0", "eye 1"]),
        ((2, 1, 3, 4), ("too few",), ["map 0, map 0", "map 1, map 0"]),
        ((40, 3, 3), (), [f"map {n}" for n in range(12)]),
    ],
)
def test_channel_of_any_shape_is_drawn_as_labelled_maps(shape, axes, titles, figures):
    values = np.random.default_rng(0).random(shape, np.float32)
    (check := check_of(Given(values, axes=axes))).judge("/cam", [ROOM])
    check.save(Path("a.png"), "robot")
    maps = [each for each in figures[0].axes[1:] if each.images]
    assert [each.get_title() for each in maps] == titles
    first = values[..., 0] if "eye" in axes else values.reshape(-1, *shape[-2:])[0]
    assert np.array_equal(maps[0].images[0].get_array(), first)


def test_vector_is_drawn_as_labelled_bars(figures):
    (check := check_of(Given([0.5, -2], axes=[("x", "y")]))).judge("/cam", [ROOM])
    check.save(Path("a.png"), "robot")
    bars = figures[0].axes[1]
    assert [bar.get_height() for bar in bars.patches] == [0.5, -2]
    assert [label.get_text() for label in bars.get_xticklabels()] == ["x", "y"]


def test_simulations_view_is_saved_and_nothing_is_overwritten(capsys):
    doctor("sim", "color_sequence", out=Path("seen"), as_json=True)
    path = Path(json.loads(capsys.readouterr().out)["picture"])
    assert path == Path("seen/camera.png").resolve()
    assert cv2.imread(str(path)).std() > 20
    with pytest.raises(UserError, match=r"camera\.png exists already"):
        doctor("sim", "color_sequence", out=Path("seen"))


@pytest.mark.parametrize(("robot", "out"), [("sim", None), ("turtlebot4", Path("seen"))])
def test_picture_of_no_camera_is_refused(robot, out):
    with pytest.raises(UserError, match=f"phonotaxis uses no camera on {robot}"):
        doctor(robot, out=out)


def test_file_is_judged_with_the_experiments_settings_even_without_ros(
    monkeypatch, capsys, figures
):
    def refuse():
        raise UserError("no ROS")

    monkeypatch.setattr(robot_checks, "require_ros", refuse)
    cv2.imwrite("mono.png", MONO)
    settings = ["sensing.kind=camera", "limits.linear_mps=0.1"]
    with pytest.raises(Exit):
        doctor("diff_drive", "preference", camera="mono.png", assignments=settings)
    said = capsys.readouterr().out
    assert "PROBLEM  the camera mono.png is grey" in said
    assert "Picture: " in said
