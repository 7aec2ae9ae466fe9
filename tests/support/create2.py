"""A Create 2 as iRobot's Open Interface specification has it. It shares no code with the driver.

Where the specification is silent: a byte that is no opcode is skipped, a speed is clipped and then
rounded to the nearest step, leaving Safe or Full stops the wheels, and the wheels lag by 50 ms.
"""

import math
import os
import threading
import time
import tty
from contextlib import suppress
from pathlib import Path

from tests.support.create2_relay import Nano

OFF, PASSIVE, SAFE, FULL = "off", "passive", "safe", "full"
TICK_S, LAG_S, TRACK_M, RADIUS_M, STEP_MPS = 0.015, 0.05, 0.235, 0.17, 0.0285
MOST_LAG_S = 0.08  # Making up for more at once would time the relay out.
COUNT_M = math.pi * 0.072 / 508.8
BANNER = b"bl-start\r\nRoomba by iRobot!\r\nr3_robot/tags/release-3.3.0\r\n"
CHARGING = b"bat:   min 0  sec 11  mV 16699  mA 566  tenths-deg-C 213  mAH 2696  state 5\r\n"
DATA_BYTES = {
    **dict.fromkeys([7, 128, 130, 131, 132, 133, 134, 135, 136, 143, 173], 0),
    **dict.fromkeys([129, 138, 141, 142, 148, 149, 150, 165], 1),
    **{140: 2, 162: 2, 139: 3, 144: 3, 168: 3, 137: 4, 145: 4, 146: 4, 163: 4, 164: 4, 167: 15},
}
WIDE = {19, 20, 22, 23, *range(25, 32), 33, *range(39, 45), *range(46, 52), *range(54, 58)}
GROUPS = {0: (7, 26), 1: (7, 16), 2: (17, 20), 3: (21, 26), 4: (27, 34), 5: (35, 42), 6: (7, 42)}
GROUPS |= {100: (7, 58), 101: (43, 58), 106: (46, 51), 107: (54, 58)}


class Robot:
    """The robot with no port and no clock: `take` gives it bytes, and `tick` is 15 ms."""

    def __init__(self, deaf_s=0.0, mode_offset=0):
        self.pose, self.wheels_mps, self.asked_mps = (0.0, 0.0, 0.0), (0.0, 0.0), (0.0, 0.0)
        self.mode, self.mode_offset, self.deaf_s, self.asleep = OFF, mode_offset, deaf_s, False
        self.bumpers, self.cliffs = (False, False), (False,) * 4  # From left to right.
        self.wheel_drop = self.charger = False
        self.voltage_mv, self.charge_mah, self.capacity_mah = 15_600, 2400, 2696
        self.counts, self.rolled_m = [0.0, 0.0], [0.0, 0.0]
        self.driven_until_s = 0.0  # By its own clock, `time_s`.
        self.obeyed = set()  # Every opcode that it has acted on.
        self._command, self._stream, self._streaming = [], [], False
        self._output, self._idle_s, self._ticks = b"", 0.0, 0

    @property
    def time_s(self):
        return self._ticks * TICK_S

    def press(self, left, right):
        self.bumpers = (left, right)

    def take(self, data):
        for byte in data:
            if self.asleep or self.deaf_s > 0 or not (self._command or byte in DATA_BYTES):
                continue
            if self.mode == OFF and byte not in (7, 128):
                continue
            self._command.append(byte)
            opcode, *given = self._command
            needed = DATA_BYTES[opcode]
            if len(given) >= needed and opcode in (140, 148, 149):
                needed += 2 * given[1] if opcode == 140 else given[0]
            if len(given) == needed:
                self._command = []
                self._on_command(opcode, bytes(given))

    def _on_command(self, opcode, data):
        self.obeyed.add(opcode)
        if opcode in (7, 173):
            self._enter(OFF)
            if opcode == 7:
                self.counts, self.deaf_s, self._output = [0.0, 0.0], 2.0, BANNER
        elif opcode in (130, 131, 132):
            self._enter(FULL if opcode == 132 else SAFE)
        elif opcode in (128, 133, 134, 135, 136, 143):
            self._enter(PASSIVE)
            self.asleep = opcode == 133
            if opcode > 133:  # It sets off by itself, to clean or to dock.
                self.asked_mps = (0.3, 0.3)
        elif opcode == 145 and self.mode in (SAFE, FULL):
            right, left = (int.from_bytes(data[i : i + 2], "big", signed=True) for i in (0, 2))
            self.asked_mps = tuple(max(-500, min(500, mmps)) / 1000 for mmps in (left, right))
        elif opcode in (142, 149):
            self._output += b"".join(self._packets(data[opcode == 149 :]))
        elif opcode == 148:
            self._stream, self._streaming = list(data[1:]), True
        elif opcode == 150:
            self._streaming = bool(data[0])

    def _enter(self, mode):
        if {mode, self.mode} - {SAFE, FULL}:
            self.asked_mps = (0.0, 0.0)
        self.mode, self._streaming = mode, self._streaming and mode != OFF

    def _packets(self, numbers):
        """Return the bytes of each sensor packet or group."""
        values = {
            7: self.bumpers[1] + 2 * self.bumpers[0] + 12 * self.wheel_drop,
            **dict(zip((9, 10, 11, 12), self.cliffs, strict=True)),
            **{22: self.voltage_mv, 23: 1200 if self.charger else -250, 24: 21, 29: 537},
            **{25: self.charge_mah, 26: self.capacity_mah, 34: self.charger},
            35: (OFF, PASSIVE, SAFE, FULL).index(self.mode) + self.mode_offset,
            **{43: math.floor(self.counts[0]), 44: math.floor(self.counts[1])},
        }

        def packet(number):
            if number in GROUPS:
                first, last = GROUPS[number]
                return b"".join(map(packet, range(first, last + 1)))
            size = 2 if number in WIDE else 1
            return (values.get(number, 0) % 256**size).to_bytes(size, "big")

        return list(map(packet, numbers))

    def tick(self):
        """Return what the robot sends in this cycle."""
        left, right = self.asked_mps
        ahead_mps, turn_radps = (left + right) / 2, (right - left) / TRACK_M
        risky = ahead_mps > 0 or abs(ahead_mps) < RADIUS_M * abs(turn_radps)
        if self.mode == SAFE and (self.wheel_drop or self.charger or (any(self.cliffs) and risky)):
            self._enter(PASSIVE)
        self._roll()
        if any(self.asked_mps):
            self.driven_until_s = self.time_s + TICK_S
        self.deaf_s, self._ticks = self.deaf_s - TICK_S, self._ticks + 1
        resting = self.mode in (OFF, PASSIVE) and not (self.charger or self.asleep)
        self._idle_s = self._idle_s + TICK_S if resting else 0.0
        if self.asleep or self._idle_s > 300:
            self.asleep = True
            self._enter(OFF)
        output, self._output = self._output, b""
        if self.charger and self.mode == OFF and self._ticks % 67 == 1:
            output += CHARGING
        if self._streaming and self._stream:
            packets = zip(self._stream, self._packets(self._stream), strict=True)
            body = b"".join(bytes([number]) + packet for number, packet in packets)
            frame = bytes([19, len(body) % 256]) + body
            output += (frame + bytes([-sum(frame) % 256]))[:172]
        return output

    def _roll(self):
        wheels = []
        for side, (mps, asked) in enumerate(zip(self.wheels_mps, self.asked_mps, strict=True)):
            aim = round(asked / STEP_MPS) * STEP_MPS
            mps = aim + (mps - aim) * math.exp(-TICK_S / LAG_S) if abs(mps - aim) > 1e-3 else aim
            wheels.append(mps)
            self.rolled_m[side] += mps * TICK_S
            # No quadrature: it counts the way it was asked to go, and up when asked to stand.
            self.counts[side] += (-1 if asked < 0 else 1) * abs(mps) * TICK_S / COUNT_M
        left, right = self.wheels_mps = tuple(wheels)
        x, y, heading = self.pose
        step, turn = (left + right) / 2 * TICK_S, (right - left) / TRACK_M * TICK_S
        way = heading + turn / 2
        self.pose = (x + step * math.cos(way), y + step * math.sin(way), heading + turn)


