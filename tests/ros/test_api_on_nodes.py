"""`bbd.run` on nodes, from a script: its objects reach them, and a robot keeps its safety rules."""

import signal
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

import bbd_controller as api
from bbd_controller.api import nodes
from tests.support.own import EXAMPLES, files_in
from tests.support.processes import BBD, Background, bbd, is_gone, wait_until
from tests.support.robot import Robot, spinning
from tests.support.robot_run import LENIENT

AHEAD = """
import bbd_controller as bbd

class Ahead:
    inputs, outputs = ["range_rate"], ["motors"]
    def step(self, inputs):
        return [1, 1]

def drive(**options):
    settings = {"detour": False}
    return bbd.run("phonotaxis", Ahead, robot="turtlebot3", settings=settings, **options)
"""


def script(text):
    Path("script.py").write_text(text)
    return Background(sys.executable, "-u", "script.py")


def test_scripts_classes_run_on_nodes_as_in_one_process_and_the_environment_is_restored():
    task, brain = ((EXAMPLES / name).read_text() for name in ("phototaxis.py", "vehicle.py"))
    calls = """
import os
import bbd_controller as bbd

bbd.run(PHOTOTAXIS, Vehicle, duration_s=1, out="alone", format="svg")
before = dict(os.environ)
run = bbd.run(PHOTOTAXIS, Vehicle, duration_s=1, ros=True, out="nodes", format="svg")
assert dict(os.environ) == before
assert bbd.replay(run).identical and run.probes["eyes"].shape == (10, 2)
"""
    Path("vehicle.py").write_text(brain)  # The experiment's default.
    with script(task + brain + calls) as running:
        assert running.exit_status() == 0
    on_nodes, alone = files_in("nodes"), files_in("alone")
    assert all(on_nodes[name] == alone[name] for name in ("trajectory.csv", "path.svg"))


def test_scripts_compiled_task_and_evolved_brain_run_on_nodes():
    calls = """
import bbd_controller as bbd

sizes = {"generations": 1, "population": 8, "trials": 1, "validation_trials": 2}
brain = bbd.evolve(TMaze, "ctrnn", settings={"evolution": sizes})
alone, on_nodes = (bbd.run(TMaze, brain, duration_s=1, ros=ros) for ros in (False, True))
assert on_nodes.trajectory.rows() == alone.trajectory.rows() and bbd.replay(on_nodes).identical
"""
    with script((EXAMPLES / "tmaze.py").read_text() + calls) as running:
        assert running.exit_status() == 0


@contextmanager
def driving(calls):
    with (
        spinning(Robot) as robot,
        Background(*BBD, "onboard", "--robot", "turtlebot3", *LENIENT) as onboard,
    ):
        onboard.wait_for("Waiting: no brain has been heard")
        with script(AHEAD + calls) as running:
            yield robot, running


@pytest.mark.realtime
def test_robot_waits_to_be_armed_and_an_interrupt_stops_it_and_the_script():
    calls = "drive(out='out')\nprint('went on')"
    with driving(calls) as (robot, running):
        running.wait_for("Ready. Run `bbd resume`")
        running.press_enter()  # A script's piped input is no operator.
        time.sleep(1)
        assert len(robot.commands) > 10
        assert not robot.moves_since(0)
        assert bbd("resume").returncode == 0
        robot.wait_to_move()
        wait_until(Path("out/trajectory.csv").exists, "the monitor had begun")
        running.process.send_signal(signal.SIGINT)
        robot.wait_to_stop()
        assert running.exit_status() != 0
        assert "KeyboardInterrupt" in running.output()
        assert "\nwent on" not in running.output()
    assert api.load("out").trajectory["command_mps"].max() > 0


@pytest.mark.realtime
def test_robot_stops_and_the_nodes_end_when_python_is_killed():
    with driving("drive(start=True, out='out')") as (robot, running):
        robot.wait_to_move()
        started = running.nodes()
        running.process.kill()
        robot.wait_to_stop()
        wait_until(lambda: all(map(is_gone, started)), "the nodes had ended")


def test_robots_profile_that_fast_dds_would_no_longer_read_is_refused(monkeypatch):
    monkeypatch.setattr(nodes, "_first_values", {})
    monkeypatch.setenv("FASTRTPS_DEFAULT_PROFILES_FILE", "lab.xml")
    with nodes.own_ros_environment(is_real=False):
        pass
    with pytest.raises(api.UserError, match="restart Python to reach the robot"):
        api.run("phonotaxis", robot="turtlebot3")
