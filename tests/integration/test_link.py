"""The link and its ports, on real ptys."""

import fcntl
import itertools
import os
import subprocess
import sys
import termios
import time
from functools import partial

import pytest
import serial

from bbd_controller.core.errors import UserError
from bbd_controller.drivers.create2 import Create2
from bbd_controller.drivers.link import Link
from bbd_controller.drivers.ports import PortInUse, open_port
from tests.support.create2 import Roomba
from tests.support.create2_loopback import AHEAD, BODY, REST


@pytest.fixture(params=["relay", "no relay"])
def robot(tmp_path, request):
    with Roomba(tmp_path, has_relay=request.param == "relay") as robot:
        yield robot


@pytest.fixture
def unread_port():
    near, far = os.openpty()
    yield os.ttyname(far)
    os.close(near)
    os.close(far)


def connect(address):
    return Link(address, partial(Create2, allow_no_timeout=True), BODY, time.monotonic())


def wait(done, link=None, command=REST):
    deadline_s = time.monotonic() + 10
    while not done():
        assert time.monotonic() < deadline_s, link and link.problem
        if link:
            link.exchange(command, time.monotonic())
        time.sleep(0.01)


def set_off(link, robot):
    wait(lambda: not link.problem, link)
    wait(lambda: robot.wheels_mps[0] > 0.15, link, AHEAD)


@pytest.mark.realtime
def test_robot_unresponsive_for_two_seconds_drives_and_is_left_at_rest_and_able_to_sleep(tmp_path):
    with Roomba(tmp_path, deaf_s=2) as robot:
        started_s = time.monotonic()
        with connect(robot.address) as link:
            assert "waiting" in link.problem
            set_off(link, robot)
            assert time.monotonic() - started_s > 1.9
        wait(lambda: robot.mode == "off" and robot.wheels_mps == (0, 0))
        assert robot.pose[0] > 0


@pytest.mark.realtime
def test_pulled_cable_stops_only_a_robot_with_a_relay_and_both_rest_once_it_is_back(robot):
    with connect(robot.address) as link:
        set_off(link, robot)
        robot.unplug()
        pulled_s = time.monotonic()
        wait(lambda: "cable" in link.problem, link, AHEAD)
        assert not link.is_connected
        wait(lambda: robot.time_s > robot.unplugged_s + 0.5, link, AHEAD)
        assert (robot.driven_until_s - robot.unplugged_s <= 0.3) == bool(robot.relay)
        robot.plug()
        wait(lambda: robot.asked_mps == (0, 0), link, AHEAD)
        wait(lambda: not link.problem, link, AHEAD)
        cleared_s = time.monotonic()
        assert cleared_s - pulled_s >= 1
        assert link.is_connected
        wait(lambda: time.monotonic() > cleared_s + 0.2, link, AHEAD)
        assert (robot.mode, robot.asked_mps) == ("safe", (0, 0))
        link.exchange(REST, time.monotonic())
        set_off(link, robot)


@pytest.mark.realtime
def test_closing_stops_a_robot_whose_cable_has_just_come_back(robot):
    with connect(robot.address) as link:
        set_off(link, robot)
        robot.unplug()
        wait(lambda: not link.is_open, link, AHEAD)
        robot.plug()
    wait(lambda: (robot.mode, robot.asked_mps) == ("off", (0, 0)))
    link.exchange(AHEAD, time.monotonic() + 5)
    open_port(robot.address, 115200).close()  # A closed link has not taken the port again.


@pytest.mark.realtime
def test_second_opener_can_halt_the_robot_and_the_port_can_be_used_again(robot):
    for _ in range(2):
        with connect(robot.address) as link:
            set_off(link, robot)
            with open_port(robot.address, Create2.baud, exclusive=False) as guard:
                guard.write(Create2.halt)
            wait(lambda: robot.wheels_mps == (0, 0))


@pytest.mark.realtime
def test_base_that_falls_silent_is_stopped(robot):
    with connect(robot.address) as link:
        set_off(link, robot)
        robot.garble = lambda _: b""
        wait(lambda: "silent" in link.problem and robot.asked_mps == (0, 0), link, AHEAD)
        assert not link.is_connected


@pytest.mark.realtime
def test_base_that_reports_but_gets_no_commands_is_not_connected(tmp_path):
    with Roomba(tmp_path) as robot, connect(robot.address) as link:
        set_off(link, robot)
        robot.hears = False
        wait(lambda: "do not reach" in link.problem, link, AHEAD)
        assert (link.is_connected, robot.asked_mps) == (False, (0, 0))


def test_base_that_never_answers_keeps_its_remedy_visible(unread_port):
    with Link(unread_port, Create2, BODY, 0.0) as link:
        for tick in range(120):
            link.exchange(REST, tick / 10)
            assert ("does not answer: press" in link.problem) == (tick > 50)


def test_port_that_takes_no_bytes_is_lost_and_does_not_hang(unread_port):
    with Link(unread_port, Create2, BODY, 0.0) as link, open_port(unread_port, 9600, False) as port:
        termios.tcflow(port, termios.TCOOFF)
        link.exchange(REST, 0.0)
        assert "cable" in link.problem


def test_being_held_up_during_a_write_is_no_pulled_cable(unread_port, monkeypatch):
    clock = itertools.count(step=0.1)
    monkeypatch.setattr(serial.Timeout, "TIME", staticmethod(lambda: next(clock)))
    with Link(unread_port, Create2, BODY, 0.0) as link:
        link.exchange(REST, 0.0)
        assert "waiting" in link.problem


def test_missing_port_is_named(tmp_path):
    with pytest.raises(UserError, match=r"there is no port .*ttyUSB9: (plug|give)"):
        connect(str(tmp_path / "ttyUSB9"))


def test_file_or_folder_is_no_port_and_is_left_as_it_was(tmp_path):
    (tmp_path / "notes").write_text("mine")
    for path in (tmp_path / "notes", tmp_path):
        with pytest.raises(UserError, match="not a serial port"):
            connect(str(path))
    assert (tmp_path / "notes").read_text() == "mine"


def test_port_in_use_is_refused_until_it_is_free(unread_port):
    with connect(unread_port), pytest.raises(PortInUse, match="in use: end the other"):
        connect(unread_port)
    connect(unread_port).close()


@pytest.mark.parametrize(
    ("module", "call", "kind"), [(termios, "tcflush", termios.error), (fcntl, "ioctl", OSError)]
)
def test_cable_pulled_while_opening_is_a_user_error(unread_port, monkeypatch, module, call, kind):
    def fail(*_):
        raise kind(5, "Input/output error")

    monkeypatch.setattr(module, call, fail)
    with pytest.raises(UserError, match="not a serial port that works"):
        connect(unread_port)


def test_port_without_permission_names_the_group_to_join(unread_port):
    os.chmod(unread_port, 0)
    script = """
import os, sys
from bbd_controller.drivers.ports import UserError, open_port
if os.getuid() == 0:
    os.setuid(65534)
try:
    open_port(sys.argv[1], 115200)
except UserError as error:
    print(error)
"""
    said = subprocess.check_output([sys.executable, "-c", script, unread_port], text=True)
    assert f"no permission to open {unread_port}: run `sudo usermod -aG " in said
