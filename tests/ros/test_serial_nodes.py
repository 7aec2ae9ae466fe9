"""`bbd run` on serial bases: the Arduino's firmware in simavr, and the fake Create 2."""

import json
import math
import time

import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from geometry_msgs.msg import TwistStamped
from sensor_msgs.msg import JointState
from std_msgs.msg import String

from bbd_controller.core.profile import load_profile
from bbd_controller.core.signals import STILL, Twist
from bbd_controller.messages.conversions import DRIVER_STATE, read_pose, set_command
from bbd_controller.ros import topics
from bbd_controller.ros.graph import onboard_graph
from bbd_controller.ros.supervisor import node_command
from tests.support.fake_node import FakeNode
from tests.support.processes import Background, bbd, is_gone, wait_until
from tests.support.robot import spinning
from tests.support.robot_run import LENIENT, NEVER_HALTS
from tests.support.serial_bases import (
    fake_base,
    serial_run,
    stays_still,
    wait_to_move,
    wait_to_stop,
)

pytestmark = pytest.mark.realtime
BASES = ["create2", "arduino"]


@pytest.mark.parametrize("robot", BASES)
def test_base_that_is_unresponsive_at_first_arrives_and_its_bag_replays(robot, tmp_path):
    setting = {"beacon_m": (-0.9, 0.8), "deaf_s": 2}
    with serial_run(robot, tmp_path, "--start", *LENIENT, **setting) as (base, tracker, run):
        assert run.exit_status() == 0
        assert tracker.distance_m < 0.3
        assert stays_still(base, 0.3)
        if robot == "create2":
            assert base.mode == "off"  # So that it charges and sleeps.
        true_m = base.pose[:2]
    outcome = json.loads((tmp_path / "run/outcome.json").read_text())
    assert (outcome["halted"], outcome["faults"]) == (True, [])
    last_row = (tmp_path / "run/trajectory.csv").read_text().splitlines()[-1].split(",")
    assert math.dist(map(float, last_row[1:3]), true_m) < 0.08
    assert json.loads(bbd("replay", tmp_path / "run", "--json").stdout)["identical"]
    counts = json.loads(bbd("analyze", tmp_path / "run", "--json").stdout)["topics"]
    assert counts["/recorded/battery_state"] > 5


def resume(base, run):
    assert stays_still(base, 0.6)
    wait_until(lambda: run.press_enter() or not stays_still(base, 0.2), "it was resumed")
    wait_to_move(base)


def driver_states(tracker):
    """Return a list that collects the driver's states, once it has one."""
    states = []
    tracker.node.create_subscription(
        String, topics.DRIVER_STATE, lambda text: states.append(DRIVER_STATE.read(text.data)), 10
    )
    wait_until(lambda: states, "the driver's state was heard")
    return states


def check_topics(base, tracker):
    assert 5 < tracker.read("battery_state").voltage < 18
    assert math.isfinite(read_pose(tracker.read("odom").pose.pose)[2])
    if hasattr(base, "set_lights"):
        base.set_lights(0.1, 0.3, 0.6, 0.9)
        base.set_conductivity(0.8)
        gripper = tracker.node.create_publisher(JointState, "cmd_effectors", 1)
        closed = JointState(name=["gripper"], position=[1.0])
        wait_until(lambda: gripper.publish(closed) or base.truth.servo_us, "a grip")
        lights = tracker.read("light_sensors").axes
        assert lights == pytest.approx([0.1, 0.3, 0.6, 0.9], abs=0.02)
        assert tracker.read("conductivity").axes == pytest.approx([0.8], abs=0.02)


def check_bumper_blocks_travel_forwards_without_latching(base, tracker):
    base.press(True, False)
    tracker.wait_for_reason("obstacle ahead: the bumper")
    assert list(tracker.read("bumper").axes) == [1, 0]
    wait_until(lambda: sum(base.wheels_mps) < 0.01, "it had stopped going forwards")
    base.press(False, False)
    wait_until(lambda: sum(base.wheels_mps) > 0.05, "it drove on")


