"""Parsing the Create 2's sensor stream, intact or damaged."""

import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bbd_controller.drivers import create2_wire as wire
from bbd_controller.drivers.dialect import Command
from tests.support.create2 import COUNT_M, TICK_S, Robot
from tests.support.create2_loopback import AHEAD, Loopback, ready


def lost(_):
    return b""


def with_checksum(frame):
    return bytes(frame[:-1]) + bytes([-sum(frame[:-1]) % 256])


def test_sensors_are_reported_from_left_to_right_in_si_units():
    loop = ready()
    loop.robot.press(left=True, right=False)
    loop.robot.cliffs = (False, True, False, False)
    report = loop.run(0.03).reports[-1]
    assert (report.bumpers, report.cliffs) == ((True, False), (False, True, False, False))
    assert report.battery == (15.6, -0.25, 2.4, 2.696)
    assert report.elapsed_s == 0.015
    assert loop.reports[0][:3] == (0, 0, 0)


@pytest.mark.parametrize("start", [0, 32768])
@pytest.mark.parametrize("way", [1, -1])
def test_travel_is_true_across_the_wrap_and_lost_frames(start, way):
    robot, command = Robot(), Command(0.5 * way, -0.5 * way)
    robot.counts = [start - 300 * way, start + 300 * way]
    loop = (
        Loopback(robot).run(0.3).run(0.15, command).run(0.3, command, to_host=lost).run(1, command)
    )
    assert loop.rolled_m == pytest.approx(robot.rolled_m, abs=COUNT_M)
    assert abs(robot.rolled_m[0]) > 0.6
    assert loop.fastest_mps < 0.55


def test_coasting_backwards_is_not_taken_for_going_forwards():
    loop = ready().run(1, Command(-0.4, 0.4)).run(0.5)
    assert loop.rolled_m == pytest.approx(loop.robot.rolled_m, abs=2 * COUNT_M)


def test_backlog_after_a_stall_keeps_the_robots_own_timing():
    loop = ready().run(0.3, AHEAD)
    loop.reports, loop.now_s = [], loop.now_s + 100 * TICK_S
    loop.parse(b"".join(loop.robot.tick() for _ in range(100)))
    assert [report.elapsed_s for report in loop.reports] == [0.015] * 100


damage = st.tuples(st.integers(0, 34), st.integers(0, 40), st.binary(max_size=4))


@given(st.lists(st.tuples(st.none() | damage, st.integers(0, 35)), max_size=25))
def test_dropped_inserted_changed_and_split_bytes_cost_no_travel(frames):
    loop = ready().run(0.1, Command(0.5, -0.3))
    for fault, split in frames:
        frame, loop.now_s = loop.robot.tick(), loop.now_s + TICK_S
        if fault:
            at, dropped, inserted = fault
            frame = frame[:at] + inserted + frame[at + dropped :]
        loop.parse(frame[:split])
        loop.parse(frame[split:])
    loop.run(0.09, Command(0.5, -0.3))
    assert loop.rolled_m == pytest.approx(loop.robot.rolled_m, abs=COUNT_M)
    assert loop.fastest_mps < 0.67


@given(st.lists(st.integers(0, 35 * 20), max_size=30), st.binary(max_size=60))
def test_every_whole_frame_is_found_however_it_is_split(cuts, noise):
    robot, frames = ready().run(0.1, AHEAD).robot, wire.Frames()
    sent = [robot.tick() for _ in range(20)]
    data, cuts = noise + sent[0][:20] + b"".join(sent), sorted(cuts)
    pieces = [data[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True)]
    found = [frame.counts for piece in pieces for frame in frames.take(piece)]
    assert found == [struct.unpack_from(">HxH", frame, 3) for frame in sent]


def test_frame_with_any_one_byte_changed_is_refused():
    frame = ready().robot.tick()
    for at in range(len(frame)):
        assert not wire.Frames().take(frame[:at] + bytes([frame[at] ^ 1]) + frame[at + 1 :])


@given(st.sampled_from([3, 6]), st.integers(-32768, 32767) | st.integers(-60, 60), st.booleans())
def test_false_counts_with_a_right_checksum_give_no_jump(at, error, first):
    forged = []

    def forge_one(frame):
        if forged or not frame:
            return frame
        forged.extend(frame)
        forged[at : at + 2] = divmod((frame[at] * 256 + frame[at + 1] + error) % 65536, 256)
        return with_checksum(forged)

    loop = Loopback().run(0.3, to_host=forge_one if first else bytes).run(0.2, AHEAD)
    loop.run(0.3, AHEAD, to_host=forge_one)
    assert loop.rolled_m == pytest.approx(loop.robot.rolled_m, abs=0.011 if first else COUNT_M)
    assert max(max(abs(r.left_m), abs(r.right_m)) for r in loop.reports) < 0.035
    assert loop.fastest_mps < 0.67


def test_counters_that_restart_give_no_jump():
    loop = ready().run(3, AHEAD)
    loop.robot.counts = [0.0, 0.0]
    loop.run(2, AHEAD)
    assert loop.rolled_m == pytest.approx(loop.robot.rolled_m, abs=0.01)
