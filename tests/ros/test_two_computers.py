"""`bbd onboard` and `bbd run` in two networks, with clocks that disagree and a link to cut."""

import os
import shutil
import subprocess
from contextlib import ExitStack

import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from benchmarks.campaign.clock import FakedClock
from tests.support.create2 import Roomba
from tests.support.helpers import write_video
from tests.support.network import ROBOT, WORKSTATION, Computer, join
from tests.support.processes import BBD, bbd, wait_until
from tests.support.robot_run import LENIENT, NEVER_HALTS
from tests.support.serial_bases import stays_still, wait_to_move, wait_to_stop

OTHER_CLOCKS = "unshare", "--time", "--monotonic=86400", "--fork"


def can_make_computers():
    if not all(map(shutil.which, ("gcc", "ip", "tc", "unshare", "nsenter"))):
        return False
    return not subprocess.run(["unshare", "--net", "--time", "--fork", "true"]).returncode


@pytest.mark.realtime
@pytest.mark.skipif(not can_make_computers(), reason="needs root, iproute2 and gcc")
def test_cut_link_stops_the_robot_and_its_backlog_does_not_move_it(tmp_path):
    assert bbd("beacon", "beacon.wav", "--duration", 120).returncode == 0
    write_video(tmp_path / "view.avi", frames=1200, fps=10)
    (clock := FakedClock(tmp_path / "clock")).step(-3 * 3600)
    with ExitStack() as exits:
        base = exits.enter_context(Roomba(tmp_path))
        robot, workstation = Computer.new(exits, WORKSTATION), Computer.new(exits, ROBOT)
        join(robot, workstation)
        devices = "--address", base.address, "--microphone", "beacon.wav", "--camera", "view.avi"
        onboard = robot.start(*BBD, "onboard", "--robot", "create2", *devices, *LENIENT)
        exits.enter_context(onboard).wait_for("no brain has been heard")
        assert len(onboard.nodes()) == 5
        run = workstation.start(
            *OTHER_CLOCKS,
            *BBD,
            "run",
            "phonotaxis",
            "--robot",
            "create2",
            *NEVER_HALTS,
            env=os.environ | clock.environment,
        )
        exits.enter_context(run)
        wait_to_move(base)

        for computer in (workstation, robot):
            computer.set_rate("8bit")
        wait_to_stop(base)
        wait_until(lambda: workstation.backlog() > 20, "commands had queued up")
        for computer in (workstation, robot):
            computer.set_rate("1gbit")
        wait_until(lambda: workstation.backlog() == 0 or not stays_still(base, 0), "they arrived")
        run.wait_for("Stopped: the brain's commands are late or have stopped. Press Enter")
        assert stays_still(base, 1.5)
        assert base.asked_mps == (0, 0)
        run.press_enter()
        wait_to_move(base)
