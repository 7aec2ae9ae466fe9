"""Drives the simulated Arduino base through the real link until a condition holds."""

import time
from contextlib import contextmanager

from bbd_controller.core.robot import BodySettings
from bbd_controller.drivers.arduino import Arduino
from bbd_controller.drivers.dialect import Command
from bbd_controller.drivers.link import Link
from tests.support.avr import Board

BODY = BodySettings(radius_m=0.12, track_m=0.18, wheel_radius_m=0.045, top_speed_mps=0.3)
REST, AHEAD = Command(), Command(0.2, 0.2)


def wait(condition, each=lambda: None):
    deadline_s = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline_s, "it never happened"
        each()
        time.sleep(0.005)


class Host:
    def __init__(self, board, link):
        self.board, self.link, self.reports, self.problems = board, link, [], set()

    def exchange(self, command):
        self.reports += self.link.exchange(command, time.monotonic())
        self.problems |= {self.link.problem} - {""}

    def until(self, condition, command=REST):
        wait(condition, lambda: self.exchange(command))

    def hold(self, command, board_s):
        end_s = self.board.truth.time_s + board_s
        self.until(lambda: self.board.truth.time_s >= end_s, command)

    def until_ready(self):
        self.until(lambda: not self.link.problem)
        self.exchange(REST)
        self.problems.clear()

    def until_moving(self):
        self.until(lambda: min(self.board.wheels_mps) > 0.18, AHEAD)

    def until_still(self, command=REST):
        self.until(lambda: self.board.wheels_mps == (0, 0), command)

    def odometry_m(self):
        """Once the last movement has been reported."""
        self.until_still()
        self.until(lambda: {report[:2] for report in self.reports[-10:]} == {(0, 0)})
        return sum(r.left_m for r in self.reports), sum(r.right_m for r in self.reports)


@contextmanager
def connected(folder, deaf_s=0):
    with (
        Board(folder, BODY, deaf_s) as board,
        Link(board.address, Arduino, BODY, time.monotonic()) as link,
    ):
        yield Host(board, link)
