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
from tests.support.create2_bench import AHEAD, Bench
from tests.support.create2_relay import BYTES_PER_TICK, OLD_BOOTLOADER, SKETCH, Nano

DEADLINE_S = 0.3


def nothing(_):
    return b""


def driving(robot=None, **options):
    bench = Bench(robot, relay=Nano(), **options).run(1).run(0.3, AHEAD)
    assert (bench.dialect.problem, bench.robot.asked_mps) == ("", (0.2, 0.2))
    return bench


def seconds_driven(bench, **faults):
    """For how long the wheels are still driven, while the host goes on asking for speed."""
    start_s = bench.robot.time_s
    bench.run(1, AHEAD, **faults)
    assert bench.robot.wheels_mps == (0, 0)
    return bench.robot.driven_until_s - start_s


@pytest.fixture(scope="module")
def nano():
    nano = Nano()
    for _ in range(40):
        nano.tick()
    return nano


@pytest.mark.parametrize("allow_no_timeout", [False, True])
@pytest.mark.parametrize("mode_offset", [0, 1])
def test_robot_is_driven_and_sensed_through_the_relay(mode_offset, allow_no_timeout):
    bench = driving(Robot(mode_offset=mode_offset), allow_no_timeout=allow_no_timeout)
    bench.robot.press(left=True, right=False)
    bench.reports, start_m = [], list(bench.robot.rolled_m)
    bench.run(3, Command(0.3, 0.1))
    assert (bench.dialect.problem, bench.dialect.is_receiving) == ("", True)
    rolled_m = [end - start for start, end in zip(start_m, bench.robot.rolled_m, strict=True)]
    assert bench.rolled_m == pytest.approx(rolled_m, abs=1e-3)
    assert len(bench.reports) == 200
    sensed = {(report.bumpers, report.battery) for report in bench.reports}
    assert sensed == {((True, False), (15.6, -0.25, 2.4, 2.696))}


@pytest.mark.parametrize(
    "line",
    [nothing, lambda _: bytes(BYTES_PER_TICK), lambda _: b"{" + b"0" * (BYTES_PER_TICK - 1)],
    ids=["idle", "held low", "endless frames"],
)
def test_pulled_cable_stops_the_wheels_in_time(line):
    assert TIMEOUT_S - TICK_S < seconds_driven(driving(), heard=nothing, spoken=line) <= DEADLINE_S


def test_noise_neither_counts_as_the_host_nor_reaches_the_robot():
    bench, noise = driving(), random.Random(0).randbytes
    bench.robot.obeyed.clear()
    assert seconds_driven(bench, spoken=lambda _: noise(BYTES_PER_TICK)) <= DEADLINE_S
    assert bench.robot.obeyed == {128, 145}


def test_without_the_relay_a_pulled_cable_leaves_the_wheels_driven():
    bench = Bench().run(1).run(0.3, AHEAD).run(2, AHEAD, heard=nothing, spoken=nothing)
    assert bench.robot.asked_mps == (0.2, 0.2)


@pytest.mark.parametrize("cut", [1, 2, 9, 23])
def test_frame_cut_short_is_not_forwarded(cut):
    bench = driving()
    assert bench.relay.tick(frame(wire.drive(-500, -500))[:cut]) == b""
    assert seconds_driven(bench, spoken=nothing) <= DEADLINE_S


@pytest.mark.parametrize("part", [b"", wire.drive(300, 300)[:2], bytes([148, 58])], ids=len)
@pytest.mark.parametrize("mishap", [Nano.hang, Nano.reset])
def test_hung_or_reset_relay_stops_the_robot_even_in_the_middle_of_a_command(mishap, part):
    bench = driving()
    bench.robot.take(part)
    mishap(bench.relay)
    assert seconds_driven(bench) <= DEADLINE_S
    assert "relay" in bench.dialect.problem
    assert bench.run(1.5).run(0.1, AHEAD).robot.asked_mps == (0.2, 0.2)


def test_stop_is_repeated_in_case_the_robot_misses_it():
    bench = driving()
    bench.robot.deaf_s = TIMEOUT_S + TICK_S
    assert TIMEOUT_S + TICK_S < seconds_driven(bench, spoken=nothing) <= DEADLINE_S


def test_commands_that_arrive_after_the_time_out_move_nothing():
    bench, backlog = driving(), []
    bench.run(0.4, AHEAD, heard=nothing, spoken=lambda data: backlog.append(data) or b"")
    stopped_s = bench.robot.driven_until_s
    bench.run(0.4, AHEAD, spoken=lambda _: backlog.pop(0))
    assert bench.robot.driven_until_s == stopped_s


def test_gap_shorter_than_the_time_out_does_not_stop_the_robot():
    bench = driving().run(TIMEOUT_S - 2 * TICK_S, AHEAD, spoken=nothing).run(0.5, AHEAD)
    assert (bench.dialect.problem, bench.robot.asked_mps) == ("", (0.2, 0.2))


@pytest.mark.parametrize(
    ("words", "mode"), [(Create2.halt, "passive"), (Create2.final_request, "off")]
)
def test_last_words_pass_the_relay_and_only_the_farewell_ends_its_watch(words, mode):
    bench = driving()
    bench.robot.take(bench.relay.tick(frame(wire.drive(300, 300))[:7] + words))
    assert bench.robot.asked_mps == (0, 0)
    assert bench.run(1, spoken=nothing).robot.mode == mode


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
    bench = Bench(robot, allow_no_timeout=False).run(0.9)
    assert bench.dialect.problem == bench.dialect.refusal
    assert "hardware/create2" in bench.dialect.refusal
    assert "base.allow_no_timeout" in bench.dialect.refusal
    bench.run(1, AHEAD)
    assert (robot.asked_mps, 131 in robot.obeyed) == ((0, 0), False)
    assert not bench.dialect.is_receiving


def test_robot_that_streams_from_a_run_without_the_relay_is_never_refused():
    bench = Bench(Bench().run(1).robot, relay=Nano())
    assert not any(bench.run(TICK_S).dialect.refusal for _ in range(100))
    assert bench.dialect.problem == ""


@pytest.mark.parametrize("silent_s", [0, 1])
def test_relay_removed_in_mid_run_is_noticed_and_the_robot_is_stopped(silent_s):
    bench = driving()
    relay, bench.relay = bench.relay, None
    bench.run(silent_s, AHEAD, heard=nothing, spoken=nothing).run(1.5, AHEAD).run(2)
    assert "no watchdog relay" in bench.dialect.problem
    assert (bench.robot.mode, bench.robot.asked_mps) == ("passive", (0, 0))
    bench.relay = relay
    assert bench.run(2).dialect.problem == ""


def test_relay_that_loses_power_is_noticed_though_the_robot_goes_on_reporting():
    bench = driving()
    bench.relay.is_powered = False
    bench.run(0.55, AHEAD)
    for _ in range(200):
        assert "lift the robot" in bench.run(TICK_S).dialect.problem
        assert not bench.dialect.is_receiving
    bench.relay.is_powered = True
    bench.relay.reset()
    assert bench.run(2).dialect.problem == ""


def test_nano_whose_bootloader_fails_after_a_watchdog_reset_forwards_nothing():
    bench = Bench(relay=Nano(OLD_BOOTLOADER)).run(3)
    assert bench.robot.obeyed == {128}  # From its one stop; Drive does nothing in Off mode.
    assert not bench.dialect.is_receiving


def test_both_ends_agree_on_what_the_simulation_cannot_show():
    assert f"BAUD = {Create2.baud};" in (SKETCH / "bbd_relay.ino").read_text()
