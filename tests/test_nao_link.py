"""A NAO that freezes, or whose link or driver dies, must not walk on."""

import os
import runpy
import shutil
import signal
import subprocess
import sys
import time
from contextlib import closing

import pytest

pytest.importorskip("qi", reason="qi has no wheel for this Python or CPU")

from bbd_controller.core.files import share_dir
from bbd_controller.core.profile import load_profile
from bbd_controller.drivers.bases import open_rescue
from bbd_controller.rehearsal.stand_in import WATCHDOG
from tests.rig.nao import AHEAD, driven, stand_in, until, walk
from tests.rig.processes import Background
from tests.rig.relay import Relay

SCRIPT = share_dir() / WATCHDOG


def test_stand_in_walks_on_when_a_plain_client_leaves_as_the_documented_robot_would():
    with stand_in() as robot:
        with closing(type(robot)(robot.url)) as client:
            motion = client.session.service("ALMotion")
            motion.wakeUp()
            client.session.service("ALRobotPosture").goToPosture("StandInit", 0.5)
            motion.move(0.05, 0.0, 0.0)
        time.sleep(2.5)
        assert robot.is_walking


def test_frozen_robot_is_noticed_within_a_second_and_gets_no_backlog():
    with stand_in() as robot, driven(robot.url, "limits.sensor_timeout_s=0.5") as bench:
        bench.angles = {"HeadYaw": 0.5}
        walk(robot, bench)
        robot.process.suspend()
        frozen_s = time.monotonic()
        assert "does not answer" in bench.wait_for_latch()
        assert time.monotonic() - frozen_s < 1
        time.sleep(1)
        thawed_s = time.monotonic()
        robot.process.resume()
        until(lambda: not robot.is_walking and not bench.state.problem)
        called = robot.called(thawed_s)
        assert called.count("ALMotion.setAngles") <= 1
        assert called.count("ALMotion.move") <= 1  # The watchdog may have been about to give it.
        walk(robot, bench)


def test_dead_link_ends_the_walk_and_what_was_held_up_does_not_restart_it():
    with stand_in() as robot, closing(Relay(robot.url)) as relay, driven(relay.url) as bench:
        walk(robot, bench)
        relay.flowing.clear()
        until(lambda: not robot.is_walking)
        assert "does not answer" in bench.wait_for_latch()
        mended_s = time.monotonic()
        relay.flowing.set()
        until(lambda: not bench.state.problem)
        time.sleep(0.3)
        assert "ALMotion.move" not in robot.called(mended_s)


def test_closed_link_ends_the_walk_and_the_driver():
    with stand_in() as robot, closing(Relay(robot.url)) as relay, driven(relay.url) as bench:
        walk(robot, bench)
        relay.close()
        assert "has closed" in str(until(lambda: bench.crash))
        until(lambda: not robot.is_walking)


def test_walking_needs_the_watchdog_and_ends_if_it_is_killed_but_joints_do_not():
    with stand_in(has_watchdog=False) as robot, driven(robot.url) as bench:
        bench.angles = {"HeadYaw": 0.5}
        bench.arm()
        until(lambda: robot.truth()["angles"]["HeadYaw"] > 0.4)
        bench.twist = AHEAD
        assert "watchdog is not running" in bench.wait_for_latch()
        assert "ALMotion.move" not in robot.called()
        memory = robot.session.service("ALMemory")
        as_autoloaded = "--pip", "127.0.0.1", "--pport", robot.url.rpartition(":")[2]
        with Background(sys.executable, SCRIPT, *as_autoloaded) as watchdog:
            until(lambda: memory.getData("bbd/watchdog") > 50)
            walk(robot, bench)
            watchdog.process.send_signal(signal.SIGKILL)
            assert "watchdog is not running" in bench.wait_for_latch()
            until(lambda: not robot.is_walking)


def test_guard_halts_and_rests_a_robot_that_its_driver_woke_and_no_other():
    with (
        stand_in(has_watchdog=False) as robot,
        closing(Relay(robot.url)) as relay,
        closing(open_rescue(load_profile("nao", [f"base.address={relay.url}"]))) as rescue,
    ):
        motion = robot.session.service("ALMotion")
        motion.wakeUp()
        rescue.rest()
        assert robot.called() == ["ALMotion.wakeUp"]
        with driven(robot.url) as bench:
            bench.arm()
            motion.move(0.05, 0.0, 0.0)
            until(lambda: robot.is_walking)
            robot.process.suspend()
            rescue.halt()  # It must return though nothing answers.
            robot.process.resume()
            until(lambda: not robot.is_walking)
            assert robot.truth()["is_awake"]
            rescue.rest()
            assert not robot.truth()["is_awake"]
            assert "gone to rest" in bench.wait_for_latch()
        assert len(relay.logins) == 1  # It was connected before it was needed.


@pytest.mark.parametrize(
    "order", [[], None, "go", [39, 0.1, 0.0], [101, 0.1, 0.0], [99, float("nan"), 0.0], [99, 1]]
)
def test_watchdog_obeys_no_order_that_is_old_or_unsound(order):
    read_order = runpy.run_path(str(SCRIPT))["read_order"]
    assert read_order([40, 0.1, -0.2], 100) == (0.1, -0.2)
    assert read_order(order, 100) is None


_UNDER_2_7 = """
import sys
script, calls = {"__name__": "watchdog"}, []
execfile(sys.argv[1], script)
class Robot(dict):
    def insertData(self, key, value):
        self[key] = value
        if key == "bbd/watchdog" and value < 20:
            self["bbd/walk"] = [value, 0.05, 0.0]
    getData = dict.__getitem__
    def move(self, *speeds): calls.append(speeds)
    def stopMove(self, _async=False): calls.append("stop")
robot = Robot()
script["watch"](robot, robot, lambda: "stop" in calls)
assert set(calls[:-1]) == set([(0.05, 0.0, 0.0)]) and robot["bbd/watchdog"] > 60
"""


def test_watchdogs_loop_runs_under_python_2_7():
    """qi has no build for it, so this shows the language and not the calls."""
    python = os.environ.get("PYTHON2") or shutil.which("python2.7")
    if not python or subprocess.run([python, "-V"]).returncode:  # pyenv's may be a mere shim.
        pytest.skip("there is no python2.7 on the PATH, or in PYTHON2")
    subprocess.run([python, "-c", _UNDER_2_7, SCRIPT], check=True, timeout=30)
