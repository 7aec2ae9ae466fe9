"""The Create 2 protocol connected to the fake robot or its relay, in simulated time."""

from bbd_controller.core.robot import BodySettings
from bbd_controller.drivers.create2 import Create2
from bbd_controller.drivers.dialect import Command
from tests.support.create2 import TICK_S, Robot

BODY = BodySettings(radius_m=0.17, track_m=0.235, wheel_radius_m=0.036, top_speed_mps=0.5)
REST, AHEAD = Command(), Command(0.2, 0.2)


class Loopback:
    def __init__(self, robot=None, body=BODY, relay=None, allow_no_timeout=None):
        """By default, a robot without a relay is allowed if it has none."""
        allowed = relay is None if allow_no_timeout is None else allow_no_timeout
        self.robot, self.relay, self.dialect = robot or Robot(), relay, Create2(body, allowed)
        self.now_s, self.reports = 0.0, []

    def run(self, seconds, command=REST, to_host=bytes, to_robot=bytes):
        for _ in range(round(seconds / TICK_S)):
            self.now_s += TICK_S + 1e-9
            self.parse(to_host(self.robot.tick()))
            data = to_robot(self.dialect.bytes_to_send(command, self.now_s))
            self.robot.take(self.relay.tick(data) if self.relay else data)
        return self

    def parse(self, data):
        self.reports += self.dialect.parse(data, self.now_s)

    @property
    def rolled_m(self):
        return [sum(r.left_m for r in self.reports), sum(r.right_m for r in self.reports)]

    @property
    def fastest_mps(self):
        return max(max(abs(r.left_m), abs(r.right_m)) / r.elapsed_s for r in self.reports[1:])


def ready(**robot):
    loop = Loopback(Robot(**robot)).run(0.3)
    assert (loop.robot.mode, loop.dialect.problem) == ("safe", "")
    return loop
