"""The NAO's driver without ROS, against the fake NAO over the real wire protocol."""

import math
import time
from contextlib import closing, contextmanager

import numpy as np
import pytest

pytest.importorskip("qi", reason="qi has no wheel for this Python or CPU")

from bbd_controller.drivers.nao import memory_keys
from tests.support.nao import AHEAD, OLD_NAOQI, driven, fake_nao, until, walk
from tests.support.tcp_proxy import TcpProxy

pytestmark = pytest.mark.realtime


@pytest.fixture(scope="module")
def served():
    """Every stop is shown on a robot whose events cannot be subscribed to."""
    with fake_nao(**OLD_NAOQI) as robot:
        yield robot


@pytest.fixture
def robot(served):
    """Each test leaves it at rest."""
    served.began_s = time.monotonic()
    return served


def test_nothing_moves_before_arming_and_then_it_stands_up_in_order_and_rests_at_the_end():
    with fake_nao() as robot:
        with driven(robot.url) as harness:
            harness.driver.commands.set_angles({"HeadYaw": 1.0}, time.monotonic())
            until(lambda: len(harness.heard["angles"]) > 25)
            assert harness.state.is_preparing
        assert robot.called() == []
        with driven(robot.url) as harness:
            harness.arm()
            assert robot.truth()["posture"] == "StandInit"
        steps = "setState", "wakeUp", "goToPosture", "moveInit", "rest"
        called = [name.partition(".")[2] for name in robot.called()]
        assert tuple(name for name in called if name in steps) == steps
        assert robot.truth()["life"] == "disabled"
        assert not any(robot.truth()["stiffness"].values())


def test_stop_while_it_gets_up_goes_no_further_and_arming_again_finishes():
    with fake_nao(gesture_s=1.0) as robot, driven(robot.url) as harness:
        harness.arm(wait=False)
        until(lambda: "ALRobotPosture.goToPosture" in robot.called())
        harness.armed = False
        until(lambda: "ALRobotPosture.stopMove" in robot.called())
        assert harness.state.is_preparing
        assert "ALMotion.moveInit" not in robot.called()
        harness.arm()


def test_stop_ends_the_walk_and_holds_the_pose_without_resting(robot):
    with driven(robot.url) as harness:
        harness.angles = {"LShoulderPitch": np.float32(0.5)}
        walk(robot, harness)
        until(lambda: harness.heard["surroundings"][-1].odometry.twist == pytest.approx(AHEAD))
        harness.armed = False
        until(lambda: not robot.is_walking)
        assert robot.truth()["is_awake"]
        assert not harness.state.is_preparing
        assert harness.heard["angles"][-1]["LShoulderPitch"] == pytest.approx(0.5, abs=0.01)


def test_silent_gate_ends_the_walk(robot):
    with driven(robot.url) as harness:
        walk(robot, harness)
        harness.is_silent = True
        until(lambda: not robot.is_walking)
        assert "no commands" in harness.wait_for_latch()


def test_head_touch_latches_and_ends_the_walk(robot):
    with driven(robot.url) as harness:
        walk(robot, harness)
        robot.touch_head(True)
        assert "head was touched" in harness.wait_for_latch()
        robot.touch_head(False)
        until(lambda: not robot.is_walking and not harness.state.problem)
        assert robot.truth()["is_awake"]


def test_fall_latches_and_the_robot_is_not_moved_until_it_is_picked_up_and_armed(robot):
    with driven(robot.url) as harness:
        harness.arm()
        robot.topple()
        fallen_s = time.monotonic()
        assert "fallen" in harness.wait_for_latch()
        time.sleep(0.5)
        assert "fallen" in harness.state.problem
        assert harness.state.is_preparing
        assert robot.called(fallen_s) == []
        robot.pick_up()
        harness.arm()
        assert robot.truth()["is_awake"]


def test_old_naoqi_fails_its_subscriber_over_the_wire(robot):
    with pytest.raises(RuntimeError, match="Invalid signature"):
        robot.session.service("ALMemory").subscriber("robotHasFallen")


@pytest.fixture
def proxy(robot):
    with closing(TcpProxy(robot.url)) as proxy:
        yield proxy


@contextmanager
def between_readings(proxy):
    proxy.flowing.clear()
    time.sleep(0.05)  # For the robot to have answered what it had been asked.
    yield
    proxy.flowing.set()


