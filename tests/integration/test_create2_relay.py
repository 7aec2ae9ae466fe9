"""The relay's compiled firmware between the driver's protocol and the robot, in simulated time."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bbd_controller.drivers import create2_wire as wire
from bbd_controller.drivers.create2 import Create2
from bbd_controller.drivers.create2_relay import TIMEOUT_S, frame
from bbd_controller.drivers.dialect import Command
from tests.support.create2 import DATA_BYTES, TICK_S, Robot
from tests.support.create2_loopback import AHEAD, Loopback
from tests.support.create2_relay import BYTES_PER_TICK, OLD_BOOTLOADER, SKETCH, Nano

DEADLINE_S = 0.3


def nothing(_):
    return b""


def driving(robot=None, **options):
    loop = Loopback(robot, relay=Nano(), **options).run(1).run(0.3, AHEAD)
    assert (loop.dialect.problem, loop.robot.asked_mps) == ("", (0.2, 0.2))
    return loop


def seconds_driven(loop, **faults):
    """For how long the wheels are still driven, while the host goes on asking for speed."""
    start_s = loop.robot.time_s
    loop.run(1, AHEAD, **faults)
    assert loop.robot.wheels_mps == (0, 0)
    return loop.robot.driven_until_s - start_s


@pytest.fixture(scope="module")
def nano():
    nano = Nano()
    for _ in range(40):
        nano.tick()
    return nano


@pytest.mark.parametrize("allow_no_timeout", [False, True])
@pytest.mark.parametrize("mode_offset", [0, 1])
def test_robot_is_driven_and_sensed_through_the_relay(mode_offset, allow_no_timeout):
    loop = driving(Robot(mode_offset=mode_offset), allow_no_timeout=allow_no_timeout)
    loop.robot.press(left=True, right=False)
    loop.reports, start_m = [], list(loop.robot.rolled_m)
    loop.run(3, Command(0.3, 0.1))
    assert (loop.dialect.problem, loop.dialect.is_receiving) == ("", True)
    rolled_m = [end - start for start, end in zip(start_m, loop.robot.rolled_m, strict=True)]
    assert loop.rolled_m == pytest.approx(rolled_m, abs=1e-3)
    assert len(loop.reports) == 200
    sensed = {(report.bumpers, report.battery) for report in loop.reports}
    assert sensed == {((True, False), (15.6, -0.25, 2.4, 2.696))}


@pytest.mark.parametrize(
    "line",
    [nothing, lambda _: bytes(BYTES_PER_TICK), lambda _: b"{" + b"0" * (BYTES_PER_TICK - 1)],
    ids=["idle", "held low", "endless frames"],
)
def test_pulled_cable_stops_the_wheels_in_time(line):
    assert (
        TIMEOUT_S - TICK_S < seconds_driven(driving(), to_host=nothing, to_robot=line) <= DEADLINE_S
    )


def test_noise_neither_counts_as_the_host_nor_reaches_the_robot():
    loop, noise = driving(), random.Random(0).randbytes
    loop.robot.obeyed.clear()
    assert seconds_driven(loop, to_robot=lambda _: noise(BYTES_PER_TICK)) <= DEADLINE_S
    assert loop.robot.obeyed == {128, 145}


def test_without_the_relay_a_pulled_cable_leaves_the_wheels_driven():
    loop = Loopback().run(1).run(0.3, AHEAD).run(2, AHEAD, to_host=nothing, to_robot=nothing)
    assert loop.robot.asked_mps == (0.2, 0.2)


@pytest.mark.parametrize("cut", [1, 2, 9, 23])
def test_frame_cut_short_is_not_forwarded(cut):
    loop = driving()
    assert loop.relay.tick(frame(wire.drive(-500, -500))[:cut]) == b""
    assert seconds_driven(loop, to_robot=nothing) <= DEADLINE_S


@pytest.mark.parametrize("part", [b"", wire.drive(300, 300)[:2], bytes([148, 58])], ids=len)
@pytest.mark.parametrize("mishap", [Nano.hang, Nano.reset])
def test_hung_or_reset_relay_stops_the_robot_even_in_the_middle_of_a_command(mishap, part):
    loop = driving()
    loop.robot.take(part)
    mishap(loop.relay)
    assert seconds_driven(loop) <= DEADLINE_S
    assert "relay" in loop.dialect.problem
    assert loop.run(1.5).run(0.1, AHEAD).robot.asked_mps == (0.2, 0.2)


def test_stop_is_repeated_in_case_the_robot_misses_it():
    loop = driving()
    loop.robot.deaf_s = TIMEOUT_S + TICK_S
    assert TIMEOUT_S + TICK_S < seconds_driven(loop, to_robot=nothing) <= DEADLINE_S


def test_commands_that_arrive_after_the_timeout_move_nothing():
    loop, backlog = driving(), []
    loop.run(0.4, AHEAD, to_host=nothing, to_robot=lambda data: backlog.append(data) or b"")
    stopped_s = loop.robot.driven_until_s
    loop.run(0.4, AHEAD, to_robot=lambda _: backlog.pop(0))
    assert loop.robot.driven_until_s == stopped_s


def test_gap_shorter_than_the_timeout_does_not_stop_the_robot():
    loop = driving().run(TIMEOUT_S - 2 * TICK_S, AHEAD, to_robot=nothing).run(0.5, AHEAD)
    assert (loop.dialect.problem, loop.robot.asked_mps) == ("", (0.2, 0.2))


@pytest.mark.parametrize(
    ("words", "mode"), [(Create2.halt, "passive"), (Create2.final_request, "off")]
)
def test_halt_and_final_request_pass_the_relay_and_only_the_final_request_disables_its_timeout(
    words, mode
):
    loop = driving()
    loop.robot.take(loop.relay.tick(frame(wire.drive(300, 300))[:7] + words))
    assert loop.robot.asked_mps == (0, 0)
    assert loop.run(1, to_robot=nothing).robot.mode == mode


@settings(max_examples=40, deadline=None)
@given(st.binary(min_size=1, max_size=16), st.binary(max_size=40), st.data())
def test_exactly_the_valid_frames_are_forwarded(nano, commands, noise, data):
    damaged = bytearray(frame(commands))
    damaged[data.draw(st.integers(0, len(damaged) - 1))] ^= data.draw(st.integers(1, 255))
    assert nano.tick(noise + damaged + frame(commands)) == commands


def test_frame_that_is_too_long_is_dropped(nano):
    assert nano.tick(frame(bytes(17)) + frame(b"ok")) == b"ok"


@given(st.binary(max_size=16))
def test_frame_holds_no_opcode_for_a_robot_without_a_relay(commands):
    assert not set(frame(commands)) & set(DATA_BYTES)


@pytest.mark.parametrize("had_relay", [False, True])
def test_robot_without_a_relay_is_refused_and_never_put_in_safe_mode(had_relay):
    robot = driving().robot if had_relay else Robot()  # It still streams as the relay asked.
    robot.obeyed.clear()
    loop = Loopback(robot, allow_no_timeout=False).run(0.9)
    assert loop.dialect.problem == loop.dialect.refusal
    assert "hardware/create2" in loop.dialect.refusal
    assert "base.allow_no_timeout" in loop.dialect.refusal
    loop.run(1, AHEAD)
    assert (robot.asked_mps, 131 in robot.obeyed) == ((0, 0), False)
    assert not loop.dialect.is_receiving


def test_robot_that_streams_from_a_run_without_the_relay_is_never_refused():
    loop = Loopback(Loopback().run(1).robot, relay=Nano())
    assert not any(loop.run(TICK_S).dialect.refusal for _ in range(100))
    assert loop.dialect.problem == ""


@pytest.mark.parametrize("silent_s", [0, 1])
def test_relay_removed_in_mid_run_is_noticed_and_the_robot_is_stopped(silent_s):
    loop = driving()
    relay, loop.relay = loop.relay, None
    loop.run(silent_s, AHEAD, to_host=nothing, to_robot=nothing).run(1.5, AHEAD).run(2)
    assert "no watchdog relay" in loop.dialect.problem
    assert (loop.robot.mode, loop.robot.asked_mps) == ("passive", (0, 0))
    loop.relay = relay
    assert loop.run(2).dialect.problem == ""


def test_relay_that_loses_power_is_noticed_though_the_robot_goes_on_reporting():
    loop = driving()
    loop.relay.is_powered = False
    loop.run(0.55, AHEAD)
    for _ in range(200):
        assert "lift the robot" in loop.run(TICK_S).dialect.problem
        assert not loop.dialect.is_receiving
    loop.relay.is_powered = True
    loop.relay.reset()
    assert loop.run(2).dialect.problem == ""


def test_nano_whose_bootloader_fails_after_a_watchdog_reset_forwards_nothing():
    loop = Loopback(relay=Nano(OLD_BOOTLOADER)).run(3)
    assert loop.robot.obeyed == {128}  # From its one stop; Drive does nothing in Off mode.
    assert not loop.dialect.is_receiving


def test_both_ends_agree_on_what_the_simulation_cannot_show():
    assert f"BAUD = {Create2.baud};" in (SKETCH / "bbd_relay.ino").read_text()
