"""The Create 2 protocol's commands and modes, against the fake robot."""

import math
import struct

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bbd_controller.drivers import create2_wire as wire
from bbd_controller.drivers.create2 import Create2
from bbd_controller.drivers.dialect import Command
from tests.support.create2 import BANNER, CHARGING, TICK_S, Robot
from tests.support.create2_loopback import AHEAD, BODY, REST, Loopback, ready

HARMLESS = {128, 130, 131, 139, 141, 145, 148, 162, 163, 164}
both_units = pytest.mark.parametrize("mode_offset", [0, 1])


def test_fake_streams_the_specifications_example():
    robot = Robot()
    robot.take([128, 148, 2, 29, 13])
    assert list(robot.tick()) == [19, 5, 29, 2, 25, 13, 0, 163]


def test_fake_drives_only_in_safe_mode_waits_for_data_and_never_times_out():
    robot = Robot()
    robot.take([131, 145, 0, 99, 0, 99, 128, 145, 0, 99, 0, 99])
    assert (robot.mode, robot.asked_mps) == ("passive", (0, 0))
    robot.take([131, 145, 255, 56, 1])
    assert robot.asked_mps == (0, 0)
    robot.take([244])
    for _ in range(1000):
        robot.tick()
    assert robot.asked_mps == (0.5, -0.2)
    assert robot.wheels_mps == pytest.approx((0.5, -0.2), abs=0.015)


@pytest.mark.parametrize("command", [Command(0.5, -0.2), Command(5.0, -2.0)])
def test_speeds_are_the_specifications_bytes_right_wheel_first(command):
    assert list(ready().dialect.bytes_to_send(command, 0.4)[:5]) == [145, 255, 56, 1, 244]


@pytest.mark.parametrize("bad", [math.nan, math.inf])
def test_speed_that_is_no_number_stops_the_wheels(bad):
    assert ready().run(0.1, AHEAD).run(0.03, Command(0.2, bad)).robot.asked_mps == (0, 0)


def test_commands_keep_to_the_robots_cycle_but_a_stop_goes_at_once():
    dialect = ready().dialect
    assert dialect.bytes_to_send(AHEAD, 0.4)
    assert not dialect.bytes_to_send(Command(0.1, 0.1), 0.401)
    assert dialect.bytes_to_send(REST, 0.402)[:5] == bytes([145, 0, 0, 0, 0])


def test_measured_wheel_radius_scales_speed_and_travel():
    loop = Loopback(body=BODY.model_copy(update={"wheel_radius_m": 0.04})).run(0.3).run(1, AHEAD)
    assert loop.robot.asked_mps == (0.18, 0.18)
    assert loop.rolled_m[0] == pytest.approx(loop.robot.rolled_m[0] / 0.9, abs=1e-3)


def test_no_speed_becomes_a_harmful_opcode_whichever_byte_is_lost():
    for mmps in range(-500, 501):
        command = wire.drive(mmps, mmps)
        assert abs(struct.unpack_from(">h", command, 1)[0] - mmps) <= 5
        for at in range(5):
            robot = Robot()
            robot.take(bytes([128, 131]) + command[:at] + command[at + 1 :] + wire.drive(10, 20))
            assert (robot.mode, robot.asked_mps) == ("safe", (0.01, 0.02))
            assert robot.obeyed <= HARMLESS


@both_units
@settings(max_examples=60)
@given(st.sets(st.integers(60, 100), max_size=6))
def test_handshake_recovers_from_lost_bytes(mode_offset, places):
    count = iter(range(10**6))
    loop = Loopback(Robot(mode_offset=mode_offset))
    loop.run(1.5, to_robot=lambda data: bytes(byte for byte in data if next(count) not in places))
    assert loop.run(0.03, AHEAD).robot.asked_mps == (0.2, 0.2)
    assert loop.robot.obeyed <= HARMLESS


STREAM = wire.stream(wire.DIRECT_ORDER)
CUT_SHORT = [wire.drive(300, -300), STREAM, bytes([140, 0, 16, *[64] * 32, 148, 58, 8])]


@pytest.mark.parametrize(
    "part", [whole[:n] for whole in CUT_SHORT for n in (0, 1, 2, 3, 4, 37)], ids=len
)
@pytest.mark.parametrize(
    ("words", "mode"),
    [
        (Create2.halt, "safe"),
        (Create2.final_request, "off"),
        (Create2(BODY).bytes_to_send(AHEAD, 0), "passive"),
    ],
    ids=["halt", "farewell", "first bytes"],
)
def test_robot_left_driving_in_the_middle_of_a_command_is_stopped(part, words, mode):
    robot = ready().run(0.1, AHEAD).robot
    robot.take(part + words)
    assert (robot.asked_mps, robot.mode) == ((0, 0), mode)


