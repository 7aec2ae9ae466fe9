"""One case of each kind of input that once crashed, hung or exhausted a parser."""

import json
import math
import sqlite3
import struct
import zipfile
from contextlib import closing
from dataclasses import replace
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
import yaml

from bbd_controller.analysis import load
from bbd_controller.analysis.bag_summary import BagSummary
from bbd_controller.analysis.figures import Subject
from bbd_controller.analysis.report import write_report
from bbd_controller.brains import make_brain
from bbd_controller.brains.darwin.anatomy_file import checked_anatomy
from bbd_controller.brains.darwin.subject import naive_file
from bbd_controller.brains.fields.architecture_file import architecture_file, checked_architecture
from bbd_controller.core.arrays import unpack
from bbd_controller.core.brain import Channel
from bbd_controller.core.brain_file import read_brain
from bbd_controller.core.errors import UserError, unknown
from bbd_controller.core.profile import load_profile
from bbd_controller.core.scene import Beam, Handle, Scene
from bbd_controller.core.yaml_text import parse_yaml
from bbd_controller.drivers.arduino import VERSION, Arduino, frame
from bbd_controller.messages import cdr, images
from bbd_controller.recording import contract
from bbd_controller.recording.bag import Bag
from bbd_controller.recording.manifest import read_run
from bbd_controller.recording.replay import read_outcome
from bbd_controller.view.frames import Frame, Stage
from bbd_controller.view.shapes import ShapeBuilder
from bbd_controller.view.urdf_model import UrdfModel
from tests.support import DATA
from tests.support.anatomy import SMALL
from tests.support.arduino_host import BODY
from tests.support.bags import plain_messages, write_bag, write_mcap, write_sqlite
from tests.support.helpers import EXAMPLE_BRAINS

STORED = DATA / "format_1/bag_0.mcap"
NESTED_ALIASES = "[&a0 x, " + ", ".join(f"&a{n + 1} [*a{n}, *a{n}, *a{n}]" for n in range(30)) + "]"


@pytest.mark.parametrize("counts_per_turn", [0, 1e-40, math.nan, math.inf])
def test_arduino_whose_counts_have_no_scale_is_a_problem_and_moves_no_odometer(counts_per_turn):
    protocol = Arduino(BODY)
    for step in range(2):
        fields = VERSION, 0, 20 * step, 0, step, step, counts_per_turn, *[0] * 7
        (report,) = protocol.parse(frame(struct.pack("<BBIHHHfB6H", *fields)), 0)
        assert report[:2] == (0, 0)
    assert "counts for a turn" in protocol.problem


@pytest.mark.parametrize(
    ("head", "method"),
    [
        ("{'descr': '<f4', 'shape': (", zipfile.ZIP_STORED),
        ("{[]: 1}", zipfile.ZIP_STORED),
        (f"{{'descr': '<f4', 'fortran_order': False, 'shape': ({10**30},)}}", zipfile.ZIP_STORED),
        ("{'descr': '<f4', 'fortran_order': False, 'shape': (0,)}", zipfile.ZIP_BZIP2),
    ],
)
def test_archive_with_a_bad_member_is_damaged(head, method):
    with zipfile.ZipFile(packed := BytesIO(), "w", method) as archive:
        archive.writestr("a.npy", b"\x93NUMPY\1\0" + struct.pack("<H", len(head)) + head.encode())
    with pytest.raises(ValueError, match=r"."):
        unpack(packed)


@pytest.mark.parametrize("shapes", [[(-1, -2)], [(2**40,)], [(0,)], [(1,) * 70], [(1,), (1,)]])
def test_brain_file_with_impossible_channels_is_refused(shapes):
    file = EXAMPLE_BRAINS["kuramoto"][0]
    file = file.fitted([Channel("a", shape, "1") for shape in shapes], file.header.outputs)
    with pytest.raises(UserError, match="its channels"):
        read_brain(BytesIO(file.to_bytes()), "it")


def test_architecture_whose_tick_would_take_minutes_is_refused():
    tree = {"step_ms": 0.01, "dimensions": {"x": 999, "y": 999}, "fields": {"f": {"over": [*"xy"]}}}
    with pytest.raises(UserError, match="a tick of 100,000 steps"):
        make_brain(architecture_file(checked_architecture(tree, "it")), 1.0)


@pytest.mark.parametrize(("at", "count"), [(1, 64), (1, -3), (4, 9)])
def test_predictive_snapshot_with_an_index_out_of_range_is_refused(at, count):
    brain = make_brain(EXAMPLE_BRAINS["predictive"][0], 0.02)
    snapshot = brain.snapshot()
    snapshot["counts"][at] = count
    with pytest.raises(ValueError, match="out of range"):
        brain.restore(snapshot)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (NESTED_ALIASES, "with its aliases"),
        (r'"\UFFFFFFFF"', "escape"),
        (r'a: "\0"', "line 1: an escape"),
    ],
    ids=["aliases", "past Unicode", "zero"],
)
def test_yaml_that_is_no_text_or_has_no_end_is_refused(text, message):
    with pytest.raises(UserError, match=message):
        parse_yaml(text, "it")


