"""`--physics mujoco` through the commands."""

from pathlib import Path

import cv2
import numpy as np
import pytest

from bbd_controller.core.errors import UserError
from tests.support.own import PHOTOTAXIS, VEHICLE, copy_examples, invoke, write
from tests.support.physics import needs_mujoco
from tests.support.processes import bbd

MUJOCO = "--physics", "mujoco"


@needs_mujoco
@pytest.mark.parametrize(
    "name",
    [
        "phonotaxis",
        "preference",
        "intermittency",
        "rooms",
        "color_sequence",
        "darwin8",
        "navigation",
    ],
)
def test_wheeled_task_runs_the_same_twice_and_replays(name):
    def trajectory(out, *physics):
        invoke("run", name, *physics, "--no-ros", "--duration", 3, "--out", out)
        return Path(out, "trajectory.csv").read_bytes()

    assert trajectory("first", *MUJOCO) == trajectory("again", *MUJOCO) != trajectory("kinematic")
    assert invoke("replay", "first")["identical"]


@needs_mujoco
def test_own_task_is_scored_in_mujoco():
    copy_examples()
    scored = "evaluate", PHOTOTAXIS, "--brain", VEHICLE, "--trials", 4, "--workers", 1
    kinematic, contact = invoke(*scored), invoke(*scored, *MUJOCO)
    assert contact["success_rate"] == kinematic["success_rate"] > 0
    assert contact["fitness"] != kinematic["fitness"]


@needs_mujoco
def test_subject_taught_on_a_black_floor_knows_its_blocks_on_a_wooden_one_in_mujoco():
    silent = "--set", "blocks.beeping=false"
    taught = "--no-ros", "--no-record", "--duration", 400, "--set", "room.floor=black"
    subject = invoke("run", "darwin7", *silent, *taught)["subject"]
    settings = "--set", "room.floor=wood", *silent
    scores = invoke("evaluate", "darwin7", *MUJOCO, *settings, "--brain", subject, "--trials", 8)
    assert (scores["good_rate"], scores["bad_rate"]) == (1, 1)


@needs_mujoco
@pytest.mark.parametrize(
    ("run", "message"),
    [
        ("catcher", "is for arms, and wheeled robots on a floor"),
        ("phonotaxis --robot sim:nao", "is for arms, and wheeled robots on a floor"),
        ("phonotaxis --robot turtlebot3", "try --robot sim:turtlebot3"),
    ],
)
def test_what_mujoco_cannot_simulate_is_refused(run, message):
    with pytest.raises(UserError, match=message):
        invoke("run", *run.split(), *MUJOCO)


@pytest.mark.parametrize("run", ["preference", "darwin7 --robot turtlebot3"])
def test_room_that_no_simulated_camera_would_see_is_refused(run):
    with pytest.raises(UserError, match=r"room\.floor changes what a simulated camera sees"):
        invoke("run", *run.split(), "--set", "room.floor=wood")


def test_floor_picture_is_found_beside_its_config_and_the_subject_outlives_it():
    write("lab/room.yaml", "room: {floor: floor.png}")
    cv2.imwrite("lab/floor.png", np.full((8, 8), 128, np.uint8))
    run = "run", "darwin7", "--no-ros", "--duration", 1
    subject = invoke(*run, "--config", "lab/room.yaml")["subject"]
    Path("lab/floor.png").unlink()
    assert invoke(*run, "--brain", subject)["config"]["room.floor"] == "any"
    with pytest.raises(UserError, match=r"room\.floor: there is no file .*floor\.png"):
        invoke(*run, "--config", "lab/room.yaml")


def refusal():
    finished = bbd("run", "darwin7", *MUJOCO, "--no-ros", "--out", "run")
    assert finished.returncode == 2
    assert not Path("run").exists()
    (line,) = finished.stderr.splitlines()
    return line


def test_missing_mujoco_is_named_in_one_line(prepend_search_paths, tmp_path):
    write("hidden/sitecustomize.py", "import sys\nsys.modules['mujoco'] = None")
    prepend_search_paths(PYTHONPATH=tmp_path / "hidden")
    assert "pip install '.[mujoco]'" in refusal()


@needs_mujoco
@pytest.mark.parametrize("missing", ["library", "driver"])
def test_missing_opengl_is_named_in_one_line(missing, prepend_search_paths, tmp_path, monkeypatch):
    Path("broken").mkdir()
    if missing == "driver":
        monkeypatch.setenv("__EGL_VENDOR_LIBRARY_DIRS", str(tmp_path / "broken"))
    else:  # The loader stops at the first file of the name.
        for suffix in ["", *(f".{version}" for version in range(10))]:
            Path(f"broken/libEGL.so{suffix}").touch()
    prepend_search_paths(LD_LIBRARY_PATH=tmp_path / "broken")
    assert "apt install libegl1" in refusal()
