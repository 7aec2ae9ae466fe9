"""A holonomic base as real processes: simulated, and behind a fake controller."""

import math
from functools import partial
from pathlib import Path

import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from rclpy.parameter import Parameter

import bbd_controller as api
from tests.ros.test_doctor import assert_finds, doctor
from tests.support.crab import CRAB
from tests.support.fake_robots import described_mecanum
from tests.support.own import invoke
from tests.support.processes import BBD, Background, bbd, result_of, wait_until
from tests.support.robot import spinning
from tests.support.robot_run import LENIENT

pytestmark = pytest.mark.filterwarnings("ignore:.*Not replayed")  # `load` is not given the class.
RUN = "run", "navigation", "--brain", CRAB
ON_ROBOT = *RUN, "--robot=mecanum", "--set=task.goal_m=[0,0.7]", "--start", *LENIENT


def test_simulation_on_nodes_is_that_of_one_process():
    command = *RUN, "--robot=sim:mecanum", "--speed=max", "--duration=4"
    result_of(*command, "--out=nodes")
    invoke(*command, "--no-ros", "--out=alone")
    assert Path("nodes/trajectory.csv").read_text() == Path("alone/trajectory.csv").read_text()
    assert abs(api.load("nodes").series["odom"]["sideways_mps"]).max() > 0.05


@pytest.mark.realtime
def test_base_waits_for_what_is_beside_it_and_then_slides_to_its_goal():
    with spinning(described_mecanum) as base:
        base.ranges_m = [0.3 if 85 < ray < 95 else 3.0 for ray in range(360)]
        with Background(*BBD, *ON_ROBOT, "--out=run") as run:
            run.wait_for("Travel is blocked to the left: an obstacle is 0.15 m from the body")
            assert not base.moves_since(0)
            base.ranges_m = [3.0] * 360
            assert run.exit_status() == 0
        wait_until(lambda: not any(base.twist), "it was sent zero")
        assert (abs(base.x_m), base.heading_rad) == (pytest.approx(0, abs=1e-3), 0)
        assert math.isclose(base.y_m, 0.5, abs_tol=0.06)
    assert api.load("run").series["cmd_vel"]["sideways_mps"].max() == pytest.approx(0.22)
    assert invoke("replay", "run", "--brain", CRAB)["identical"]


@pytest.mark.realtime
def test_controller_whose_timeout_would_not_stop_it_is_refused():
    with spinning(partial(described_mecanum, reference_timeout=0.0)) as base:
        assert "has a reference_timeout of 0" in bbd(*ON_ROBOT).stderr
        assert_finds(doctor("mecanum"), ["reference_timeout: 0.5"])
        base.node.declare_parameter("linear.y.max_deceleration", -1.0)
        base.node.set_parameters([Parameter("reference_timeout", value=0.5)])
        assert "has a limit linear.y.max_deceleration" in bbd(*ON_ROBOT).stderr
        assert base.commands == []
