"""An rclpy base that treats commands as diff_drive_controller does, on a clock of its own."""

import time

from rosgraph_msgs.msg import Clock

from tests.support.robot import Robot, stamp

TIMEOUT_S = 0.5


class DiffDriveController(Robot):
    """Ignores a command whose stamp is old, and stops when its last one has become so.

    Its clock is nowhere near the wall's. With `step_s` it is a simulator: the clock moves in such
    steps, at `speed` times real time, and is published.
    """

    def __init__(self, node, step_s=None, speed=1.0, **options):
        self._simulated_s, self._step_s = (100.0 if step_s else None), step_s
        self._commanded_s = 0.0
        self.paused = False
        self.ignored = 0
        super().__init__(node, **{"lidar": False, **options})
        if step_s:
            self._clock = node.create_publisher(Clock, "/clock", 1)
            node.create_timer(step_s / speed, self._step)

    def now_s(self):
        return time.monotonic() if self._simulated_s is None else self._simulated_s

    def leap(self, by_s):
        self._simulated_s += by_s
        self._moved_s += by_s

    def _step(self):
        self._simulated_s += 0 if self.paused else self._step_s
        self._clock.publish(Clock(clock=stamp(self._simulated_s)))

    def _on_command(self, message):
        stamp_s = message.header.stamp.sec + message.header.stamp.nanosec / 1e9 or self.now_s()
        # The real one takes a stamp from the future, and then never times out: as bad as ignoring.
        if 0 <= self.now_s() + 1e-6 - stamp_s < TIMEOUT_S:
            self._commanded_s = stamp_s
            super()._on_command(message)
        else:
            self.ignored += 1

    def _move(self):
        super()._move()
        if any(self.twist) and self.now_s() - self._commanded_s > TIMEOUT_S:
            self.commands.append((time.monotonic(), 0.0, 0.0, 0.0))
