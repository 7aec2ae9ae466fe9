"""Bases that stop by themselves, which `bbd run` drives alone, and a user's own profile."""

import cmath
import json
import math
import re
import time
from contextlib import contextmanager
from functools import partial

import numpy as np
import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from geometry_msgs.msg import Twist, TwistStamped

from bbd_controller.core.files import share_dir
from tests.support.constant_brain import CONSTANT_BRAIN
from tests.support.diff_drive_controller import DiffDriveController
from tests.support.processes import BBD, Background, bbd, wait_until
from tests.support.robot import Robot, spinning
from tests.support.robot_run import LENIENT, NEVER_HALTS
from tests.support.sound_card import MICROPHONE, needs_sound_card, sound_card

pytestmark = pytest.mark.realtime

NEAR = (0.6, 0.5)


@contextmanager
def driven(robot, build, *options, node="rig"):
    command = *BBD, "run", "phonotaxis", "--robot", robot, "--out", "run", *LENIENT, *options
    with spinning(build, node) as base, Background(*command) as run:
        yield base, run


def wait_to_be_resumable(run):
    wait_until(lambda: re.search("Stopped: .* Press Enter", run.output()), "it could be resumed")


def outcome():
    with open("run/outcome.json") as file:
        return json.load(file)


def test_controller_under_its_own_name_and_clock_takes_every_command_and_arrives():
    own = {topic: f"diffbot_base_controller/{topic}" for topic in ("cmd_vel", "odom")}
    build = partial(DiffDriveController, beacon_m=NEAR, names=own)
    with driven("diff_drive", build, "--start", node="diffbot_base_controller") as (base, run):
        assert run.exit_status() == 0
        assert base.distance_m < 0.3
        assert base.ignored == 0
    assert (outcome()["halted"], outcome()["faults"]) == (True, [])


def test_slow_simulator_with_long_steps_is_followed_and_its_pause_latches_the_gate():
    build = partial(DiffDriveController, step_s=0.032, speed=0.6, beacon_m=NEAR)
    with driven("diff_drive", build, "--start") as (base, run):
        base.wait_to_move()
        assert "base.use_sim_time=True" in run.output()
        base.paused = True
        base.wait_for_reason("/clock is silent")
        stopped_s = base.wait_to_stop()
        base.paused = False
        wait_to_be_resumable(run)
        assert not base.moves_since(stopped_s)
        run.press_enter()
        assert run.exit_status() == 0
        assert base.distance_m < 0.3
    assert outcome()["ticks"] == pytest.approx(outcome()["time_s"] * 50, rel=0.15)


def test_turtlebot4_on_plain_twist_reads_its_turned_lidar_and_stops_with_its_odometry():
    with driven("turtlebot4", partial(Robot, stamped=False), "--start", *CONSTANT_BRAIN) as (
        base,
        _,
    ):
        base.wait_to_move()
        base.ranges_m = [0.25 if abs(ray - 270) < 5 else 3.0 for ray in range(360)]
        base.wait_for_reason("obstacle ahead")
        base.silent.add("odom")
        base.wait_for_reason("/odom is silent")
        base.wait_to_stop()


def test_robot_goes_round_a_post_that_its_lidar_sees_and_halts_at_the_beacon_behind_it():
    nearest_m = [math.inf]

    def scan():
        """The post, of radius 0.15 m, appears ahead once the robot is on its way."""
        place, beacon = complex(base.x_m, base.y_m), complex(*base.beacon_m)
        if not posts and abs(beacon - place) < 1.3 and base.twist[0] > 0.1:
            posts.append(place + cmath.rect(0.5, base.heading_rad))
        if not posts:
            return [3.0] * 360
        nearest_m[0] = min(nearest_m[0], abs(posts[0] - place) - 0.15)
        seen = (posts[0] - place) * np.exp(-1j * (base.heading_rad + np.radians(np.arange(360))))
        is_hit = (seen.real > 0) & (abs(seen.imag) < 0.15)
        return np.where(is_hit, seen.real - np.sqrt(abs(0.15**2 - seen.imag**2)), 3.0).tolist()

    posts, build = [], partial(Robot, beacon_m=(1.6, 0.0))
    with driven("diff_drive", build, "--start", "--set", "lidar.yaw_rad=0") as (base, run):
        base.ranges_m = scan
        assert run.exit_status() == 0
        assert base.distance_m < 0.3
    assert 0.15 < nearest_m[0] < 0.45
    assert outcome()["halted"]
    assert "detour" in outcome()["summary"]


def test_own_profile_with_its_own_topics_ignores_an_passive_subscriber_of_the_other_type(tmp_path):
    own = {"cmd_vel": "/lab/wheels/command", "odom": "/odometry", "beacon/range": "/lab/uwb"}
    text = (share_dir() / "config/robots/create2.yaml").read_text()
    (tmp_path / "my robot.yaml").write_text(
        "summary: Mine\nnamespace: lab\nbase: {stops_by_itself: yes}\n"
        "topics: {cmd_vel: wheels/command, odom: /odometry, range: uwb}\n"
        + text[text.index("body:") :]
    )

    def echo(node):
        node.create_subscription(TwistStamped, own["cmd_vel"], id, 1)

    build = partial(Robot, stamped=False, names=own, lidar=False)
    with spinning(echo, "_ros2cli_7"), driven("my robot.yaml", build, *NEVER_HALTS) as (base, run):
        # If that subscriber's name was discovered last, the gate has latched on changing type.
        wait_until(lambda: run.press_enter() or time.sleep(0.2) or any(base.twist), "it moved")
        assert all(math.isfinite(linear) for _, linear, *_ in base.commands)


def test_base_that_comes_back_with_the_other_type_is_followed_once_resumed():
    with driven("turtlebot4", Robot, *NEVER_HALTS) as (first, run):
        first.wait_to_move()
        first.unsubscribe()
        first.wait_for_reason("no robot subscribes")
        heard = []
        with spinning(lambda node: node.create_subscription(Twist, "cmd_vel", heard.append, 10)):
            wait_until(lambda: len(heard) > 20, "the new base was sent zeros")
            assert not any(twist.angular.z for twist in heard)
            wait_until(
                lambda: run.press_enter() or time.sleep(0.2) or heard[-1].angular.z, "it moved"
            )


def test_run_leaves_the_gate_to_onboard_and_refuses_what_would_not_reach_it():
    onboard = *BBD, "onboard", "--robot", "turtlebot4", *LENIENT
    run = "run", "phonotaxis", "--robot", "turtlebot4", *NEVER_HALTS
    with spinning(Robot) as base, Background(*onboard) as gate:
        gate.wait_for("no brain has been heard")
        refusal = bbd(*run, "--set", "limits.linear_mps=0.1")
        assert refusal.returncode == 2
        assert "bbd onboard --set limits.linear_mps" in refusal.stderr
        with Background(*BBD, *run) as running:
            base.wait_to_move()
            assert len(running.nodes()) == 3


@needs_sound_card
def test_robot_waits_for_the_beacon_by_microphone_and_stops_when_that_falls_silent():
    build = partial(Robot, names={"beacon/range": "unused"})
    options = *NEVER_HALTS, "--microphone", MICROPHONE
    with sound_card(44_100) as card, driven("turtlebot4", build, *options) as (base, run):
        run.wait_for("beacon/range (listening for the beacon")
        assert not base.moves_since(0)
        with card.beacon():
            base.wait_to_move()
        stopped_s = base.wait_to_stop()
        base.wait_for_reason("beacon/range has fallen silent")
        with card.beacon():
            wait_to_be_resumable(run)
            assert not base.moves_since(stopped_s)
