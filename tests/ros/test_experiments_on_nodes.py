"""Every experiment as real processes, beside the same run in one process."""

from pathlib import Path

import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from bbd_controller.core.files import share_dir
from tests.support.own import invoke
from tests.support.physics import needs_mujoco
from tests.support.processes import bbd

# A run, and words that its report must have. Darwin VIII is in test_darwin8_runs.py.
RUNS = {
    "bimanual --duration 8": "swing by swing",
    "catcher --config catcher_self --duration 14": "where each object landed",
    "color_sequence --set task.sequence=green --duration 8": "recomputed by replay",
    "darwin7 --duration 22": "recomputed by replay",  # It tastes a good and a bad block.
    "darwin7 --physics mujoco --duration 8": "recomputed by replay",
    "imitation --config imitation_wide --duration 8": "what it had predicted",
    "intermittency --duration 5": "recomputed by replay",
    "navigation --robot sim:turtlebot3 --duration 8": "recomputed by replay",
    "phonotaxis --physics mujoco --set arena.walls=true --duration 4": "scan",
    "phonotaxis --robot sim:nao --duration 6": "joint_states",
    "preference --robot sim:turtlebot3 --set task.presentation_s=5 --duration 7": "pairs of lights",
    "primitives --duration 5": "what it had predicted",
    "rooms --duration 10": "by the winning expert",
}


def test_no_launch_file_is_left_out():
    launched = {path.name.partition(".")[0] for path in share_dir().glob("launch/*.launch.py")}
    assert launched - {run.split()[0] for run in RUNS} == {"onboard", "darwin8"}


@pytest.mark.parametrize(
    "run", [pytest.param(run, marks=[needs_mujoco] * ("mujoco" in run)) for run in RUNS]
)
def test_nodes_give_what_one_process_does_and_the_bag_replays_and_reports(run):
    invoke("run", *run.split(), "--no-ros", "--out", "plain")
    finished = bbd("run", *run.split(), "--speed=max", "--out", "nodes")
    assert finished.returncode == 0, finished.stderr
    files = [path.name for path in Path("plain").iterdir() if path.suffix in (".csv", ".npz")]
    assert "trajectory.csv" in files
    for name in files:
        assert Path("nodes", name).read_bytes() == Path("plain", name).read_bytes(), name
    assert invoke("replay", "nodes")["identical"]
    analysis = invoke("analyze", "nodes")
    assert analysis["bags"][0]["problems"] == []
    assert RUNS[run] in Path(analysis["report"]).read_text()
