"""`bbd doctor` passes no NAO on which a run would die or be blind."""

import math
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest

pytest.importorskip("qi", reason="qi has no wheel for this Python or CPU")

from bbd_controller.cli.camera_check import CameraCheck
from bbd_controller.cli.robot_checks import check_nao
from bbd_controller.core.errors import UserError
from bbd_controller.core.profile import load_profile
from bbd_controller.core.signals import IMAGE_TOPIC, JOINTS_TOPIC
from bbd_controller.drivers.nao import memory_keys
from bbd_controller.runtime.configure import configure
from bbd_controller.sim.fake_nao import sensors
from bbd_controller.sim.fake_nao.server import FakeNao

pytestmark = pytest.mark.realtime


def problems(robot, *topics):
    pictures = CameraCheck(configure("darwin8", robot="sim:nao"), True, False, 0)
    findings = check_nao(load_profile("nao", [f"base.address={robot.url}"]), topics, pictures)
    return "\n".join(text for is_well, text in findings if not is_well)


@pytest.mark.parametrize("name", ["ALMotion.wakeUp", "ALMotion.setAngles", "ALMotion.stopMove"])
def test_missing_method_that_only_a_run_would_call_is_named(name):
    with closing(FakeNao(omitted=[name])) as robot, pytest.raises(UserError, match=name):
        problems(robot)


@pytest.mark.parametrize(
    "name", ["ALMemory.insertData", "ALMemory.getListData", "ALMotion.robotIsWakeUp"]
)
def test_failing_call_is_named(name):
    with closing(FakeNao(failing=[name], has_watchdog=False)) as robot:
        assert f"refused {name}" in problems(robot)


def test_readings_that_arrive_but_are_unusable_are_named():
    with closing(FakeNao(omitted=["ALMemory.getTimestamp"])) as robot:
        robot.body.memory[memory_keys.TILTS[0]] = math.nan
        robot.body.nao.see = lambda *_: np.zeros((240, 320, 3), np.uint8)
        found = problems(robot, JOINTS_TOPIC, IMAGE_TOPIC)
    for words in (f"no reading for {memory_keys.TILTS[0]}", "brief touch", "is black"):
        assert words in found


def test_battery_that_gives_no_charge_is_named():
    with closing(FakeNao(failing=["ALBattery.getBatteryCharge"])) as robot:
        assert "does not give its charge" in problems(robot)


def test_camera_that_repeats_one_image_is_named(monkeypatch):
    monkeypatch.setattr(sensors, "time", SimpleNamespace(time=lambda: 1.0))
    with closing(FakeNao()) as robot:
        assert "no new images" in problems(robot, IMAGE_TOPIC)
