"""Whole runs on the fake NAO."""

import csv
import json
import math
import time
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")
pytest.importorskip("qi", reason="qi has no wheel for this Python or CPU")

from sensor_msgs.msg import JointState
from std_msgs.msg import String

from bbd_controller.core.signals import IMAGE_TOPIC, JOINTS_TOPIC
from bbd_controller.messages.conversions import REQUEST
from bbd_controller.recording.bag import Bag
from bbd_controller.recording.demonstration_bag import read_demonstration
from bbd_controller.ros import topics
from tests.support.nao import OLD_NAOQI, fake_nao, until
from tests.support.processes import BBD, Background, bbd, is_gone, wait_until
from tests.support.robot import spinning
from tests.support.robot_run import LENIENT

pytestmark = pytest.mark.realtime


def requests(node):
    heard = []
    node.create_subscription(
        String, topics.REQUEST, lambda m: heard.append(REQUEST.read(m.data)), topics.BEST_EFFORT
    )
    return heard


def run_on(robot, name, *options):
    on_nao = "--robot", "nao", "--address", robot.url, "--out", "run", *LENIENT
    return Background(*BBD, "run", name, *on_nao, *options)


def replayed_outcome():
    outcome = json.loads(Path("run/outcome.json").read_text())
    replay = json.loads(bbd("replay", "run", "--json").stdout)
    assert (replay["identical"], replay["ticks"]) == (True, outcome["ticks"])
    return outcome


def test_bimanual_falls_into_phase_holds_at_a_head_touch_rests_and_replays():
    quick = "--set", "tuning.rise_s=20", "--set", "tuning.noise=0.1", "--duration", 600
    with (
        fake_nao(**OLD_NAOQI) as robot,
        spinning(requests) as heard,
        run_on(robot, "bimanual", *quick) as run,
    ):
        run.wait_for("Press Enter")
        assert robot.called() == []
        run.press_enter()
        wait_until(lambda: robot.called().count("ALMotion.setAngles") > 150, "the arms swung")
        robot.touch_head(True)
        run.wait_for("Stopped: the NAO's head was touched")
        time.sleep(0.5)
        held_rad = robot.truth()["angles"]
        time.sleep(0.5)
        assert robot.truth()["angles"] == pytest.approx(held_rad, abs=1e-3)
        robot.touch_head(False)
        run.wait_for("touched. Press Enter")
        run.press_enter()
        # The tempo rises with the ticks, of which a busy host gives fewer in a second.
        wait_until(lambda: heard[-1].ticks >= 1500, "the tempo had risen", timeout_s=180)
        run.process.terminate()
        assert run.exit_status() == 143
        assert not robot.truth()["is_awake"]
    outcome = replayed_outcome()
    assert outcome["ended"] == "in phase"
    assert outcome["faults"] == ["the NAO's head was touched"]
    counts = json.loads(bbd("analyze", "run", "--json").stdout)["topics"]
    assert min(counts[f"/recorded/{t}"] for t in (JOINTS_TOPIC, "joint_trajectory")) > 500


def test_outcome_of_an_interrupted_run_counts_the_ticks_of_a_brain_that_ends_last():
    with (
        fake_nao() as robot,
        spinning(requests) as heard,
        run_on(robot, "bimanual", "--start") as run,
    ):
        wait_until(lambda: robot.called().count("ALMotion.setAngles") > 50, "the arms swung", 120)
        wait_until(lambda: heard, "a request was heard")
        monitor = next(node for node in run.nodes() if node.cmdline()[3:4] == ["monitor"])
        monitor.terminate()
        ticks = heard[-1].ticks
        wait_until(lambda: heard[-1].ticks > ticks + 5, "the brain ticked on")
        run.process.terminate()
        assert run.exit_status() == 143
    assert not replayed_outcome()["completed"]


def publish_a_gripper(node):
    publisher = node.create_publisher(JointState, JOINTS_TOPIC, 10)
    finger = JointState(name=["finger"], position=[0.1])
    node.create_timer(0.01, lambda: publisher.publish(finger))


def test_run_beside_a_gripper_on_joint_states_completes_and_leaves_the_robot_at_rest():
    with (
        fake_nao() as robot,
        spinning(publish_a_gripper),
        run_on(robot, "bimanual", "--start", "--duration", 4) as run,
    ):
        assert run.exit_status() == 0
        assert not robot.truth()["is_awake"]
    outcome = replayed_outcome()
    assert (outcome["completed"], outcome["faults"]) == (True, [])
    _, *rows = csv.reader(Path("run/trajectory.csv").read_text().splitlines())
    assert np.isfinite(np.array(rows, float)[:, :3]).all()


def test_phonotaxis_walks_to_the_beacon_by_microphone_and_replays():
    beacon_m = 0.7, 0.3
    with fake_nao(beacon_m=beacon_m) as robot, run_on(robot, "phonotaxis", "--start") as run:

        def has_arrived():
            time.sleep(0.1)
            return is_gone(run.process) or math.dist(robot.truth()["pose"][:2], beacon_m) < 0.3

        wait_until(has_arrived, "it arrived", timeout_s=180)
        run.process.terminate()
        assert run.exit_status() == 143
        assert math.dist(robot.truth()["pose"][:2], beacon_m) < 0.4
        assert not robot.is_walking
        assert not robot.truth()["is_awake"]
    assert replayed_outcome()["ticks"] > 100


def test_tutor_slackens_the_arms_and_keeps_the_demonstration_that_was_redone():
    def say(line, answer):
        heard = tutor.output().count(answer)
        tutor.process.stdin.write(f"{line}\n".encode())
        tutor.process.stdin.flush()
        wait_until(lambda: tutor.output().count(answer) > heard, f"{answer!r} was said")

    command = *BBD, "tutor", "takes", "--start", "--address"
    with fake_nao() as robot, Background(*command, robot.url) as tutor:
        tutor.wait_for("Enter records take-1")
        for name, angle_rad, verdict in (("wave", -0.4, "r"), ("", -1.3, "")):
            say(name, "Recording wave")
            moved = robot.move_joints({"LElbowRoll": angle_rad, "HeadYaw": 1.0})
            assert list(moved) == ["LElbowRoll"]
            time.sleep(1)
            say("", "Enter keeps it")
            say(verdict, "Enter records")
        say("q", "Demonstrations kept")
        assert tutor.exit_status() == 0
        until(lambda: not robot.truth()["is_awake"])
    assert [path.name for path in Path("takes").iterdir()] == ["wave"]
    last = {topic: reading for _, topic, reading in read_demonstration(Bag(Path("takes/wave")))}
    assert last[JOINTS_TOPIC]["LElbowRoll"] == pytest.approx(-1.3)
    assert (last[IMAGE_TOPIC][..., 0] > last[IMAGE_TOPIC][..., 2] + 50.0).sum() > 500  # The ball.