@both_units
@pytest.mark.parametrize("late_ticks", [0, 3, 12])
@pytest.mark.parametrize("opcode", [131, 132])
def test_mode_is_learnt_despite_frames_from_before_the_handshake(mode_offset, late_ticks, opcode):
    robot = ready(mode_offset=mode_offset).run(0.1, AHEAD).robot
    robot.take([opcode])
    delayed = [robot.tick() for _ in range(late_ticks)]

    def late(data):
        delayed.append(data)
        return delayed.pop(0)

    loop = Loopback(robot).run(2.5, to_host=late)
    assert (robot.mode, loop.dialect.problem) == ("safe", "")
    robot.take([128])
    assert "left Safe" in loop.run(0.3, AHEAD, to_host=late).dialect.problem


@both_units
@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("cliffs", (False, False, False, True), "cliff: lift it"),
        ("wheel_drop", True, "dropped: set it"),
        ("charger", True, "charger: unplug"),
        ("charge_mah", 100, "flat: charge"),
        ("voltage_mv", 11_500, "flat: charge"),
    ],
)
def test_safe_mode_returns_only_with_the_cause_gone_and_rest_asked(mode_offset, name, value, words):
    loop = ready(mode_offset=mode_offset).run(0.2, AHEAD)
    robot, before = loop.robot, getattr(loop.robot, name)
    setattr(robot, name, value)
    loop.run(0.03, AHEAD)
    robot.obeyed.clear()
    assert (words in loop.dialect.problem, robot.asked_mps) == (True, (0, 0))
    loop.run(2)
    setattr(robot, name, before)
    loop.run(2, AHEAD)
    assert (words in loop.dialect.problem, robot.mode) == (True, "passive")
    assert 131 not in robot.obeyed
    loop.run(0.2).run(0.03, AHEAD)
    assert (loop.dialect.problem, robot.asked_mps) == ("", (0.2, 0.2))


def test_brief_wheel_drop_is_a_problem_for_a_second():
    loop = ready()
    loop.robot.wheel_drop = True
    loop.run(TICK_S).robot.wheel_drop = False
    assert "dropped" in loop.run(0.9).dialect.problem
    assert loop.run(0.2).dialect.problem == ""


def test_robot_may_back_straight_away_from_a_cliff():
    loop = ready()
    loop.robot.cliffs = (True,) * 4
    assert loop.run(0.3, Command(-0.1, -0.1)).dialect.problem == ""


def test_flat_battery_that_recovers_at_rest_is_still_flat():
    loop = ready()
    loop.robot.voltage_mv = 11_900
    loop.run(0.1).robot.voltage_mv = 12_600
    assert "flat" in loop.run(3).dialect.problem


@both_units
@pytest.mark.parametrize("opcode", [7, 132, 133, 135, 143, 173])
def test_stray_opcode_is_a_problem_and_ends_in_safe_mode_at_rest(mode_offset, opcode):
    loop = ready(mode_offset=mode_offset).run(2, AHEAD)
    loop.robot.take([opcode])
    assert loop.run(0.6, AHEAD).dialect.problem
    assert loop.run(0.1).robot.asked_mps == (0, 0)
    loop.robot.asleep = False
    loop.run(3)
    assert (loop.robot.mode, loop.dialect.problem) == ("safe", "")
    assert loop.rolled_m == pytest.approx(loop.robot.rolled_m, abs=0.25)


def test_robot_that_is_unresponsive_for_two_seconds_and_prints_text_is_reached():
    loop = Loopback(Robot(deaf_s=2)).run(1.9, to_host=lambda data: data + BANNER + CHARGING)
    assert not loop.reports
    assert loop.run(1).dialect.problem == ""


def test_sleeping_robot_is_named_and_reached_once_woken():
    loop = Loopback()
    loop.robot.asleep = True
    assert "CLEAN button" in loop.run(3).dialect.problem
    loop.robot.asleep = False
    assert loop.run(1).dialect.problem == ""


def test_charging_robot_is_left_to_charge():
    loop = Loopback()
    loop.robot.charger = True
    assert "charger" in loop.run(3).dialect.problem
    assert 131 not in loop.robot.obeyed


def test_backlog_heard_before_the_first_write_does_not_put_off_the_halt():
    robot = ready().run(0.1, AHEAD).robot
    loop = Loopback(robot)
    loop.parse(b"".join(robot.tick() for _ in range(10)))
    assert loop.dialect.bytes_to_send(REST, 0.0).startswith(Create2.halt)


def test_flat_battery_heard_in_a_backlog_still_lets_the_robot_sleep():
    loop = ready()
    loop.robot.charge_mah = 0
    loop.parse(b"".join(loop.robot.tick() for _ in range(3)))
    assert loop.run(1).robot.mode == "passive"
