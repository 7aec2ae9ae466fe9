"""Serial protocol of the Arduino base. The firmware's side is in hardware/arduino/bbd_base."""

import math
import struct
from binascii import crc_hqx
from typing import NamedTuple

from bbd_controller.core.robot import BodySettings
from bbd_controller.drivers.dialect import (
    Battery,
    Command,
    Report,
    integer_speeds,
    with_crc,
    wrapped,
)

VERSION = 1
TIMEOUT_S = 0.25  # The firmware stops the wheels when it has had no command for this long.

_COMMAND = struct.Struct("<BhhBB")
_STATUS = struct.Struct("<BBIHHHfB6H")
_END, _ESCAPE = b"\xc0", b"\xdb"
_LONGEST_FRAME = 512  # In any protocol version.
_GRIP_CLOSED, _GRIP_LIMP, _GRIP_KEEP = 250, 254, 255
_FULL_SCALE = 1023
_STEADY_S = 2 * TIMEOUT_S  # After sending for this long, the board must have received a command.
_HOLD_S = 1.0  # The board clears a fault quickly, so hold it until the gate has seen it.

_RESET, _BATTERY = 1, 64
_STALLED = "wheel does not turn: free it, or check its motor's and its encoder's wires"
_REVERSED = "wheel turns against its motor: swap its encoder's A and B, or its motor's wires"
_FAULTS = {  # In order of priority: a fault may cause those below it.
    _BATTERY: "the base's battery is flat or switched off: charge it, or switch it on",
    _RESET: "the Arduino has reset (watchdog or brown-out): check the battery and the wiring",
    4: f"the left {_STALLED}",
    8: f"the right {_STALLED}",
    16: f"the left {_REVERSED}",
    32: f"the right {_REVERSED}",
    2: f"the Arduino had no command for {TIMEOUT_S} s and stopped: check this computer's load",
}
_NOT_RECEIVING = (
    "the Arduino receives no commands: check the cable, and leave its pins 0 and 1 free"
)
_BAD_COUNTS = "the Arduino's counts for a turn of a wheel are under 1: correct them in its firmware"
_EMPTY_REPORT = Report(0.0, 0.0, 0.0, ())  # The board responds, but its status is unreadable.


class _Status(NamedTuple):
    version: int
    faults: int
    clock_ms: int
    quiet_ms: int
    left_counts: int
    right_counts: int
    counts_per_turn: float
    bumpers: int
    light_0: int
    light_1: int
    light_2: int
    light_3: int
    conductivity: int
    battery_mv: int


def frame(message: bytes) -> bytes:
    """Add the CRC, then escape and delimit as SLIP does (RFC 1055)."""
    escaped = with_crc(message).replace(_ESCAPE, b"\xdb\xdd").replace(_END, b"\xdb\xdc")
    return _END + escaped + _END


def _unframe(piece: bytes) -> bytes:
    """Return the message between two delimiters, or no bytes if it is corrupt."""
    checked = piece.replace(b"\xdb\xdc", _END).replace(b"\xdb\xdd", _ESCAPE)
    return checked[:-2] if len(piece) <= _LONGEST_FRAME and crc_hqx(checked, 0xFFFF) == 0 else b""