def test_refusal_is_one_short_line_whatever_it_quotes():
    text = str(UserError(f"a\nb {'x' * 10**5} is wrong"))
    assert (text[:6], text[-9:], len(text) < 1000) == (r"a\nb x", " is wrong", True)
    assert "there is none" in str(unknown("input", "a", []))


@pytest.mark.parametrize("opener", [load_profile, lambda name: Bag(Path(name))])
def test_tilde_of_no_user_is_a_missing_file(opener):
    with pytest.raises(FileNotFoundError):
        opener("~nobody-at-all/a.yaml")


def test_picture_that_claims_a_vast_size_is_refused_unread():
    images.write_compressed(message := cdr.blank(cdr.COMPRESSED), np.zeros((8, 8), np.uint8))
    data = message.data.tobytes()
    at = data.index(b"\xff\xc0") + 5
    message.data = data[:at] + struct.pack(">HH", 8000, 8000) + data[at + 4 :]
    with pytest.raises(UserError, match="at most 50,000,000 pixels"):
        images.read_compressed(message)


def test_sqlite_file_with_an_endless_query_for_a_table_is_refused():
    path = write_sqlite(Path("a.db3"), [("/a", cdr.STRING, 0, b"")])
    with closing(sqlite3.connect(path)) as database:
        database.executescript("DROP TABLE messages; CREATE VIEW Messages AS SELECT 1")
    with pytest.raises(UserError, match="a query in place of a table"):
        list(Bag(path).messages())


@pytest.mark.parametrize("change", [{"period_ns": 10**18}, {"scenery": [[math.nan, 0], 1, []]}])
def test_manifest_that_cannot_be_replayed_or_drawn_is_refused(change):
    first, *rest = plain_messages(STORED)
    text = json.dumps(json.loads(cdr.read_text(first[3])) | change)
    with pytest.raises(UserError, match="its manifest cannot be read"):
        read_run(Bag(write_mcap(Path("a.mcap"), [(*first[:3], cdr.text(text)), *rest])))


@pytest.mark.parametrize("value", ["[" * 600 + "]" * 600, r'"\ud800"'], ids=["deep", "broken"])
def test_outcome_that_could_not_be_shown_is_damaged(value):
    assert read_outcome(cdr.text(f'{{"summary": {value}}}')) == {}


def test_brain_may_have_channels_named_like_a_bags_own_columns(tmp_path):
    text = SMALL.replace("ears:", "tick:").replace("motor:", "time_s:")
    run, ticks = contract.record_random_run(
        naive_file(checked_anatomy(yaml.safe_load(text), "it")), 10**7
    )
    series = load(write_bag(tmp_path / "bag", run, ticks[:5]))["brain"]
    assert series["tick"].tolist() == [0, 1, 2, 3, 4]
    assert (series["tick_"].shape, series["time_s_"].shape) == ((5, 2, 3), (5, 1))


def test_report_says_so_if_a_bag_lacks_what_its_experiment_draws(tmp_path):
    summary = BagSummary(Bag(write_mcap(Path("a.mcap"), [("/a", cdr.STRING, 0, b"")])), [])
    write_report([Subject("", summary, {}, 1, lambda it: it.series["brain"])], tmp_path / "a.html")
    assert "own figures need" in (tmp_path / "a.html").read_text()


@pytest.mark.parametrize(
    ("visual", "cause"),
    [
        ('<origin xyz="0 nan 0"/>', "not finite"),
        ('<material name="a"><color rgba="1 inf 1 1"/></material>', "not finite"),
        ('<material name="a"><color rgba="1"/></material>', "vector length"),
    ],
)
def test_robot_description_without_three_finite_numbers_is_damaged(visual, cause):
    link = (
        f'<link name="a"><visual>{visual}<geometry><sphere radius="1"/></geometry></visual></link>'
    )
    with pytest.raises(ValueError, match=cause):
        UrdfModel(f'<robot name="a">{link}</robot>')


def test_scene_objects_that_are_not_finite_are_left_out_of_the_view():
    good = Handle("good", 0, 0, 1, (1, 1, 1))
    scene = Scene(0, (good, good._replace(name="bad", colour=(math.nan, 0, 0))))
    scene = replace(scene, beams=(Beam((0, 0, 0), (math.inf, 0, 0), True),))
    shapes = ShapeBuilder(Stage("", '<robot name="a"><link name="a"/></robot>', None, ())).shapes(
        Frame(scene=scene), np.zeros((0, 2))
    )
    assert (list(shapes.solids), len(shapes.lines["beams 1"].ends_m)) == (["handle/good"], 0)
