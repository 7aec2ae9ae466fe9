"""Other middlewares, other releases of ROS, and other releases of this package."""

import json
import os
import re
import subprocess
import sys
from importlib.metadata import distributions
from pathlib import Path

import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from std_msgs.msg import String

from bbd_controller.core.files import share_dir
from bbd_controller.core.signals import STILL, GateState, Request, Twist
from bbd_controller.messages.conversions import GATE_STATE, PROTOCOL, REQUEST
from bbd_controller.ros import executor, topics
from tests.support.diff_drive_controller import DiffDriveController
from tests.support.own import invoke
from tests.support.processes import BBD, Background, bbd, wait_until
from tests.support.robot import Robot, spinning
from tests.support.robot_run import LENIENT, NEVER_HALTS

ON_ROBOT = "run", "phonotaxis", "--robot", "turtlebot4", *NEVER_HALTS, *LENIENT


@pytest.mark.parametrize(
    ("variable", "value", "message"),
    [
        ("ROS_DISTRO", "humble", "Humble is sourced"),
        ("RMW_IMPLEMENTATION", "rmw_zenoh_cpp", "middleware rmw_zenoh_cpp is not supported"),
    ],
)
def test_ros_that_we_cannot_run_on_gets_one_line_from_commands_and_nodes(variable, value, message):
    environment = os.environ | {variable: value}
    node = sys.executable, "-m", "bbd_controller.ros.process", "safety_gate"
    for command in ([*BBD, "run", "phonotaxis"], [*BBD, *ON_ROBOT], node):
        refusal = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert (refusal.returncode, len(refusal.stderr.splitlines())) in ((2, 1), (2, 2))
        assert message in refusal.stderr.splitlines()[-1]
    assert message in bbd("doctor", "--robot", "turtlebot4", env=environment).stdout
    assert bbd("run", "phonotaxis", "--no-ros", "--duration", 1, env=environment).returncode == 0


def test_make_refuses_a_sourced_humble_before_it_installs_anything():
    command = sys.executable, "-S", share_dir() / "scripts/make_venv.py", "venv"
    environment = os.environ | {"ROS_DISTRO": "humble"}
    refusal = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert re.fullmatch(r"ROS 2 Humble is sourced.*\n", refusal.stderr)
    assert (refusal.returncode, os.path.exists("venv")) == (1, False)


@pytest.mark.skipif(not any(distributions(name="ros-rclpy")), reason="ROS is not from the wheels")
def test_pinned_wheels_get_the_fast_executor():
    assert executor.USES_INTERNALS


@pytest.mark.realtime
def test_untested_rclpy_runs_on_the_stock_executor(tmp_path, prepend_search_paths):
    (tmp_path / "site/rclpy-99.0.dist-info").mkdir(parents=True)
    (tmp_path / "site/rclpy-99.0.dist-info/METADATA").write_text("Name: rclpy\nVersion: 99.0\n")
    # Importing the fast executor would now fail.
    (tmp_path / "site/sitecustomize.py").write_text(
        "import sys\nsys.modules['bbd_controller.ros.fast_executor'] = None\n"
    )
    prepend_search_paths(PYTHONPATH=tmp_path / "site")
    short = "run", "phonotaxis", "--duration", 2
    assert bbd(*short, "--speed", "max", "--out", "a").returncode == 0
    invoke(*short, "--no-ros", "--out", "b")
    assert Path("a/trajectory.csv").read_text() == Path("b/trajectory.csv").read_text()
    command = *BBD, "run", "phonotaxis", "--robot", "diff_drive", *NEVER_HALTS, *LENIENT
    simulator = spinning(lambda node: DiffDriveController(node, step_s=0.02, speed=0.5))
    with simulator as base, Background(*command) as run:
        base.wait_to_move()
        assert "base.use_sim_time=True" in run.output()
        assert bbd("stop", "--robot", "diff_drive").returncode == 0
        base.wait_to_stop()


def of_release(text, protocol):
    """The first protocol had no number."""
    fields = json.loads(text) | {"protocol": protocol}
    return String(data=json.dumps({k: v for k, v in fields.items() if (k, v) != ("protocol", 1)}))


@pytest.mark.realtime
def test_gate_refuses_a_brain_of_another_release():
    states = []

    def old_brain(node):
        requests = node.create_publisher(String, topics.REQUEST, topics.RELIABLE)

        def answer(message):
            states.append(state := GATE_STATE.read(message.data))
            request = Request("old", state.token_ns, Twist(0.1, 0.0))
            requests.publish(of_release(REQUEST.write(request), 1))

        node.create_subscription(String, topics.GATE_STATE, answer, topics.BEST_EFFORT)
        return Robot(node)

    onboard = *BBD, "onboard", "--robot", "turtlebot3", *LENIENT
    with spinning(old_brain) as robot, Background(*onboard):
        wait_until(lambda: states and "brain speaks protocol 1" in states[-1].problem, "it saw")
        refusal = bbd("resume", "--robot", "turtlebot3")
        assert (refusal.returncode, "install the same release" in refusal.stderr) == (1, True)
        assert not robot.moves_since(0)


@pytest.mark.parametrize(("robot", "protocol"), [("turtlebot3", 1), ("turtlebot4", PROTOCOL + 1)])
@pytest.mark.realtime
def test_run_and_doctor_refuse_a_gate_of_another_release(robot, protocol):
    requests = []

    def other_gate(node):
        state = GATE_STATE.write(GateState(0, STILL, False, "not armed yet", False, "", 0))
        states = node.create_publisher(String, topics.GATE_STATE, topics.RELIABLE)
        node.create_timer(0.025, lambda: states.publish(of_release(state, protocol)))
        node.create_subscription(String, topics.REQUEST, requests.append, 100)

    with spinning(other_gate):
        refusal = bbd("run", "phonotaxis", "--robot", robot, "--start")
        assert refusal.returncode == 2
        assert f"gate speaks protocol {protocol}" in refusal.stderr
        assert "install the same release" in bbd("doctor", "--robot", robot).stdout
    assert all(REQUEST.read(message.data).finished for message in requests)
