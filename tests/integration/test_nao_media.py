"""The NAO's camera and microphones, and a robot that lacks them."""

import sys
import time

import numpy as np
import pytest

pytest.importorskip("qi", reason="qi has no wheel for this Python or CPU")

from bbd_controller.core import nao
from bbd_controller.core.signals import Mark
from bbd_controller.sim.fake_nao.sensors import BLUE_LOSS
from bbd_controller.sim.nao import SimulatedNao
from tests.support.nao import driven, fake_nao, until, walk
from tests.support.processes import Background, wait_until

pytestmark = pytest.mark.realtime


@pytest.fixture(scope="module")
def robot():
    with fake_nao() as served:
        yield served


def test_image_arrives_intact(robot):
    random = np.random.default_rng(0)
    x_m = robot.truth()["pose"][0]
    balls = [
        [x_m + 1 + depth, y / 2 - 0.25, 0.1, colour, 0.1 + z / 2]
        for depth, y, z, *colour in random.random((40, 6)).tolist()
    ]
    robot.show_balls(balls)
    with driven(robot.url) as harness:
        harness.driver.media.wants_images = True
        picture, truth = until(lambda: harness.heard["image"])[-1], robot.truth()
    expected = SimulatedNao(truth["pose"], truth["angles"]).see([Mark(*ball) for ball in balls])
    assert len(np.unique(expected)) > 200
    assert np.array_equal(picture, (expected - np.array([0, 0, BLUE_LOSS])).clip(0))
    assert robot.truth()["cameras"] == []


def test_sound_goes_on_when_our_time_of_day_is_stepped(robot, monkeypatch):
    true_s = time.time
    with driven(robot.url) as harness:
        harness.driver.media.wants_sound = True
        until(lambda: harness.heard["sound"])
        monkeypatch.setattr(time, "time", lambda: true_s() + 3600)
        harness.heard["sound"].clear()
        wait_until(lambda: len(harness.heard["sound"]) > 1, "sound came", timeout_s=4)


_CLIENT = """
import sys
import time
from tests.support.nao import DriverHarness, wait_until
harness = DriverHarness(sys.argv[1])
harness.driver.media.wants_images = harness.driver.media.wants_sound = True
wait_until(lambda: harness.heard["image"] and harness.heard["sound"], "it saw and heard", 20)
print("sees and hears", flush=True)
"""


def test_seven_kills_and_restarts_never_use_up_the_cameras_six_places(robot, request):
    for _ in range(7):
        command = sys.executable, "-c", _CLIENT, robot.url
        with Background(*command, cwd=request.config.rootpath) as client:
            client.wait_for("sees and hears")
            client.process.kill()
        assert len(robot.truth()["cameras"]) == len(robot.truth()["listeners"]) == 1


def test_fake_gives_a_name_six_places_and_a_driver_frees_them_without_their_list():
    with fake_nao(omitted=["ALVideoDevice.getSubscribers"]) as robot:
        video = robot.session.service("ALVideoDevice")
        handles = [video.subscribeCamera("bbd_camera", 0, 1, 11, 15) for _ in range(7)]
        assert list(map(bool, handles)) == [True] * 6 + [False]
        other = video.subscribeCamera("choregraphe", 0, 1, 11, 15)
        with driven(robot.url) as harness:
            harness.driver.media.wants_images = True
            until(lambda: harness.heard["image"])
        assert robot.truth()["cameras"] == [other]


def test_robot_without_any_optional_service_or_method_is_driven_and_what_it_lacks_is_reported():
    services = "ALAutonomousLife", "ALAudioDevice", "ALBattery", "ALSonar", "ALVideoDevice"
    methods = "setBreathEnabled", "setIdlePostureEnabled", "moveInit", "getRobotVelocity"
    omitted = [*services, *(f"ALMotion.{name}" for name in methods), "ALRobotPosture.stopMove"]
    with fake_nao(omitted=omitted) as robot, driven(robot.url) as harness:
        media = harness.driver.media
        media.wants_images = media.wants_sound = True
        walk(robot, harness)
        assert (harness.state.problem, harness.state.obstacle) == ("", "")
        assert "ALVideoDevice" in media.problem
        assert "ALAudioDevice" in media.problem
        assert harness.heard["angles"][-1].keys() == nao.JOINTS.keys()
