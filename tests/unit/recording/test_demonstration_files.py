"""Demonstration files as people save them give the same numbers, or the cause and the row."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from bbd_controller.adapters.ball import Ball, find_ball
from bbd_controller.core import nao
from bbd_controller.core.errors import UserError
from bbd_controller.core.signals import IMAGE_TOPIC, JOINTS_TOPIC
from bbd_controller.experiments.demonstration_common.training import DemonstrationTraining, hold_out
from bbd_controller.recording.demonstration_folder import DemonstrationRecording
from bbd_controller.recording.demonstrations.loading import read_demonstrations
from bbd_controller.recording.demonstrations.samples import Demonstration, movement_of
from bbd_controller.runtime.configure import configure
from tests.support.bags import plain_messages, write_ros1
from tests.support.predictive import sheet_rows, write_sheet

HEADER, *ROWS = sheet_rows()
CLEAN = np.array(ROWS, float)[:, 1:]
COMMAS = [[cell.replace(".", ",") for cell in row] for row in ROWS]


def read(*paths, experiment="primitives", warn=pytest.fail):
    return read_demonstrations(paths, configure(experiment).config, warn)


def with_cell(row, column, text):
    """`row` counts from 1, with the header."""
    rows = [list(each) for each in (HEADER, *ROWS)]
    rows[row - 1][column] = text
    return rows


SAME = {
    "clean": ([HEADER, *ROWS], ","),
    "semicolons and decimal commas": ([HEADER, *COMMAS], ";"),
    "quoted decimal commas": ([HEADER, *([f'"{c}"' for c in row] for row in COMMAS)], ","),
    "tabs": ([HEADER, *ROWS], "\t"),
    "title": ([["Wave, by Ana", "", ""], [], HEADER, *ROWS], ";"),
    "blank rows": ([HEADER, [], *ROWS[:9], [""] * 5, *ROWS[9:], [], []], ","),
    "other case": ([[name.upper() for name in HEADER], *ROWS], ", "),
    "units": ([["Time (s)", *(f"{name} (rad)" for name in HEADER[1:])], *ROWS], ","),
    "other order": ([row[::-1] for row in (HEADER, *ROWS)], ","),
    "other joints": ([[*HEADER, "LHand"], *([*row, "0.5"] for row in ROWS)], ","),
    "remarks": ([[*HEADER, "Remarks"], *([*row, "too fast"] for row in ROWS)], ","),
    "empty columns": ([["", *row, ""] for row in (HEADER, *ROWS)], ","),
    "late start": ([HEADER, *([f"{1.7e9 + float(t):.1f}", *rest] for t, *rest in ROWS)], ","),
}


@pytest.mark.parametrize("form", SAME)
def test_sheet_gives_the_same_demonstration_however_it_was_saved(form, tmp_path):
    (demo,) = read(write_sheet(tmp_path / "wave_1.csv", *SAME[form], encoding="utf-8-sig"))
    np.testing.assert_allclose(demo.values, CLEAN, atol=1e-6)
    assert demo.movement == "wave"


def test_uneven_timestamps_and_a_missing_cell_are_interpolated(tmp_path):
    rows = [row for number, row in enumerate(with_cell(9, 2, "")) if number % 7 not in (2, 3)]
    (demo,) = read(write_sheet(tmp_path / "a.csv", rows))
    np.testing.assert_allclose(demo.values, CLEAN, atol=0.02)


DEGREES = [[t, *(f"{np.degrees(float(c)):.1f}" for c in rest)] for t, *rest in ROWS]
UNSEEN = [[*row[:4], ""] for row in ROWS]
BAD = {
    r"row 12: a gap of 1.1 s in RShoulderPitch": [HEADER, *ROWS[:10], *ROWS[20:]],
    r"row 22: a gap of 1.1 s in RElbowRoll": [HEADER, *ROWS[:10], *UNSEEN[10:20], *ROWS[20:]],
    r"row 31: RElbowRoll has a gap of 1 s after": [HEADER, *ROWS[:30], *UNSEEN[30:]],
    r"row 2: RShoulderPitch is 28.6, outside its range .* radians": [HEADER, *DEGREES],
    r"row 7: RElbowRoll is -0.9, outside its range": with_cell(7, 4, "-0.9"),
    r"row 1: unknown joint or column 'RElbowJaw'.* 'RElbowYaw'": with_cell(1, 3, "RElbowJaw"),
    r"row 1: unknown joint or column 'j1'": [["time", "j1", "j2", "j3", "j4"], *ROWS],
    r"row 1: there are two columns for RElbowRoll": with_cell(1, 3, "relbowroll"),
    r"row 1: there is no column RElbowRoll": [row[:4] for row in (HEADER, *ROWS)],
    r"row 5: RElbowYaw should be a number, not '#REF!'": with_cell(5, 3, "#REF!"),
    r"row 5: time_s should be a number": with_cell(5, 0, ""),
    r"row 6: the time goes back": with_cell(6, 0, "0.1"),
    r"row 2 has 10 cells under 5 headings; with decimal commas": [HEADER, *COMMAS],
    r"row 41 has 3 cells": [HEADER, *ROWS[:-1], ROWS[-1][:3]],
    r"times should be in seconds": [HEADER, *([f"{n}00", *r[1:]] for n, r in enumerate(ROWS))],
    r"lasts 0.2 s": [HEADER, *ROWS[:3]],
    r"has no values for": [HEADER],
    r"has no header": ROWS,
}


@pytest.mark.parametrize("message", BAD)
def test_bad_sheet_is_refused_with_its_cause_and_row(message, tmp_path):
    with pytest.raises(UserError, match=f"a.csv.*{message}"):
        read(write_sheet(tmp_path / "a.csv", BAD[message]))


def write_sheets(names):
    for path in map(Path, names.split()):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_sheet(path, [HEADER, *ROWS])


@pytest.mark.parametrize(
    ("names", "movements"),
    [
        ("point/1.csv point/2.csv wave/1.csv", "point point wave"),
        ("point/take_1.csv point/take_2.csv wave/take_1.csv", "point point wave"),
        ("move1/01.csv move2/2024-05-01_10.30.csv", "move1 move2"),
        ("ana/wave/1.csv ben/wave/1.csv", "wave wave"),
        ("all/point_1.csv all/wave_1.csv all/wave_2.csv", "point wave wave"),
        ("lesson/take-1.csv lesson/take-2.csv", "take take"),
    ],
)
def test_movement_is_named_for_its_file_or_else_its_folder(names, movements):
    write_sheets(names)
    for paths in ([Path()], map(Path, names.split())):
        assert [demo.movement for demo in read(*paths)] == movements.split()


def test_skipped_files_and_a_movement_from_several_folders_are_reported():
    write_sheets("a/wave_1.csv a/point_1.csv b/wave_1.csv b/wave_2.xlsx b/c/notes.txt b/.hidden")
    Path("a/loop").symlink_to(Path.cwd())
    warnings = []
    assert [t.movement for t in read(Path(), warn=warnings.append)] == ["point", "wave", "wave"]
    assert warnings == [
        "skipped what is not a bag, a CSV file or a .motion file: b/c/notes.txt, b/wave_2.xlsx",
        "files in a and b are one movement, wave, by name",
    ]
    with pytest.raises(UserError, match=r"b/c holds no bags, .*; skipped b/c/notes.txt"):
        read(Path("b/c"))


MOTION = """#WEBOTS_MOTION,V1.0,LHipRoll,RElbowRoll,RElbowYaw,RHipRoll,RShoulderPitch,RShoulderRoll
00:59:500,Pose1,2.1,0.5,*,0,1.0,-0.3
01:00:500,Pose 2,2.1,*,0.2,0, 0.0,-0.3
01:02:500,Pose3,*,1.1,0.6,0,1.0,*
"""


def test_webots_motion_is_interpolated_between_its_keyframes():
    Path("wave.motion").write_bytes(MOTION.replace("\n", "\r\n").encode())
    (demo,) = read(Path())
    assert (demo.movement, len(demo.values)) == ("wave", 31)
    expected = [
        [1, -0.3, 0.2, 0.5],
        [0, -0.3, 0.2, 0.7],
        [0.5, -0.3, 0.4, 0.9],
        [1, -0.3, 0.6, 1.1],
    ]
    np.testing.assert_allclose(demo.values[::10], expected, atol=1e-6)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("V1.0", "V2.0", "line 1 should begin with #WEBOTS_MOTION,V1.0"),
        (MOTION, "", "line 1 should begin with"),
        (MOTION.partition("\n")[2], "", "has no values for RShoulderPitch"),
        ("RElbowYaw", "LElbowYaw", r"line 1: there is no RElbowYaw; .*=\[LElbowYaw,RShoulderP"),
        ("LHipRoll", "RElbowYaw", "line 1: there are two columns for RElbowYaw"),
        ("01:00:500", "60.5", "line 3: the time should be minutes:seconds:ms"),
        ("01:00:500", "58:000", "line 3: the time goes back"),
        ("01:02:500", "99:00:000", "lasts 5880.5 s"),
        ("Pose3,", "", "line 4 has 7 cells"),
        ("1.1", "63", "line 4: RElbowRoll is 63, outside its range"),
        ("1.1", "nan", "line 4: RElbowRoll should be a number or"),
    ],
)
def test_bad_motion_is_refused_with_its_cause_and_line(old, new, message):
    Path("a.motion").write_text(MOTION.replace(old, new))
    with pytest.raises(UserError, match=f"a.motion.*{message}"):
        read(Path("a.motion"))


def picture(column):
    image = np.full((120, 160, 3), 150, np.uint8)
    image[20:40, column : column + 20] = 230, 20, 20
    image[100:103, 5:8] = 230, 20, 20  # A speck of the same colour.
    return image


def write_bag(folder, hidden=(), head_rad=0.0):
    writer = DemonstrationRecording(folder)
    for tick, row in enumerate(CLEAN):
        angles = nao.STANDING | dict(zip(HEADER[1:], row, strict=True)) | {"HeadYaw": head_rad}
        writer.add(JOINTS_TOPIC, angles, tick * 10**8)
        writer.add(IMAGE_TOPIC, picture(2 * tick) * (tick not in hidden), tick * 10**8)
    writer.close()
    return folder


def test_folder_of_bags_gives_joints_and_object_but_not_the_unconfirmed_ones(tmp_path):
    (tmp_path / "unconfirmed").mkdir()
    for name in ("left_1", "left_2", "unconfirmed/right"):
        write_bag(tmp_path / name)
    warnings = []
    demos = read(tmp_path, tmp_path / "left_1", experiment="imitation", warn=warnings.append)
    assert ["unconfirmed, whose recordings" in warning for warning in warnings] == [True]
    assert [demo.movement for demo in demos] == ["left", "left"]
    place = np.c_[(2 * np.arange(40) + 10) / 80 - 1, np.full(40, 0.5)]
    np.testing.assert_allclose(demos[0].values, np.c_[place, CLEAN], atol=0.02)


def test_folder_is_one_demonstration_only_if_it_is_a_bag_or_a_run():
    for name in ("loose", "run", "sheets"):
        Path(name).mkdir()
    write_bag(Path("run/bag"))
    (write_bag(Path("killed")) / "metadata.yaml").unlink()
    for name in ("point_0", "wave_0"):
        shutil.copy("killed/killed_0.mcap", f"loose/{name}.mcap")
    write_sheets("run/trajectory.csv sheets/stir.csv sheets/metadata.yaml")
    warnings = []
    movements = [demo.movement for demo in read(Path(), warn=warnings.append)]
    assert (movements, len(warnings)) == (["killed", "point", "wave", "run", "stir"], 1)


def test_loose_bag_files_are_a_demonstration_each_and_missing_pictures_are_named():
    messages = plain_messages(write_bag(Path(".source")) / ".source_0.mcap")
    write_ros1(Path("point.bag"), messages)
    write_ros1(Path("wave.bag"), [each for each in messages if each[0].endswith("joint_states")])
    demos = read(Path())
    assert [demo.movement for demo in demos] == ["point", "wave"]
    np.testing.assert_allclose([demo.values for demo in demos], [CLEAN] * 2, atol=1e-6)
    assert read(Path("point.bag"), experiment="imitation")[0].values.shape == (40, 6)
    with pytest.raises(UserError, match=r"wave.bag has no pictures"):
        read(Path(), experiment="imitation")


def test_object_that_is_long_hidden_or_never_seen_is_named(tmp_path):
    with pytest.raises(UserError, match=r"at 2.00 s: a gap of 1.1 s in ball_x"):
        read(write_bag(tmp_path / "a", hidden=range(10, 20)), experiment="imitation")
    with pytest.raises(UserError, match=r"no picture in .*b shows an object with a hue of 0"):
        read(write_bag(tmp_path / "b", hidden=range(40)), experiment="imitation")


def test_demonstrations_with_the_head_turned_different_ways_are_refused(tmp_path):
    bags = [write_bag(tmp_path / name, head_rad=rad) for name, rad in (("a", 0), ("b", 0.4))]
    with pytest.raises(UserError, match="keep the head still"):
        DemonstrationTraining(configure("imitation").config, read(*bags, experiment="imitation"), 0)


def test_object_out_of_sight_stays_where_it_was_last_seen():
    ball, blank = Ball(0, np.array([0.25, 0.5])), picture(0) * 0
    assert ball.adapt(blank).tolist() == [0.25, 0.5]
    assert ball.adapt(picture(110)).tolist() == ball.adapt(blank).tolist() == [0.5, 0.5]
    assert np.isnan(find_ball(picture(110), hue_deg=120)).all()


@pytest.mark.parametrize("seed", range(5))
def test_a_movements_only_demonstration_is_never_held_out(seed):
    demos = [Demonstration(movement_of(name), CLEAN) for name in ("a", "b 1", "b (2)", "b-3", "c")]
    learnt, held = hold_out(demos, 0.5, seed)
    assert [[demo.movement for demo in each] for each in (learnt, held)] == [[*"abc"], [*"bb"]]
