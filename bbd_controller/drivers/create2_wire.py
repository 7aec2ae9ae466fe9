"""Encodes and decodes iRobot's Create 2 Open Interface (specification of 10 August 2016).

Commands have no framing or checksum, and the robot waits indefinitely for a missing data byte. Zero
is not an opcode, so trailing zeros complete a truncated command and are otherwise ignored.
"""

import re
import struct
from typing import NamedTuple

PERIOD_S = 0.015
TOP_MMPS = 500
START, SAFE, STOP = bytes([128]), bytes([131]), bytes([173])
# Left and right counts, bumps and cliffs, battery, chargers, mode. Group 1 replaces packet 7,
# which would reset a robot that missed the opcode. The counts come first, so that a byte lost in
# them shifts the ids that follow.
DIRECT_ORDER = bytes([43, 44, 1, 3, 34, 35])
RELAYED_ORDERS = bytes([43, 44, 1, 3, 35, 34]), bytes([43, 44, 3, 1, 35, 34])  # See RelayMonitor.
FLUSH = bytes(60)  # Completes the longest command, a request for all 58 packets.

_PACKET_SIZES = {43: 2, 44: 2, 1: 10, 3: 10, 34: 1, 35: 1}
_FRAME_SIZE = 35
_BODIES = (
    b"".join(rb"\x%02x.{%d}" % (packet, _PACKET_SIZES[packet]) for packet in order)
    for order in (DIRECT_ORDER, *RELAYED_ORDERS)
)
_FRAME = re.compile(rb"\x13\x20(?:%b)." % b"|".join(_BODIES), re.DOTALL)
_FIELDS = struct.Struct(">H H Bx4?4x xHhxHH B B")  # The packets' data, in DIRECT_ORDER.

# If a drive command loses its opcode, the low bytes of its speeds are read as opcodes: reset, Full,
# clean, dock and so on. These few are harmless: Safe, lights, a song, and two withdrawn outputs.
_HARMLESS = {130, 131, 139, 141, 147, 151, 159, 160, 161, 162, 163, 164}
_RISKY = {7, *range(128, 174)} - _HARMLESS
_NUDGES_MMPS = sorted(range(-5, 6), key=abs)  # The robot's own steps are 28.5 mm/s.


def stream(order: bytes) -> bytes:
    return bytes([148, len(order), *order, 0])


def drive(left_mmps: int, right_mmps: int) -> bytes:
    return struct.pack(">Bhh4x", 145, _harmless(right_mmps), _harmless(left_mmps))


def _harmless(mmps: int) -> int:
    return next(mmps + nudge for nudge in _NUDGES_MMPS if (mmps + nudge) % 256 not in _RISKY)


class Frame(NamedTuple):
    periods: int  # Since the previous frame, estimated from the number of bytes between them.
    counts: tuple[int, int]  # Left and right, modulo 65536.
    bumpers: tuple[bool, bool]
    wheel_dropped: bool
    cliffs: tuple[bool, ...]
    voltage_mv: int
    current_ma: int
    charge_mah: int
    capacity_mah: int
    on_charger: bool
    mode: int
    order: bytes  # The ids of its packets.


class Frames:
    """Extracts sensor frames from a byte stream that may hold text and corrupt frames."""

    def __init__(self) -> None:
        self._bytes = b""
        self._skipped = 0

    def take(self, data: bytes) -> list[Frame]:
        data, frames, used, start = self._bytes + data, [], 0, 0
        while match := _FRAME.search(data, start):
            if sum(match[0]) % 256:
                start = match.start() + 1
                continue
            lost = round((self._skipped + match.start() - used) / _FRAME_SIZE)
            frames.append(_decode(match[0], 1 + lost))
            used = start = match.end()
            self._skipped = 0
        kept = max(used, len(data) - _FRAME_SIZE + 1)
        self._skipped += kept - used
        self._bytes = data[kept:]
        return frames


def _decode(frame: bytes, periods: int) -> Frame:
    packets, rest = {}, frame[2:-1]
    while rest:
        end = 1 + _PACKET_SIZES[rest[0]]
        packets[rest[0]], rest = rest[1:end], rest[end:]
    data = b"".join(packets[packet] for packet in DIRECT_ORDER)
    left, right, bumps, *cliffs, mv, ma, charge, capacity, chargers, mode = _FIELDS.unpack(data)
    return Frame(
        periods=periods,
        counts=(left, right),
        bumpers=(bool(bumps & 2), bool(bumps & 1)),
        wheel_dropped=bool(bumps & 12),
        cliffs=tuple(cliffs),
        voltage_mv=mv,
        current_ma=ma,
        charge_mah=charge,
        capacity_mah=capacity,
        on_charger=bool(chargers & 3),
        mode=mode,
        order=bytes(packets),
    )
