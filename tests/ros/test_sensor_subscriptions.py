"""A brain's subscriptions, against real publishers: shared joints, and a camera's two topics."""

import cv2
import numpy as np
import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from sensor_msgs.msg import CompressedImage, Image, JointState

from bbd_controller.core.signals import IMAGE_TOPIC, JOINTS_TOPIC
from bbd_controller.messages.sensors import keep_latest
from bbd_controller.ros import messages, topics
from bbd_controller.ros.executor import make_executor, spin_for
from bbd_controller.ros.sensor_subscriptions import CameraSubscription, decode_image, sensor_qos
from tests.ros.test_node_host import node  # noqa: F401
from tests.support.processes import wait_until

RED = np.full((8, 8, 3), [220, 20, 20], np.uint8)
COLOUR, GREY = (cv2.imencode(".jpg", each)[1].tobytes() for each in (RED, RED[..., 0]))


@pytest.mark.parametrize(
    ("data", "needs_colour", "has_raw", "taken"),
    [
        (COLOUR, True, True, CompressedImage),
        (GREY, False, True, CompressedImage),
        (GREY, True, True, Image),
        (b"", False, True, Image),
        (GREY, True, False, CompressedImage),
    ],
    ids=["colour", "grey will do", "colour is lost", "empty", "nothing else"],
)
def test_compressed_topic_is_taken_only_if_it_serves(node, data, needs_colour, has_raw, taken):  # noqa: F811
    sent = {"/cam/compressed": CompressedImage(format="jpeg", data=data)}
    sent |= {"/cam": messages.sensor(IMAGE_TOPIC, RED, 0)} if has_raw else {}
    out = [(node.create_publisher(type(m), t, topics.RELIABLE), m) for t, m in sent.items()]
    node.create_timer(0.01, lambda: [publisher.publish(message) for publisher, message in out])
    executor, heard = make_executor(node), []
    camera = CameraSubscription(node, "/cam", heard.append, needs_colour)
    wait_until(camera.try_subscribe, "the camera was found")
    wait_until(lambda: executor.spin_once(0.05) or len(heard) > 3, "pictures came")
    assert {type(message) for message in heard} == {taken}
    assert decode_image(heard[0]).shape[:2] == (8, 8)
    assert len(list(node.subscriptions)) == 1


def test_joints_of_publishers_that_send_at_the_same_moment_all_arrive(node):  # noqa: F811
    publishers = {name: node.create_publisher(JointState, JOINTS_TOPIC, 10) for name in "abc"}
    executor, readings = make_executor(node), {}

    def take(message):
        keep_latest(readings, JOINTS_TOPIC, dict(zip(message.name, message.position, strict=True)))

    node.create_subscription(JointState, JOINTS_TOPIC, take, sensor_qos(JOINTS_TOPIC))

    def exchange():
        for name, publisher in publishers.items():
            publisher.publish(JointState(name=[name], position=[1.0]))
        spin_for(executor, 0.02)
        return readings == {JOINTS_TOPIC: dict.fromkeys("abc", 1.0)}

    wait_until(exchange, "every joint came", 10)
