"""Some of the campaign's faults, with lenient timeouts, and the campaign's own checks."""

import random
import time
from collections import Counter
from contextlib import ExitStack

import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from benchmarks.campaign import report
from benchmarks.campaign.faults import Expected, Fault, faults_of
from benchmarks.campaign.motion_logs import PositionLog, SpeedLog
from benchmarks.campaign.plan import plan
from benchmarks.campaign.setups import SETUPS, Setup
from benchmarks.campaign.stack import Stack
from benchmarks.campaign.trial import Trial, check_bag
from tests.support.robot_run import LENIENT, NEVER_HALTS

BY_RANGE = Setup(
    "turtlebot3", "phonotaxis", "oscillator", NEVER_HALTS[-1], ("beacon/range", "scan"), (), True
)
BY_SIGHT = Setup("turtlebot3", "preference", "CTRNN", "", ("camera/image_raw",), (), True)


def run_trial(stack, name):
    """A trial wants a stop, stillness once the fault is gone, and motion after `resume`."""
    print(name)
    (fault,) = (each for each in faults_of(stack.setup) if each.name == name)
    stack.peer.diagnostics.clear()
    (trial := Trial(stack, fault, random.Random(0))).run()
    return trial.facts


@pytest.mark.realtime
def test_robot_stops_for_a_frozen_node_or_a_bad_sensor_until_resumed_and_the_reason_is_reported():
    frozen = (f"{node} frozen" for node in ("brain", "safety_gate", "gate_guard"))
    with ExitStack() as exits:
        stack = Stack(exits, BY_RANGE, limits=LENIENT)
        for name in (*frozen, "beacon/range silent", "beacon/range NaN", "scan silent", "scan NaN"):
            stack.peer.wait_for_reason(run_trial(stack, name)["reason"])

        def stop_and_resume(_):
            stack.ask("stop")
            return time.monotonic(), lambda: stack.ask("resume")

        unlatched = Fault("", "", stop_and_resume, Expected.STOPS)
        with pytest.raises(AssertionError, match=r"moved again|had not latched"):
            Trial(stack, unlatched, random.Random(0)).run()


@pytest.mark.parametrize(
    "reasons",
    [
        {
            "brain killed": "commands are late",
            **dict.fromkeys(("bbd run killed", "bbd run SIGINT"), "the run has ended"),
            **{f"bbd run SIG{name}": "the run has ended" for name in ("HUP", "TSTP")},
        },
        {
            "safety_gate killed": "guard is shutting down",
            "gate_guard killed": "gate is shutting down",
            **{
                f"bbd onboard {how}": "shutting down"
                for how in ("killed", "SIGINT", "SIGTERM", "SIGHUP")
            },
        },
    ],
    ids=["run", "onboard"],
)
@pytest.mark.realtime
def test_robot_stops_when_a_process_ends_no_node_is_left_and_a_restart_moves_nothing(reasons):
    with ExitStack() as exits:
        stack = Stack(exits, BY_RANGE, limits=LENIENT)
        for name, reason in reasons.items():
            run_trial(stack, name)
            stack.peer.wait_for_reason(reason)


@pytest.mark.realtime
def test_damaged_images_count_as_lost_ones_and_end_neither_the_run_nor_its_bag():
    with ExitStack() as exits:
        stack = Stack(exits, BY_SIGHT, limits=LENIENT)
        assert "fallen silent" in run_trial(stack, "camera/image_raw cut short")["reason"]
    assert check_bag(stack, 600, has_lost_recorder=False)["ticks"] > 10


def test_seed_fixes_the_plan_which_has_every_setup_and_every_fault():
    def names(seed, count):
        return [(each.setup, each.fault.name) for each in plan(seed, count)]

    assert names(1, 500)[:20] == names(1, 20) != names(2, 20)
    setups, faults = map(Counter, zip(*names(1, 500), strict=True))
    assert setups.keys() == set(SETUPS)
    assert faults.keys() == {fault.name for setup in SETUPS for fault in faults_of(setup)}


def test_motion_log_gives_the_stop_after_the_last_motion_and_a_late_one_is_a_miss():
    speeds = [(1, True), (2, False), (3, True), (4, False), (5, False)]
    assert SpeedLog(speeds.copy).driven_until_s() == 4
    assert [SpeedLog(speeds.copy).was_driven(at_s) for at_s in (0, 1.5, 2.5)] == [
        False,
        True,
        False,
    ]
    assert SpeedLog(speeds[:3].copy).is_driven()
    assert PositionLog([(1, 0.1), (2, 0.2), (3, 0.2)].copy, 0.1).driven_until_s() == 2
    result = {"failure": "", "deadline_s": 0.3, "host_stall_s": 0.05}
    assert [report.miss({**result, "stop_s": stop_s}) for stop_s in (0.3, 0.32, 0.4)] == [
        "",
        "20 ms late, while the host stalled for 50 ms",
        "100 ms late",
    ]
