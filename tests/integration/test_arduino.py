"""The compiled firmware in simavr, through the real link."""

import math
import struct

import pytest
import serial

from bbd_controller.drivers.arduino import TIMEOUT_S, VERSION, Arduino, frame
from bbd_controller.drivers.dialect import Command
from tests.support.arduino_host import AHEAD, BODY, REST, connected, wait
from tests.support.avr import needs_simavr

pytestmark = [needs_simavr, pytest.mark.realtime]  # The firmware times out if the host stalls.


@pytest.fixture
def host(tmp_path):
    with connected(tmp_path) as host:
        host.until_ready()
        yield host


def test_unequal_motors_reach_their_speeds_and_odometry_holds_across_the_wrap(host):
    # The counters start at 0, so the left one wraps backwards at once, and then forwards.
    for wheels_mps in [(-0.3, -0.3), (0.3, 0.3), (0.25, -0.1), (0.02, -0.01)]:
        host.hold(Command(*wheels_mps), 0.7)
        start = host.board.truth
        host.hold(Command(*wheels_mps), 0.4)
        end = host.board.truth
        rolled_m = end.left_m - start.left_m, end.right_m - start.right_m
        speeds_mps = [metres / (end.time_s - start.time_s) for metres in rolled_m]
        assert speeds_mps == pytest.approx(wheels_mps, rel=0.02, abs=0.001)
    assert host.odometry_m() == pytest.approx(host.board.truth[6:8], abs=2e-4)
    assert host.board.truth.left_m > 0.1
    turned_rad = (host.board.truth.right_m - host.board.truth.left_m) / BODY.track_m
    assert host.board.pose[2] == pytest.approx(turned_rad, abs=1e-3)
    assert {report.elapsed_s for report in host.reports[1:]} == {0.02}
    assert not host.problems


def test_speed_out_of_reach_winds_nothing_up(host):
    host.hold(Command(2, 2), 1)
    host.hold(Command(0.1, 0.1), 0.35)
    assert host.board.wheels_mps == pytest.approx((0.1, 0.1), abs=0.015)


def test_heavy_robot_reverses_and_crawls_on_a_carpet_without_a_fault(host):
    host.board.set_lag(0.2)
    for side in (0, 1):
        host.board.set_friction(side, 1.8)
    for speed_mps in (0.3, -0.3, 0.005):
        host.hold(Command(speed_mps, speed_mps), 0.9)
    assert not host.problems


@pytest.mark.parametrize(
    ("side", "damage", "speed_mps", "words"),
    [
        (0, "jammed", 0.3, "left wheel does not turn"),
        (1, "dead", -0.3, "right wheel does not turn"),
        (0, "dead", 0.005, "left wheel does not turn"),
        (1, "one channel", 0.1, "right wheel does not turn"),
        (0, "reversed", 0.3, "left wheel turns against"),
        (1, "reversed", -0.02, "right wheel turns against"),
    ],
)
def test_bad_wheel_cuts_both_motors_and_is_named(host, side, damage, speed_mps, words):
    if damage == "jammed":
        host.board.set_friction(side)
    else:
        host.board.set_encoder(side, damage)
    mradps = round(1000 * speed_mps / BODY.wheel_radius_m)
    command = frame(struct.pack("<BhhBB", VERSION, mradps, mradps, 255, 0))
    with serial.Serial(host.board.address) as port:  # A host that never lets up.
        wait(lambda: host.board.truth.left_v, lambda: port.write(command))
        wait(lambda: host.board.truth[8:10] == (0, 0), lambda: port.write(command))
    host.until(lambda: words in host.link.problem)
    host.until_still()
    assert max(map(abs, host.board.truth[6:8])) < 0.15


def test_board_unresponsive_for_two_seconds_is_waited_for(tmp_path):
    with connected(tmp_path, deaf_s=2) as host:
        host.until(lambda: host.reports, AHEAD)
        assert host.board.truth.time_s > 2
        assert host.board.pose == (0, 0, 0)
        assert all("waiting" in problem for problem in host.problems)
        host.until_ready()
        host.until_moving()


def test_pulled_cable_stops_the_wheels_until_they_are_asked_to_rest(host):
    host.until_moving()
    host.board.unplug()
    host.until_still(AHEAD)
    assert "cable" in host.link.problem
    pose, count = host.board.pose, len(host.reports)
    host.board.plug()
    host.until(lambda: not host.link.problem, AHEAD)
    host.hold(AHEAD, 0.3)
    assert host.board.pose == pose
    assert host.reports[count][:3] == (0, 0, 0)
    host.until_ready()
    host.until_moving()
    assert host.board.truth.resets == 0


