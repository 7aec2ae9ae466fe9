import base64
import csv
import math
import re
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import yaml
from rosbags.typesys import Stores, get_typestore

from bbd_controller.analysis import load, measure
from bbd_controller.analysis.message_fields import READERS
from bbd_controller.core.files import share_dir
from bbd_controller.messages import cdr
from tests.support.bags import write_mcap
from tests.support.own import invoke
from tests.support.processes import bbd


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts, self.links = set(), [], []
        self.feed(Path(path).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.texts += [data.strip()] if data.strip() else []

    def row(self, label, cells=1):
        return self.texts[self.texts.index(label) + 1 :][:cells]

    def figures(self):
        """Every link is a whole SVG within the page."""
        prefix = "data:image/svg+xml;base64,"
        assert all(link.startswith(prefix) for link in self.links)
        return [
            ElementTree.fromstring(base64.b64decode(link[len(prefix) :])) for link in self.links
        ]


def analyze(*arguments):
    return invoke("analyze", *arguments)


def message(topic, type_name, time_ns, **fields):
    filled = cdr.blank(type_name)
    vars(filled).update(fields)
    return topic, type_name, time_ns, cdr.encode(filled)


def test_report_describes_the_run_and_compares_it_with_another():
    run = ["run", "phonotaxis", "--no-ros", "--out"]
    first = invoke(*run, "open", "--seed", 1, "--duration", 6, "--report")
    blocked = "--set", "arena.walls=true", "--set", "detour=false"
    invoke(*run, "room", "--seed", 6, *blocked, "--duration", 18)
    page = Page(first["report"])
    assert first["summary"] in page.texts
    assert page.row("Replays bit for bit") == ["yes"]
    assert len(page.figures()) == 4
    text = Path(first["report"]).read_text()
    synchrony, information = re.findall(r"<th>Signal</th>.*?</table>", text, re.DOTALL)
    assert ("range_rate" in synchrony, "range_rate" in information) == (False, True)
    assert "needs 2" not in text

    result = analyze("open", "room", "--csv")
    page = Page(result["report"])
    assert page.row("Ticks", 2) == [f"{first['ticks']:,}", "900"]
    assert page.row("arena.walls", 2) == ["False", "True"]
    assert "obstacle ahead" in page.texts
    assert len(page.figures()) == 1 + 2 * 4
    assert result["topics"]["/sim/recorded/odom"] == first["ticks"] + 900
    exported = np.genfromtxt(f"{result['csv']}/2/brain.csv", delimiter=",", names=True)
    assert np.array_equal(exported["phase_rad2"], load("room")["brain"]["phase_rad"][:, 2])


def test_each_standard_type_of_another_tool_is_plotted_and_others_are_counted():
    filled = {"name": ["elbow"], "position": np.ones(1)}
    arrays = {
        kind: {"data": np.ones(2, f"f{n // 8}")}
        for n in (32, 64)
        for kind in [f"std_msgs/msg/Float{n}MultiArray"]
    }
    arrays["sensor_msgs/msg/Joy"] = {"axes": np.ones(2, "f4")}
    fields = {"sensor_msgs/msg/JointState": filled, **arrays}
    messages = [
        message(f"/t{i}", kind, time_ns, **fields.get(kind, {}))
        for time_ns in (0, 10**8)
        for i, kind in enumerate(READERS)
    ]
    write_mcap("theirs.mcap", [*messages, ("/odd", "my_msgs/msg/Odd", 0, b"\0\1\0\0")])
    assert len(load("theirs.mcap")) == len(READERS)
    result = analyze("theirs.mcap")
    assert result["topics"] == {"/odd": 1, **{f"/t{i}": 2 for i in range(len(READERS))}}
    assert Page(result["report"]).row("sensor_msgs/msg/Range", 2) == ["2", "10"]
    assert len(Page(result["report"]).figures()) == 20


def test_range_of_humble_is_read_and_a_broken_message_is_reported():
    kind, humble = "sensor_msgs/msg/Range", get_typestore(Stores.ROS2_HUMBLE)
    old = humble.types[kind](cdr.blank("std_msgs/msg/Header"), 0, 1.0, 0.0, 9.0, 2.5)
    write_mcap(
        "old.mcap",
        [("/r", kind, 0, bytes(humble.serialize_cdr(old, kind))), ("/r", kind, 1, b"\0\1")],
    )
    with pytest.warns(UserWarning, match="/r: 1 messages could not be read"):
        assert load("old.mcap")["/r"]["range_m"].tolist() == [2.5]


def test_text_from_a_bag_stays_text_in_the_page_the_files_and_the_terminal(tmp_path):
    topic, joint = '=cmd|"/../../x"<script>alert(1)</script>\x1b[2J', r"@SUM($\bad{$)"
    note = '+1,"<img src=x onerror=alert(1)>{{ 7 * 7 }}'
    (tmp_path / "theirs").mkdir()
    values = (1.0, math.inf, math.nan, 1e308, -1e308)
    kind = "sensor_msgs/msg/JointState"
    messages = [
        message(topic, kind, i, name=[joint], position=np.array([v])) for i, v in enumerate(values)
    ]
    write_mcap("theirs/a.mcap", [*messages, (topic, kind, 9, b"")])
    listed = {
        "version": 9,
        "message_count": 6,
        "relative_file_paths": [],
        "custom_data": {"-k": note},
    }
    (tmp_path / "theirs/metadata.yaml").write_text(
        yaml.safe_dump({"rosbag2_bagfile_information": listed})
    )
    finished = bbd("analyze", "theirs", "--csv", "--out", "out")
    assert "\\x1b[2J" in finished.stderr
    assert "\x1b" not in finished.stderr

    page = Page("out/report.html")
    assert {topic, note} <= set(page.texts)
    assert "script" not in page.tags
    assert len(page.figures()) == 1
    assert {path.name for path in tmp_path.iterdir()} == {"theirs", "out"}
    cells = {
        cell
        for path in tmp_path.glob("out/csv/*.csv")
        for row in csv.reader(path.read_text().splitlines())
        for cell in row
    }
    assert {f"'{topic}", f"'{joint}_position", f"'{note}", "'-k"} <= cells


def test_refused_analysis_leaves_nothing_behind(tmp_path):
    (tmp_path / "notes.txt").write_text("Not a bag at all.")
    for path, cause in (("notes.txt", "is not a bag"), ("nowhere", "No such file")):
        finished = bbd("analyze", path, "--csv")
        assert finished.returncode == 2
        assert cause in finished.stderr.splitlines()[-1]
    assert list(tmp_path.glob("runs/*")) == []


def test_released_bag_is_measured_from_python_and_in_its_report():
    bag = share_dir() / "tests/data/format_1"
    ticks = load(bag)["brain"]
    found = measure(ticks, "phase_rad")
    assert found["order_parameter"] == pytest.approx(ticks["order_parameter"].mean(), abs=1e-5)
    assert measure(ticks, "relative_phase_rad")["phase_locking"] == pytest.approx(
        found["phase_locking"]
    )
    page = Path(analyze(bag)["report"]).read_text()
    row = re.search(r"<td>phase_rad</td>.*?</tr>", page, re.DOTALL)[0]
    assert f">{found['phase_locking']:.2f}<" in row
    assert re.search(r"Not measured \(constant\):[^.]* halted", page)
    assert "Storage (bits)" not in page  # The bag is too short for it.
    assert "closed by the end" in page


def test_joints_in_another_tools_bag_are_measured():
    messages = []
    for time_s in np.arange(600) * 0.05:
        state = cdr.blank(kind := "sensor_msgs/msg/JointState")
        state.name, state.position = ["left", "right"], np.sin(np.pi * time_s + np.array([0, 2]))
        messages.append(("/arms", kind, round(time_s * 1e9), cdr.encode(state)))
    write_mcap("theirs.mcap", messages)
    page = Path(analyze("theirs.mcap")["report"]).read_text()
    rows = re.findall(r"<td>/arms</td><td class.*?</tr>", page, re.DOTALL)
    (order, locking, *_), (*_, step_s) = (map(float, re.findall(r">([\d.]+)<", r)) for r in rows)
    assert (step_s, order, locking) == pytest.approx((0.05, np.cos(1), 1), abs=0.02)
