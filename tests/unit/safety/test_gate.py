"""The gate's latch, timeouts and limits."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bbd_controller.core.profile import load_profile
from bbd_controller.core.robot import MAX_RAYS
from bbd_controller.core.signals import STILL, Request, Scan, Twist
from bbd_controller.safety.delivery import StopDelivery
from bbd_controller.safety.gate import Gate

ROBOT, TURTLEBOT4 = load_profile("turtlebot3"), load_profile("turtlebot4")
MS = 1_000_000
FORWARD, BACKWARD = Twist(0.2, 1.0), Twist(-0.2, 1.0)


def scan(ranges_m, min_m=0.12, first_rad=0.0, sweep_rad=math.tau):
    return Scan(
        np.array(ranges_m, np.float32), first_rad, sweep_rad / max(len(ranges_m), 1), min_m, 3.5
    )


CLEAR = scan([2.0] * 360)


class Driver:
    """Feeds the gate a healthy brain and lidar at 50 Hz, except for what a test changes."""

    def __init__(self, armed=True):
        self.gate, self.now_ns = Gate(ROBOT, 20 * MS, armed), 0

    def drive(self, ticks=1, twist=FORWARD, seen=CLEAR, brain=True, late_ns=0, **changes):
        for _ in range(ticks):
            self.now_ns += 20 * MS
            if seen is not None:
                self.gate.take_scan(seen, self.now_ns)
            if brain:
                request = Request("a", self.now_ns - late_ns, twist, {"beacon/range": 0})
                self.gate.take_request(replace(request, **changes), self.now_ns)
            command = self.gate.decide(self.now_ns)
        return command


def test_gate_passes_nothing_until_resumed_and_refuses_that_until_all_is_live():
    driver = Driver(armed=False)
    assert driver.gate.resume(0) == "no brain has been heard"
    driver.drive(seen=None)
    assert driver.gate.resume(driver.now_ns) == "nothing has been heard on scan"
    assert driver.drive(50) == STILL
    assert driver.gate.resume(driver.now_ns) == ""
    assert driver.drive(50) == pytest.approx(FORWARD)


@pytest.mark.parametrize(
    ("fault", "within_ticks", "reason"),
    [
        ({"brain": False}, 11, "commands are late"),
        ({"late_ns": 201 * MS}, 1, "commands are late"),
        ({"late_ns": -1}, 1, "commands are late"),
        ({"twist": Twist(math.nan, 0)}, 1, "not finite"),
        ({"twist": Twist(0, -math.inf)}, 1, "not finite"),
        ({"twist": Twist(1e300, 0)}, 1, "not finite"),
        ({"twist": Twist(0.1, 0, 1e-9)}, 1, "asks to travel sideways"),
        ({"invalid_inputs": ("beacon/range",)}, 1, "beacon/range carries"),
        ({"input_flaws": {"camera/image_raw": "is black"}}, 1, "camera/image_raw is black"),
        ({"input_ages_ns": {"beacon/range": 501 * MS}}, 1, "beacon/range has fallen silent"),
        ({"input_ages_ns": {"x": 400 * MS}, "late_ns": 101 * MS}, 1, "x has fallen silent"),
        ({"input_ages_ns": {"beacon/range": None}}, 1, "nothing has been heard on beacon/range"),
        ({"session": "b"}, 1, "another brain"),
        ({"finished": True}, 1, "the run has ended"),
        ({"seen": None}, 26, "scan has fallen silent"),
        ({"seen": scan([math.nan, 0.0, -1.0, 0.05] * 90)}, 26, "scan has no valid range"),
        ({"seen": scan([math.inf] * 360)}, 26, "scan has no finite return"),
        ({"seen": scan([math.inf, -math.inf, math.nan, 9.0] * 90)}, 26, "no finite return"),
        ({"seen": scan([])}, 26, "scan has 0 rays"),
        ({"seen": scan([2.0] * (MAX_RAYS + 1))}, 26, "scan has 20001 rays"),
        ({"seen": CLEAR._replace(step_rad=math.nan)}, 26, "no valid angles"),
        ({"seen": CLEAR._replace(max_m=0.0)}, 26, "no valid range_min and range_max"),
    ],
)
def test_fault_stops_at_once_says_why_and_latches(fault, within_ticks, reason):
    driver = Driver()
    driver.drive(50)
    if within_ticks > 1:
        assert driver.drive(within_ticks - 1, **fault) == pytest.approx(FORWARD)
    assert driver.drive(**fault) == STILL
    assert reason in driver.gate.reason
    assert driver.drive(50) == STILL
    assert reason in driver.gate.reason
    assert driver.gate.resume(driver.now_ns) == ""
    assert driver.drive() == pytest.approx(Twist(0.02, 0.2))  # From rest.


def test_good_request_does_not_hide_a_bad_one_before_it():
    driver = Driver()
    driver.drive(5)
    driver.gate.take_request(Request("a", driver.now_ns, Twist(math.nan, 0)), driver.now_ns)
    assert driver.drive() == STILL


def test_gate_that_was_frozen_latches_even_if_all_looks_fresh():
    driver = Driver()
    driver.drive(5)
    driver.now_ns += 300 * MS
    assert driver.drive() == STILL
    assert "stalled" in driver.gate.reason


def test_next_run_finds_the_gate_latched_and_not_yet_armed():
    driver = Driver()
    driver.drive(finished=True)
    assert driver.drive(5, session="b") == STILL
    assert driver.gate.reason == "not armed yet"


def test_gate_does_not_arm_for_two_brains():
    driver = Driver(armed=False)
    for session in "abab":
        driver.drive(session=session)
    assert driver.gate.resume(driver.now_ns) == "two brains are sending commands"


def test_too_fast_a_command_is_slowed_along_the_same_curve():
    assert Driver().drive(50, Twist(0.88, 2.0)) == pytest.approx(Twist(0.22, 0.5))


@given(st.lists(st.builds(Twist, st.floats(), st.floats()), max_size=40))
def test_no_command_ever_passes_the_speed_or_acceleration_limits(twists):
    driver, last = Driver(), STILL
    for twist in twists:
        for _ in range(4):
            command = driver.drive(twist=twist)
            assert np.all(np.abs(command) <= np.float32([0.22, 2.84, 0]))
            assert command == STILL or np.all(
                np.abs(np.subtract(command, last)) <= [0.020001, 0.20001, 0]
            )
            last = command


def test_shorter_scan_leaves_nothing_of_a_longer_one_and_a_blind_one_clears_nothing():
    driver = Driver()
    assert driver.drive(20, seen=scan([2.0] * 359 + [0.2])).linear_mps == 0
    assert driver.gate.reason == "obstacle ahead"
    assert driver.drive(5, seen=scan([math.nan] * 360)).linear_mps == 0
    assert driver.drive(20, seen=scan([2.0] * 200)) == pytest.approx(FORWARD)


def test_robot_without_a_lidar_needs_no_scans_until_it_has_had_one():
    driver = Driver()
    driver.gate = Gate(load_profile("create2"), 20 * MS, armed=True)
    assert driver.drive(50, seen=None) == pytest.approx(FORWARD)
    assert driver.drive(20, seen=scan([0.2] + [2.0] * 359)).linear_mps == 0
    assert driver.drive(26, seen=None) == STILL
    assert driver.gate.reason == "scan has fallen silent"


def test_contact_blocks_the_way_ahead_only_and_no_scan_clears_it():
    driver = Driver()
    driver.drive(20)
    driver.gate.set_contact("the bumper")
    assert driver.drive() == Twist(0, 1)
    assert driver.gate.reason == "obstacle ahead: the bumper"
    assert driver.drive(20, BACKWARD) == pytest.approx(BACKWARD)
    driver.gate.set_contact("")
    assert driver.drive(30) == pytest.approx(FORWARD)


def test_clock_that_is_reset_latches():
    driver = Driver()
    driver.drive(50)
    assert driver.gate.decide(0) == STILL
    assert driver.gate.reason == "the clock went backwards"


def test_dead_lidar_keeps_a_robot_still_that_would_need_none():
    driver = Driver()
    driver.gate = Gate(load_profile("diff_drive"), 20 * MS, armed=True)
    assert driver.drive(5, seen=scan([math.inf] * 360)) == STILL
    assert "scan has no finite return" in driver.gate.resume(driver.now_ns)


def test_blockage_is_reported_after_a_second_with_its_place_and_then_withdrawn():
    driver, wall = Driver(), scan([2.0] * 30 + [0.25] + [2.0] * 329)
    for _ in range(2):  # A brain that tries both ways is blocked only part of the time.
        assert driver.gate.state(driver.now_ns).blockage == ""
        driver.drive(26, FORWARD, wall)
        driver.drive(26, BACKWARD, wall)
    assert driver.gate.state(driver.now_ns).blockage == (
        "Travel is blocked ahead: an obstacle is 0.10 m from the body, 34 degrees to the left."
    )
    driver.drive(100)
    assert driver.gate.state(driver.now_ns).blockage == ""


def test_turtlebot4_reverses_over_its_own_track_and_says_why_it_goes_no_further():
    driver = Driver()
    driver.gate = Gate(TURTLEBOT4, 20 * MS, armed=True)
    driver.drive(100)
    speeds_mps = [driver.drive(twist=BACKWARD).linear_mps for _ in range(150)]
    assert sum(min(speed, 0) for speed in speeds_mps) * 0.02 == pytest.approx(-0.1, abs=0.005)
    assert driver.gate.reason == "obstacle behind: the limit on reversing"
    assert "only over floor that it has just crossed" in driver.gate.blockage


def test_stop_is_confirmed_only_by_a_base_that_is_heard_after_it():
    delivery = StopDelivery(0.0)
    delivery.reach(0.9)
    delivery.drive(1.0)
    assert [delivery.status(now_s) for now_s in (1.1, 2.3)] == ["pending", "unconfirmed"]
    delivery.reach(3.0)
    assert delivery.status(9.0) == "confirmed"