class Roomba(Robot):
    """The robot in real time, on a pty at `address`. `deaf_s` runs from the first byte sent.

    The compiled watchdog relay sits between the pty and the robot, and shares the robot's clock.
    """

    def __init__(self, folder, deaf_s=0.0, mode_offset=0, has_relay=True):
        super().__init__(mode_offset=mode_offset)
        self.relay = Nano() if has_relay else None
        self.hears = True  # Whether the wire from the host is intact.
        self.address = str(Path(folder) / "create2")
        self._first_deaf_s, self._ends, self._lock = deaf_s, (), threading.Lock()
        self.unplugged_s = math.nan
        self.garble = bytes  # Applied to the bytes that it sends.
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def __enter__(self):
        self.plug()
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._done.set()
        self._thread.join()
        self.unplug()

    def plug(self):
        with self._lock:
            if not self._ends:
                near, far = self._ends = os.openpty()  # Holding `far` lets hosts come and go.
                tty.setraw(far)
                os.set_blocking(near, False)
                os.symlink(os.ttyname(far), self.address)

    def hang(self):
        with self._lock:
            self.relay.hang()

    def unplug(self):
        with self._lock:
            self.unplugged_s = self.time_s
            if self._ends:
                os.unlink(self.address)
            for end in self._ends:
                os.close(end)
            self._ends = ()

    def _run(self):
        due_s = time.monotonic()
        while not self._done.wait(max(0.0, due_s - time.monotonic())):
            due_s = max(due_s + TICK_S, time.monotonic() - MOST_LAG_S)
            with self._lock:
                received = b""
                with suppress(BlockingIOError):
                    if self._ends and (data := os.read(self._ends[0], 4096)) and self.hears:
                        self.deaf_s, self._first_deaf_s = max(self.deaf_s, self._first_deaf_s), 0.0
                        received = data
                self.take(self.relay.tick(received) if self.relay else received)
                output = self.garble(self.tick())
                if self._ends and output:
                    with suppress(BlockingIOError):  # Nobody is reading.
                        os.write(self._ends[0], output)
