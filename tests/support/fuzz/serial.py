"""What a serial base sends: valid frames of odd values, damaged frames and noise, in any pieces."""

import math
import struct
from random import Random

from bbd_controller.core.robot import BodySettings
from bbd_controller.drivers import arduino, create2, create2_wire
from bbd_controller.drivers.dialect import Command
from bbd_controller.drivers.wheel_odometry import Odometer
from tests.support.fuzz.mutations import mutate_bytes

BODY = BodySettings(radius_m=0.12, track_m=0.18, wheel_radius_m=0.045, top_speed_mps=0.3)


class _Serial:
    def make(self, random):
        frames = []
        for number in range(random.randrange(1, 40)):
            message, way = self.message(number), random.random()
            frame = self.framed(mutate_bytes(random, message) if way < 0.2 else message)
            frames.append(mutate_bytes(random, frame) if way > 0.9 else frame)
            frames.append(random.randbytes(random.choice((3, 600))) * (random.random() < 0.05))
        return b"".join(frames)

    def take(self, path):
        random, pieces = Random(rest := path.read_bytes()), []
        while rest:
            pieces.append(rest[: (size := random.choice((1, 2, 7, 35, 200, 1000)))])
            rest = rest[size:]
        at_once, by_piece = self.reader(), self.reader()
        found = [each for piece in pieces for each in by_piece(piece)]
        assert repr(found) == repr(at_once(b"".join(pieces))), "the pieces changed what was read"
        dialect, odometer, now_s = self.dialect(BODY), Odometer(BODY.track_m), 0.0
        for piece in pieces:
            now_s += random.choice((0.001, 0.015, 0.015, 0.015, 0.1, 1))
            dialect.bytes_to_send(random.choice((Command(), Command(0.2, -0.1))), now_s)
            for report in dialect.parse(piece, now_s):
                assert max(abs(report.left_m), abs(report.right_m)) < 1e4, report
                assert 0 <= report.elapsed_s < math.inf, report
                odometer.roll(*report[:3])
        return "frames read" if found else "no frame"


class Arduino(_Serial):
    dialect, framed = arduino.Arduino, staticmethod(arduino.frame)

    def message(self, number):
        counters = 20 * number, 0, 7 * number, -7 * number % 2**16
        return struct.pack("<BBIHHHfB6H", arduino.VERSION, 0, *counters, 1000, 0, *[500] * 6)

    def reader(self):
        dialect = self.dialect(BODY)
        return lambda data: dialect.parse(data, 0.0)


class Create2(_Serial):
    dialect = create2.Create2

    def message(self, number):
        counts = struct.pack(">BHBH", 43, 5 * number, 44, 5 * number)
        battery = struct.pack(">BBHhBHH", 3, 0, 15_600, -250, 20, 2400, 2696)
        return (
            b"\x13\x20"
            + counts
            + b"\x01"
            + bytes(10)
            + battery
            + bytes([34, 0, 35, 1 + number // 12])
        )

    def framed(self, message):
        return message + bytes([-sum(message) % 256])

    def reader(self):
        return create2_wire.Frames().take