def test_touch_bump_and_fall_that_are_over_between_two_readings_are_noticed(robot, proxy):
    with driven(proxy.url) as harness:
        harness.arm()
        with between_readings(proxy):
            robot.press_bumper(True)
            robot.press_bumper(False)
        until(lambda: harness.state.obstacle == "the bumper")
        with between_readings(proxy):
            robot.touch_head(True)
            robot.touch_head(False)
        assert "head was touched" in harness.wait_for_latch()
        for _ in range(2):  # The second leaves the event's value as it was.
            harness.arm()
            with between_readings(proxy):
                robot.topple()
                robot.pick_up()
            assert "fallen" in harness.wait_for_latch()
            until(lambda: harness.state.is_preparing)
    with driven(robot.url) as harness:  # A fall before its time is none.
        harness.arm()
        assert not harness.latch


@pytest.mark.parametrize(
    "key",
    [
        memory_keys.HEAD_PADS[0],
        memory_keys.BUMPERS[3],
        memory_keys.TILTS[0],
        memory_keys.HEAT_STATUSES[-1],
    ],
)
def test_safety_sensor_that_gives_no_number_latches(robot, key):
    memory = robot.session.service("ALMemory")
    with driven(robot.url) as harness:
        harness.arm()
        memory.insertData(key, None)
        try:
            assert f"no reading for {key}" in harness.wait_for_latch()
        finally:
            memory.insertData(key, 0.0)


@pytest.mark.parametrize(
    ("hand", "harm", "remedy", "words"),
    [("heat", ("RKneePitch", 80), ("RKneePitch", 40), "RKneePitch"), ("charge", [0.08], [1], "8%")],
)
def test_hot_joint_or_low_battery_sends_it_to_rest(robot, hand, harm, remedy, words):
    with driven(robot.url) as harness:
        walk(robot, harness)
        getattr(robot, hand)(*harm)
        assert words in harness.wait_for_latch()
        until(lambda: not robot.truth()["is_awake"])
        assert words in harness.state.problem
        getattr(robot, hand)(*remedy)
    called = robot.called(robot.began_s)
    assert called.index("ALMotion.stopMove") < called.index("ALMotion.rest")


def test_bumper_and_sonar_block_the_way_and_do_not_latch(robot):
    with driven(robot.url) as harness:
        until(lambda: not harness.state.obstacle and not harness.state.problem)
        robot.press_bumper(True)
        until(lambda: harness.state.obstacle == "the bumper")
        robot.press_bumper(False)
        x_m = robot.truth()["pose"][0] + 0.3
        robot.put_walls([[x_m, -1.0], [x_m, 1.0]])
        until(lambda: harness.state.obstacle == "the sonar")
        assert not harness.state.problem
        robot.put_walls([])


def test_slack_arms_follow_a_hand_and_no_command_and_the_next_run_stiffens_them(robot):
    with driven(robot.url, slack_arms=True) as harness:
        harness.angles = {"LElbowRoll": -0.2, "HeadYaw": 0.5}
        harness.arm()
        assert robot.move_joints({"LElbowRoll": -1.3, "HeadYaw": -1.0}) == ["LElbowRoll"]
        wanted = pytest.approx([-1.3, 0.5], abs=0.01)
        until(lambda: [harness.heard["angles"][-1][name] for name in harness.angles] == wanted)
        sent = [c[2][0] for c in robot.calls(robot.began_s) if c[1] == "ALMotion.setAngles"]
        assert {name for names in sent for name in names} == {"HeadYaw", "HeadPitch"}
        with driven(robot.url) as successor:
            successor.arm()
            assert robot.move_joints({"LElbowRoll": -0.5}) == []


def test_commands_outside_the_limits_reach_the_robot_within_them(robot):
    with driven(robot.url) as harness:
        harness.angles = {"LElbowRoll": 0.0, "RHand": 7, "LHand": math.nan, "LKneePitch": 1.0}
        harness.arm()
        until(lambda: "ALMotion.setAngles" in robot.called(robot.began_s))
        names, angles, _ = robot.calls(robot.began_s)[-1][2]
        assert dict(zip(names, angles, strict=True)) == {"LElbowRoll": -0.0349, "RHand": 1.0}
