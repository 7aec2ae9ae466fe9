"""A NAO that freezes, or whose link or driver dies, must not walk on."""

import signal
import sys
import threading
import time
from contextlib import closing

import pytest

pytest.importorskip("qi", reason="qi has no wheel for this Python or CPU")

from bbd_controller.core.errors import Failure
from bbd_controller.core.files import share_dir
from bbd_controller.core.profile import load_profile
from bbd_controller.drivers.bases import open_emergency_stop
from bbd_controller.drivers.nao import memory_keys, safety_checks
from bbd_controller.sim.fake_nao.server import WATCHDOG
from tests.support.nao import AHEAD, driven, fake_nao, until, walk
from tests.support.processes import Background
from tests.support.tcp_proxy import TcpProxy

SCRIPT = share_dir() / WATCHDOG
pytestmark = pytest.mark.realtime


def test_fake_walks_on_when_a_plain_client_leaves_as_the_documented_robot_would():
    with fake_nao() as robot:
        with closing(type(robot)(robot.url)) as client:
            motion = client.session.service("ALMotion")
            motion.wakeUp()
            client.session.service("ALRobotPosture").goToPosture("StandInit", 0.5)
            motion.move(0.05, 0.0, 0.0)
        time.sleep(2.5)
        assert robot.is_walking


def test_frozen_robot_is_noticed_within_a_second_and_gets_no_backlog():
    with fake_nao() as robot, driven(robot.url, "limits.sensor_timeout_s=0.5") as harness:
        harness.angles = {"HeadYaw": 0.5}
        walk(robot, harness)
        robot.process.suspend()
        frozen_s = time.monotonic()
        assert "does not answer" in harness.wait_for_latch()
        assert time.monotonic() - frozen_s < 1
        time.sleep(1)
        thawed_s = time.monotonic()
        robot.process.resume()
        until(lambda: not robot.is_walking and not harness.state.problem)
        called = robot.called(thawed_s)
        # The watchdog is frozen too, and may have been in the middle of a call.
        assert called.count("ALMotion.setAngles") + called.count("ALMotion.move") <= 1
        walk(robot, harness)


def test_dead_link_ends_the_walk_and_what_was_held_up_does_not_restart_it():
    with fake_nao() as robot, closing(TcpProxy(robot.url)) as proxy, driven(proxy.url) as harness:
        walk(robot, harness)
        assert harness.state.is_connected
        proxy.flowing.clear()
        until(lambda: not robot.is_walking)
        assert "does not answer" in harness.wait_for_latch()
        assert not harness.state.is_connected
        mended_s = time.monotonic()
        proxy.flowing.set()
        until(lambda: harness.state.is_connected and not harness.state.problem)
        time.sleep(0.3)
        assert "ALMotion.move" not in robot.called(mended_s)


def turn_head(robot, harness):
    since_s, harness.angles = time.monotonic(), {"HeadYaw": 0.5}
    harness.arm()
    until(lambda: "ALMotion.setAngles" in robot.called(since_s))


def test_joint_step_that_waits_in_the_network_is_not_taken_when_the_link_is_back():
    with fake_nao() as robot, closing(TcpProxy(robot.url)) as proxy, driven(proxy.url) as harness:
        for _ in range(3):
            turn_head(robot, harness)
            proxy.flowing.clear()
            assert "does not answer" in harness.wait_for_latch()
            mended_s = time.monotonic()
            proxy.flowing.set()
            until(lambda: not harness.state.problem)
            time.sleep(0.3)
            assert robot.called(mended_s) == []


def test_step_that_a_driver_had_decided_on_before_it_froze_is_not_taken(monkeypatch):
    frozen, thawed, clamped = threading.Event(), threading.Event(), safety_checks.clamped

    def freezing(asked, measured):
        if asked:
            frozen.set()
            thawed.wait(20)
        return clamped(asked, measured)

    with fake_nao() as robot, driven(robot.url) as harness:
        turn_head(robot, harness)
        monkeypatch.setattr(safety_checks, "clamped", freezing)
        until(frozen.is_set)
        harness.armed = False
        time.sleep(1)  # The driver's other threads read the watchdog's clock meanwhile.
        thawed_s = time.monotonic()
        thawed.set()
        time.sleep(0.3)
        assert robot.called(thawed_s) == []


def test_step_that_the_robot_refuses_to_its_watchdog_latches():
    with fake_nao(failing=["ALMotion.setAngles"]) as robot, driven(robot.url) as harness:
        harness.angles = {"HeadYaw": 0.5}
        harness.arm()
        assert "refused ALMotion.setAngles" in harness.wait_for_latch()


def test_driver_that_ends_with_the_link_stalled_says_that_the_robot_may_not_have_stopped():
    with fake_nao() as robot, closing(TcpProxy(robot.url)) as proxy, driven(proxy.url) as harness:
        harness.arm()
        proxy.flowing.clear()
        harness.wait_for_latch()
        with pytest.raises(Failure, match="has not confirmed"):
            harness.close()
        assert robot.truth()["is_awake"]


def test_closed_link_ends_the_walk_and_the_driver():
    with fake_nao() as robot, closing(TcpProxy(robot.url)) as proxy, driven(proxy.url) as harness:
        walk(robot, harness)
        proxy.close()
        assert "has closed" in str(until(lambda: harness.crash))
        until(lambda: not robot.is_walking)


def test_joints_work_without_the_watchdog_but_walking_needs_it_and_its_death_latches():
    with fake_nao(has_watchdog=False) as robot, driven(robot.url) as harness:
        harness.angles = {"HeadYaw": 0.5}
        harness.arm()
        until(lambda: robot.truth()["angles"]["HeadYaw"] > 0.4)
        harness.twist = AHEAD
        assert "watchdog is not running" in harness.wait_for_latch()
        assert "ALMotion.move" not in robot.called()
        memory = robot.session.service("ALMemory")
        as_autoloaded = "--pip", "127.0.0.1", "--pport", robot.url.rpartition(":")[2]
        with Background(sys.executable, SCRIPT, *as_autoloaded) as watchdog:
            until(lambda: memory.getData(memory_keys.WATCHDOG_STATUS)[0] > 50)
            walk(robot, harness)
            watchdog.process.send_signal(signal.SIGKILL)
            assert "watchdog is not running" in harness.wait_for_latch()
            until(lambda: not robot.is_walking)


def test_guard_halts_and_rests_a_robot_that_its_driver_woke_and_no_other():
    with (
        fake_nao(has_watchdog=False) as robot,
        closing(TcpProxy(robot.url)) as proxy,
        closing(open_emergency_stop(load_profile("nao", [f"base.address={proxy.url}"]))) as rescue,
    ):
        motion = robot.session.service("ALMotion")
        motion.wakeUp()
        rescue.rest()
        assert robot.called() == ["ALMotion.wakeUp"]
        with driven(robot.url) as harness:
            harness.arm()
            motion.move(0.05, 0.0, 0.0)
            until(lambda: robot.is_walking)
            robot.process.suspend()
            rescue.halt()  # It must return though nothing answers.
            robot.process.resume()
            until(lambda: not robot.is_walking)
            assert robot.truth()["is_awake"]
            rescue.rest()
            assert not robot.truth()["is_awake"]
            assert "gone to rest" in harness.wait_for_latch()
        assert len(proxy.logins) == 1  # It was connected before it was needed.
