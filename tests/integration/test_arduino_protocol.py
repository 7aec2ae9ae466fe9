"""Damaged bytes, wrapping counters and faults, for the dialect and the firmware's own parser."""

import ctypes
import math
import struct
from itertools import accumulate, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bbd_controller.drivers.arduino import VERSION, Arduino, frame
from bbd_controller.drivers.dialect import Command
from tests.support.arduino_host import AHEAD, BODY, REST
from tests.support.avr import built, needs_simavr

COUNT_M = math.tau * BODY.wheel_radius_m / 1000
RESET, LEFT_STALLED, BATTERY = 1, 4, 64
awkward = st.sampled_from([0xC0, 0xDB, 0xDC, 0xDD, 0]) | st.integers(0, 255)
damage = st.none() | st.tuples(
    st.sampled_from(["drop", "insert", "corrupt"]),
    st.integers(0, 99),
    st.lists(awkward, min_size=1, max_size=40).map(bytes),
)


def status(clock_ms, counts=0, faults=0, quiet_ms=0):
    counters = clock_ms % 2**32, quiet_ms, counts % 2**16, -counts % 2**16
    return frame(struct.pack("<BBIHHHfB6H", VERSION, faults, *counters, 1000, *[0] * 7))


def damaged(data, how):
    if how is None:
        return data
    kind, place, noise = how
    place %= len(data)
    rest = data[place + {"drop": len(noise), "insert": 0, "corrupt": 1}[kind] :]
    return data[:place] + {"drop": b"", "insert": noise, "corrupt": noise[:1]}[kind] + rest


def firmware_reads(data):
    library, reader = ctypes.CDLL(built() / "frames.so"), ctypes.create_string_buffer(64)
    library.frame_read.restype = ctypes.c_uint8
    messages = [reader.raw[:size] for byte in data if (size := library.frame_read(reader, byte))]
    assert not any(reader.raw[19:])  # It wrote nothing past its own end.
    return messages


def sent(dialect, command, now_s):
    """The wheels' speeds, the grip and the faults to clear."""
    (message,) = firmware_reads(dialect.bytes_to_send(command, now_s))
    return struct.unpack("<xhhBB", message)


@given(
    steps=st.lists(st.tuples(st.integers(-1000, 1000), damage), max_size=25),
    start=st.sampled_from([0, 2**15, 0xC0DB]),
    start_ms=st.sampled_from([0, 2**32 - 50]),
    cuts=st.lists(st.integers(0, 900)),
)
def test_damage_costs_only_its_own_reports_and_no_distance(steps, start, start_ms, cuts):
    steps = [(start, None), *steps, (0, None)]
    counts = list(accumulate(step for step, _ in steps))
    data = b"".join(
        damaged(status(start_ms + 20 * index, counts[index]), how)
        for index, (_, how) in enumerate(steps)
    )
    dialect, edges = Arduino(BODY), [0, *sorted(cuts), None]
    reports = [report for a, b in pairwise(edges) for report in dialect.parse(data[a:b], 0)]
    indices = [round(s / 0.02) for s in accumulate(report.elapsed_s for report in reports)]
    assert set(indices) >= {index for index, (_, how) in enumerate(steps) if how is None}
    expected_m = [(counts[index] - start) * COUNT_M for index in indices]
    assert list(accumulate(r.left_m for r in reports)) == pytest.approx(expected_m, abs=1e-9)
    assert list(accumulate(-r.right_m for r in reports)) == pytest.approx(expected_m, abs=1e-9)
    assert not dialect.problem


@needs_simavr
@given(st.lists(st.tuples(st.lists(awkward, min_size=6, max_size=6), damage), max_size=20))
def test_firmware_reads_every_valid_command_and_invents_none(commands):
    messages = [bytes([index, *rest]) for index, (rest, _) in enumerate(commands)]
    hows = [how for _, how in commands]
    data = b"".join(map(damaged, map(frame, messages), hows))
    read = [message for message in firmware_reads(data) if len(message) == 7]
    assert read == [message for message in messages if message in read]
    assert all(m in read for m, how in zip(messages, hows, strict=True) if how is None)


@needs_simavr
@given(st.lists(awkward, max_size=40).map(bytes))
def test_firmware_frames_as_the_host_does(message):
    out = ctypes.create_string_buffer(100)
    size = ctypes.CDLL(built() / "frames.so").frame_write(message, len(message), out) & 0xFF
    assert out.raw[:size] == frame(message)


def test_checksum_has_its_published_check_value():
    assert frame(b"123456789") == b"\xc0123456789\x29\xb1\xc0"


@needs_simavr
def test_speeds_past_the_wire_keep_their_ratio_and_nan_is_rest():
    dialect = Arduino(BODY)
    dialect.parse(status(0), 0)
    assert sent(dialect, Command(0.09, -0.045, 1), 0) == (2000, -1000, 250, 0)
    assert sent(dialect, Command(-70, 10), 0)[:2] == (-32767, 4681)
    assert sent(dialect, Command(0.1, math.nan), 0)[:2] == (0, 0)


@needs_simavr
def test_old_faults_are_cleared_before_the_first_report():
    dialect = Arduino(BODY)
    assert dialect.bytes_to_send(AHEAD, 0) == b""
    assert dialect.parse(status(20, 500, RESET | LEFT_STALLED, quiet_ms=9000), 2) == []
    assert sent(dialect, AHEAD, 2) == (0, 0, 255, RESET | LEFT_STALLED)
    assert [report[:3] for report in dialect.parse(status(40, 510), 2.02)] == [(0, 0, 0)]
    assert not dialect.problem


@pytest.mark.parametrize(("clock_ms", "faults"), [(20, RESET), (900, RESET), (20, 0)])
def test_reset_is_no_movement_and_stands_until_the_wheels_rest(clock_ms, faults):
    dialect = Arduino(BODY)
    dialect.parse(status(500, 3000), 0)
    assert dialect.parse(status(clock_ms, 0, faults), 1)[0][:3] == (0, 0, 0)
    dialect.bytes_to_send(AHEAD, 5)
    assert dialect.parse(status(5000, 7), 5)[0].left_m == pytest.approx(7 * COUNT_M)
    assert "has reset" in dialect.problem
    dialect.bytes_to_send(REST, 5)
    dialect.parse(status(5020), 5.02)
    assert not dialect.problem


def test_board_that_never_hears_is_never_taken_for_ready():
    dialect = Arduino(BODY)
    for tick in range(40):
        reports = dialect.parse(status(20 * tick, 0, RESET, 20 * tick), tick / 50)
        assert dialect.problem or not reports
        dialect.bytes_to_send(REST, tick / 50)
    assert "receives no commands" in dialect.problem


@pytest.mark.parametrize(
    ("data", "words"),
    [(frame(bytes([2, *range(70)])), "protocol 2, not 1"), (status(0, 0, BATTERY), "switched off")],
)
def test_another_version_or_no_battery_is_named_at_once(data, words):
    dialect = Arduino(BODY)
    assert dialect.parse(data, 0)  # The link shows a problem only while reports come.
    assert words in dialect.problem
