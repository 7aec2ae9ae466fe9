"""Darwin VII as real processes: in simulation, and on bases with a camera of their own."""

import json
import re
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import pytest
import soundfile

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from array import array

from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CompressedImage, Image

from bbd_controller.analysis import load
from bbd_controller.core.signals import IMAGE_TOPIC
from bbd_controller.experiments.darwin7.task import Darwin7Task
from bbd_controller.runtime.configure import configure
from tests.support.avr import needs_simavr
from tests.support.own import invoke
from tests.support.processes import BBD, Background, bbd, wait_until
from tests.support.robot import Robot, spinning
from tests.support.robot_run import LENIENT
from tests.support.serial_bases import fake_base


def outcome(folder="run"):
    return json.loads(Path(folder, "outcome.json").read_text())


def met(count):
    log = Path("run/encounters.csv")
    wait_until(lambda: log.exists() and log.read_text().count("\n") > count, "a block was met")


def test_area_is_lesioned_in_mid_run_and_the_bag_has_it():
    command = *BBD, "run", "darwin7", "--speed", 20, "--out", "run"
    with spinning(lambda node: node) as node, Background(*command) as run:
        met(1)
        client = node.create_client(SetParameters, "/sim/brain/set_parameters")
        assert client.wait_for_service(30)
        for area, is_known in (("Nowhere", False), ("Value", True)):
            change = Parameter("tuning.lesion", value=area).to_parameter_msg()
            (result,) = client.call(SetParameters.Request(parameters=[change]), 30).results
            assert result.successful == is_known
        met(Path("run/encounters.csv").read_text().count("\n") + 2)
        run.process.terminate()
        run.exit_status()
    brain, (*_, before, last) = load("run")["brain"], outcome()["encounters"]
    during_last = slice(round(5 * before["time_s"]), round(5 * last["time_s"]))
    assert brain["Value_mean"].max() > 0.5
    assert brain["IT_mean"][during_last].max() > 0 == brain["Value_mean"][during_last].max()


class Camera:
    """Shows a block at the place of tasting, larger than the retina and with padded rows."""

    def __init__(self, node, robot, compressed=False):
        config = configure("darwin7", robot=f"sim:{robot}").config
        world = Darwin7Task(config, 0)
        world.put(0, complex(config.gripper.reach_m - 0.005), 0.0)
        square = cv2.resize(world.sense()[IMAGE_TOPIC], (120, 120))
        picture = np.pad(square, ((0, 0), (20, 20)))[..., None].repeat(3, axis=2)
        padded = np.pad(picture.reshape(120, -1), ((0, 0), (0, 32)), constant_values=255)
        self._message = Image(height=120, width=160, encoding="bgr8", step=512)
        self._message.data = array("B", padded.tobytes())
        if compressed:
            jpeg = array("B", cv2.imencode(".jpg", picture)[1].tobytes())
            self._message = CompressedImage(format="jpeg", data=jpeg)
        name = IMAGE_TOPIC + "/compressed" * compressed
        self._publisher = node.create_publisher(type(self._message), name, qos_profile_sensor_data)
        self.stalled = False
        node.create_timer(0.1, self._send)

    def _send(self):
        """When stalled, it sends its last picture again and again."""
        self._message.header.stamp.sec += not self.stalled
        self._publisher.publish(self._message)


@pytest.mark.realtime
def test_robot_without_a_gripper_waits_for_a_persons_taste_and_stops_with_its_camera():
    options = "--robot", "turtlebot4", "--start", "--out", "run", *LENIENT
    with (
        spinning(lambda node: (Robot(node), Camera(node, "turtlebot4"))) as (robot, camera),
        Background(*BBD, "run", "darwin7", *options) as run,
    ):
        run.wait_for("bbd taste good")
        assert robot.twist == (0, 0, 0)
        assert bbd("taste", "bad").returncode == 0
        met(1)
        robot.wait_to_move()
        camera.stalled = True
        robot.wait_for_reason("camera/image_raw has fallen silent")
        robot.wait_to_stop()
        refusal = bbd("taste", "good")
        assert (refusal.returncode, "the gate is not armed" in refusal.stderr) == (1, True)
        run.process.terminate()
        run.exit_status()
    first = outcome()["encounters"][0]
    assert (first["kind"], first["taste_response"]) == ("bad", "aversive")
    assert Path(outcome()["subject"]).exists()
    assert outcome()["ticks"] < 5 * outcome()["time_s"] + 2
    assert invoke("replay", "run")["identical"]
    again = invoke("replay", "run", "--experiment", "darwin7", "--set", "gripper.fitted=false")
    assert again["status"] == 0


@needs_simavr
@pytest.mark.realtime
def test_arduino_tastes_with_its_gripper_and_hears_through_the_microphone(tmp_path):
    soundfile.write(
        "beep.wav", 0.25 * np.sin(np.arange(44_100 * 120) * 2 * np.pi * 3900 / 44_100), 44_100
    )
    options = "--robot", "arduino", "--microphone", "beep.wav", "--start", "--out", "run", *LENIENT
    with (
        fake_base("arduino", tmp_path) as board,
        spinning(partial(Camera, robot="arduino", compressed=True)),
        Background(*BBD, "run", "darwin7", *options, "--address", board.address) as run,
    ):
        for count, conductivity in enumerate((0.0, 1.0, 0.5), 1):
            board.set_conductivity(conductivity)
            met(count)
        assert board.truth.servo_us > 0
        assert not re.search("bbd taste", run.output())
        run.process.terminate()
        run.exit_status()
    kinds = [each["kind"] for each in outcome()["encounters"][:3]]
    assert kinds == ["unknown", "good", "bad"]  # Empty jaws have no taste.
    assert load("run")["brain"]["sound"][-1].max() > 0.9