@pytest.mark.parametrize("robot", BASES)
def test_base_gives_its_sensors_and_stops_for_a_cable_frozen_nodes_and_a_dead_driver(
    robot, tmp_path
):
    with serial_run(robot, tmp_path, *NEVER_HALTS, *LENIENT, "--duration", 600) as (
        base,
        tracker,
        run,
    ):
        wait_to_move(base)
        check_topics(base, tracker)
        check_bumper_blocks_travel_forwards_without_latching(base, tracker)

        states = driver_states(tracker)
        assert states[-1].is_connected
        base.unplug()
        tracker.wait_for_reason("is out")
        wait_to_stop(base)
        assert {state.is_connected for state in states if "is out" in state.problem} == {False}
        if robot == "create2":
            assert base.driven_until_s - base.unplugged_s <= 0.3
        tracker.diagnostics.clear()
        base.plug()
        tracker.wait_for_reason("driving the base")
        resume(base, run)
        assert states[-1].is_connected

        for names, reason in (
            (["driver"], "driver is silent"),
            (["safety_gate"], "gate is silent"),
            (["safety_gate", "gate_guard"], "the driver is getting no commands"),
        ):
            tracker.diagnostics.clear()
            for node in (frozen := list(map(run.node, names))):
                node.suspend()
            tracker.wait_for_reason(reason)
            wait_to_stop(base)
            for node in frozen:
                node.resume()
            resume(base, run)

        nodes = run.nodes()
        run.node("driver").kill()
        assert run.exit_status() == 1
        assert "the driver node was killed" in run.output()
        wait_to_stop(base)
        assert all(map(is_gone, nodes))


def test_create2_without_a_relay_is_refused_with_both_remedies_before_it_moves(tmp_path):
    remedies = "hardware/create2/README.md", "base.allow_no_timeout=true"
    with serial_run("create2", tmp_path, "--start", has_relay=False) as (base, _, run):
        assert run.exit_status() == 2
        assert all(remedy in run.output() for remedy in remedies)
    assert (base.driven_until_s, 131 in base.obeyed) == (0, False)
    with fake_base("create2", tmp_path, has_relay=False) as base:
        doctor = bbd("doctor", "--robot", "create2", "--address", base.address, "--json")
    problems = json.loads(doctor.stdout)["problems"]
    assert any(all(remedy in problem for remedy in remedies) for problem in problems)


def test_allowed_create2_without_a_relay_drives_and_an_undelivered_stop_is_reported(tmp_path):
    options = *NEVER_HALTS, *LENIENT, "--set", "base.allow_no_timeout=true"
    with serial_run("create2", tmp_path, *options, has_relay=False) as (base, tracker, run):
        wait_to_move(base)
        base.unplug()
        tracker.wait_for_reason("is out")
        run.node("driver").terminate()
        tracker.wait_for_reason("the last stop is not confirmed")
        assert any(base.asked_mps)


def test_driver_ignores_a_command_that_was_held_up_by_a_frozen_gate(tmp_path):
    command = {"twist": STILL, "age_ns": 0}

    def gate(node):
        publisher = node.create_publisher(TwistStamped, topics.COMMAND, topics.RELIABLE)

        def send():
            twist, age_ns = command.values()
            set_command(message := TwistStamped(), twist, time.time_ns() - age_ns)
            publisher.publish(message)

        node.create_timer(0.02, send)
        return FakeNode(node)

    with fake_base("create2", tmp_path) as base, spinning(gate) as peer:
        profile = load_profile("create2", [f"base.address={base.address}", *LENIENT[1::2]])
        with Background(*node_command(onboard_graph("create2", profile), "driver"), cwd="/"):
            peer.wait_for_reason("driving the base")
            command.update(age_ns=60 * 10**9, twist=Twist(0.1, 0.0))
            assert stays_still(base, 0.5)
            command.update(age_ns=0)
            wait_to_move(base)