class Arduino:
    """The serial protocol of the Arduino base. Give the class to a `Link`."""

    baud = 115_200
    connect_timeout_s = 4.0  # Opening the port resets an Uno, and its bootloader takes up to 2 s.
    halt = frame(_COMMAND.pack(VERSION, 0, 0, _GRIP_KEEP, 0))
    final_request = frame(_COMMAND.pack(VERSION, 0, 0, _GRIP_LIMP, 0))  # A stalled servo overheats.
    refusal = ""  # The firmware has a command timeout, so it is always safe to drive.

    def __init__(self, body: BodySettings) -> None:
        self.problem, self.is_receiving = "", False
        self._wheel_radius_m = body.wheel_radius_m
        self._buffer = b""
        self._last: _Status | None = None
        self._handshake_done = False  # Faults before the handshake are from an earlier connection.
        self._reporting = False
        self._has_had_zero = True  # A zero command has been given since the last problem.
        self._problem_s = self._sent_s = self._steady_since_s = -math.inf

    def bytes_to_send(self, command: Command, now_s: float) -> bytes:
        moving = bool(command.left_mps or command.right_mps)
        self._has_had_zero = self._has_had_zero or not moving
        if self._last is None:
            return b""  # The bootloader would mistake a command for a firmware upload.
        if now_s - self._sent_s > TIMEOUT_S / 2:
            self._steady_since_s = now_s
        self._sent_s = now_s
        may_move = self._handshake_done and not self.problem
        wheels = self._wheels_mradps(command) if may_move else (0, 0)
        grip = _GRIP_KEEP
        if command.grip is not None and math.isfinite(command.grip):
            grip = round(min(max(command.grip, 0.0), 1.0) * _GRIP_CLOSED)
        return frame(_COMMAND.pack(VERSION, *wheels, grip, self._last.faults))

    def _wheels_mradps(self, command: Command) -> tuple[int, int]:
        left = 1000 * command.left_mps / self._wheel_radius_m
        right = 1000 * command.right_mps / self._wheel_radius_m
        return integer_speeds(left, right, 32767)

    def parse(self, data: bytes, now_s: float) -> list[Report]:
        *pieces, rest = (self._buffer + data).split(_END)
        self._buffer = rest[: _LONGEST_FRAME + 1]  # Enough to know that it is too long.
        reports = []
        for message in filter(None, map(_unframe, pieces)):
            if message[0] != VERSION:
                self._set_problem(
                    f"the Arduino's firmware speaks protocol {message[0]}, not {VERSION}: "
                    "flash hardware/arduino/bbd_base from this release",
                    now_s,
                )
                reports.append(_EMPTY_REPORT)
            elif len(message) == _STATUS.size:
                reports += self._to_reports(_Status._make(_STATUS.unpack(message)), now_s)
        return reports

    def _to_reports(self, status: _Status, now_s: float) -> list[Report]:
        if not 1 <= abs(status.counts_per_turn) < math.inf:
            self._set_problem(_BAD_COUNTS, now_s)
            return [_EMPTY_REPORT]
        last, self._last = self._last or status, status
        # The board keeps the flag set until it is cleared, so a lost frame cannot hide a reset.
        reset = bool(status.faults & ~last.faults & _RESET)
        reset = reset or wrapped(status.clock_ms - last.clock_ms, 32) < 0
        self._update_problem(status, _RESET if reset else 0, now_s)
        if not (self._handshake_done or self.problem):
            return []
        if reset or not self._reporting:
            last, self._reporting = status, True
        count_m = math.tau * self._wheel_radius_m / status.counts_per_turn
        lights = status.light_0, status.light_1, status.light_2, status.light_3
        report = Report(
            left_m=wrapped(status.left_counts - last.left_counts, 16) * count_m,
            right_m=wrapped(status.right_counts - last.right_counts, 16) * count_m,
            elapsed_s=wrapped(status.clock_ms - last.clock_ms, 32) / 1000,
            bumpers=(bool(status.bumpers & 1), bool(status.bumpers & 2)),
            battery=Battery(status.battery_mv / 1000, math.nan, math.nan, math.nan),
            lights=tuple(light / _FULL_SCALE for light in lights),
            conductivity=status.conductivity / _FULL_SCALE,
        )
        return [report]

    def _update_problem(self, status: _Status, reset: int, now_s: float) -> None:
        timed_out = status.quiet_ms >= 1000 * TIMEOUT_S
        self.is_receiving = not timed_out
        self._handshake_done = self._handshake_done or not (status.faults or timed_out)
        faults = status.faults | reset if self._handshake_done else status.faults & _BATTERY
        sending = now_s - self._sent_s <= TIMEOUT_S / 2
        if timed_out and sending and now_s - self._steady_since_s >= _STEADY_S:
            self._set_problem(_NOT_RECEIVING, now_s)
        elif faults:
            known = (problem for bit, problem in _FAULTS.items() if faults & bit)
            self._set_problem(next(known, f"the Arduino reports fault {faults}"), now_s)
        elif self._has_had_zero and now_s - self._problem_s >= _HOLD_S:
            self.problem = ""

    def _set_problem(self, problem: str, now_s: float) -> None:
        self.problem, self._problem_s, self._has_had_zero = problem, now_s, False
