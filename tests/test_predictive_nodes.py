"""The predictive experiments as real processes."""

import json
from pathlib import Path

import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from tests.rig.processes import bbd


@pytest.mark.parametrize(
    ("options", "in_report"),
    [
        (("imitation", "--config", "imitation_wide"), "what it had predicted"),
        (("rooms", "--duration", 20), "by the winning expert"),
    ],
)
def test_nodes_give_what_one_process_does_and_the_bag_replays_and_reports(options, in_report):
    for name, way in {"nodes": "--speed=max", "plain": "--no-ros"}.items():
        finished = bbd("run", *options, way, "--out", name)
        assert finished.returncode == 0, finished.stderr
    assert Path("nodes/trajectory.csv").read_text() == Path("plain/trajectory.csv").read_text()
    analysis = json.loads(bbd("analyze", "nodes", "--json").stdout)
    assert analysis["bags"][0]["problems"] == []
    assert in_report in Path(analysis["report"]).read_text()