def test_firmware_stops_for_a_silent_host_and_ignores_its_backlog(host):
    host.until_moving()
    host.exchange(AHEAD)
    silent_s = host.board.truth.time_s
    wait(lambda: host.board.truth.left_v == 0)
    assert host.board.truth.time_s - silent_s > TIMEOUT_S / 2
    wait(lambda: host.board.wheels_mps == (0, 0))
    pose = host.board.pose
    with serial.Serial(host.board.address) as port:
        port.write(frame(bytes([VERSION, 0, 16, 0, 16, 255, 255])) * 20)
        end_s = host.board.truth.time_s + 0.2
        wait(lambda: host.board.truth.time_s > end_s)
    assert host.board.pose == pose
    host.until(lambda: "no command" in host.link.problem, AHEAD)


def test_board_that_stops_hearing_stops_in_time_and_is_noticed(host):
    host.until_moving()
    host.board.set_hearing(False)
    start_m = host.board.truth.left_m
    host.until(lambda: "receives no commands" in host.link.problem, AHEAD)
    assert not host.link.is_connected
    host.until_still(AHEAD)
    assert host.board.truth.left_m - start_m < AHEAD.left_mps * (TIMEOUT_S + 0.1)
    host.board.set_hearing(True)
    host.until_ready()
    assert host.link.is_connected
    host.until_moving()


def test_noise_and_other_versions_move_nothing_and_halt_cuts_through(host):
    with serial.Serial(host.board.address) as port:
        ahead = bytes([VERSION, 0, 16, 0, 16, 255, 0])
        port.write(frame(bytes([VERSION + 1]) + ahead[1:]) + frame(ahead + b"\0"))
        port.write(frame(ahead).replace(b"\x10", b"\x11", 1) + bytes(range(256)))
        end_s = host.board.truth.time_s + 0.15
        wait(lambda: host.board.truth.time_s > end_s)
        assert host.board.pose == (0, 0, 0)
        wait(lambda: host.board.truth.left_v > 0, lambda: port.write(frame(ahead)))
        port.write(frame(ahead)[:5] + b"\xdb" + Arduino.halt)
        wait(lambda: host.board.wheels_mps == (0, 0))
    host.hold(REST, 0.3)
    assert not any("no command" in problem for problem in host.problems)  # So it was the halt.


@pytest.mark.parametrize("mishap", ["hang", "reset"])
def test_hung_loop_or_a_brown_out_resets_to_rest_with_no_jump(host, mishap):
    host.hold(AHEAD, 0.6)
    getattr(host.board, mishap)()
    host.until(lambda: "has reset" in host.link.problem, AHEAD)
    host.until_still(AHEAD)
    host.until_ready()
    truth = host.board.truth
    assert truth.resets == 1
    assert all(-1e-3 < report.left_m < 0.01 for report in host.reports)
    assert 0 <= truth.left_m - host.odometry_m()[0] < 0.04  # What it rolled while hung is lost.
    host.until_moving()


def test_flat_battery_stops_the_robot_and_a_dip_does_not(host):
    host.until_moving()
    host.board.set_battery(7.5)
    host.hold(AHEAD, 0.2)
    host.board.set_battery(9.6)
    host.hold(AHEAD, 0.1)
    assert not host.problems
    host.board.set_battery(7.5)
    host.until_still(AHEAD)
    assert "battery is flat" in host.link.problem


def test_each_sensor_reads_its_own_pin(host):
    for pressed in [(True, False), (False, True), (True, True), (False, False)]:
        host.board.press(*pressed)
        host.until(lambda pressed=pressed: host.reports[-1].bumpers == pressed)
    assert host.reports[-1].conductivity == 0
    host.board.set_lights(0.1, 0.4, 0.7, 1)
    host.board.set_conductivity(0.8)
    host.board.set_battery(11)
    host.until(lambda: host.reports[-1].battery.voltage_v > 10)
    count = len(host.reports)
    host.until(lambda: len(host.reports) > count)
    assert host.reports[-1].lights == pytest.approx((0.1, 0.4, 0.7, 1), abs=0.003)
    assert host.reports[-1].conductivity == pytest.approx(0.8, abs=0.003)
    assert host.reports[-1].battery.voltage_v == pytest.approx(11, abs=0.04)


def test_gripper_is_limp_until_asked_and_after_the_final_request(host):
    assert host.board.truth.servo_us == 0
    for grip, pulse_us in [(0, 1200), (7, 1800), (0.5, 1500)]:
        host.until(lambda us=pulse_us: host.board.truth.servo_us == us, Command(grip=grip))
    host.hold(REST, 0.1)
    host.hold(Command(grip=math.nan), 0.1)
    assert host.board.truth.servo_us == 1500
    host.link.close()
    wait(lambda: host.board.truth.servo_us == 0)
