"""The camera driver and its node."""

import time
from itertools import pairwise

import cv2
import numpy as np
import pytest

from bbd_controller.core.equipment import Devices
from bbd_controller.core.errors import UserError
from bbd_controller.core.profile import load_profile
from bbd_controller.drivers.camera import Camera
from tests.support.helpers import write_video
from tests.support.processes import Background, wait_until


def number(picture):
    """Return which frame of `write_video` this is."""
    return round(picture[-1, -1, 1] / 4)


@pytest.mark.realtime
def test_video_plays_in_real_time_shrunk_with_no_image_twice_and_then_ends(tmp_path):
    write_video(tmp_path / "a b.avi", frames=30, fps=30, size=(640, 360))
    began_s, taken = time.monotonic(), []
    with Camera(Devices(camera="a b.avi")) as pictures:
        wait_until(lambda: taken.append(pictures.take()) or "ended" in pictures.problem, "its end")
        assert time.monotonic() - began_s > 0.95
        seen = [each[0] for each in (*taken, pictures.take()) if each]
        assert pictures.take() is None
    assert {picture.shape for picture in seen} == {(180, 320, 3)}
    assert all(number(a) < number(b) for a, b in pairwise(seen))
    assert number(seen[-1]) == 29


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("97", "there is no camera or video /dev/video97"),
        ("notes.mp4", "is not a video"),
        ("/dev/null", "is not a camera"),
    ],
)
def test_what_gives_no_image_is_named(tmp_path, source, message):
    (tmp_path / "notes.mp4").write_text("notes")
    with pytest.raises(UserError, match=message):
        Camera(Devices(camera=source))


@pytest.mark.realtime
def test_node_publishes_raw_and_compressed_images(tmp_path):
    pytest.importorskip("rclpy", reason="ROS 2 is not installed")
    from rclpy.qos import qos_profile_sensor_data as qos
    from sensor_msgs.msg import CompressedImage, Image

    from bbd_controller.ros.graph import onboard_graph
    from bbd_controller.ros.supervisor import node_command
    from tests.support.robot import spinning

    raw, compressed = [], []

    def listen(node):
        node.create_subscription(Image, "camera/image_raw", raw.append, qos)
        node.create_subscription(
            CompressedImage, "camera/image_raw/compressed", compressed.append, qos
        )

    write_video(tmp_path / "view.avi", frames=600, fps=10, size=(640, 480))
    graph = onboard_graph("turtlebot3", load_profile("turtlebot3", ["devices.camera=view.avi"]))
    with spinning(listen), Background(*node_command(graph, "camera"), cwd="/"):
        wait_until(lambda: len(raw) > 5 and len(compressed) > 5, "pictures came")
    image = raw[-1]
    assert (image.encoding, image.width, image.height, image.step) == ("rgb8", 320, 240, 960)
    decoded = cv2.imdecode(np.frombuffer(compressed[-1].data, np.uint8), cv2.IMREAD_COLOR)
    for picture in (np.reshape(image.data, (240, 320, 3))[..., ::-1], decoded):
        assert picture[5, 5] == pytest.approx([0, 0, 255], abs=10)
