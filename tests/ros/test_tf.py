"""A lidar's mount from tf, with real tf2_msgs: a sourced ROS's, or scripts/build_tf2_msgs.sh's."""

import json
import sys
import time
from importlib.util import find_spec
from pathlib import Path

import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from bbd_controller.core.files import share_dir
from tests.support.constant_brain import CONSTANT_BRAIN
from tests.support.processes import BBD, Background, bbd
from tests.support.robot import Robot, spinning
from tests.support.robot_run import LENIENT

BUILT = Path(sys.prefix, "tf2_msgs/lib")
pytestmark = [
    pytest.mark.skipif(not (find_spec("tf2_msgs") or BUILT.exists()), reason="needs tf2_msgs"),
    pytest.mark.realtime,
]

# As static_transform_publisher: each argument is a topic, a parent, a child and a yaw.
_PUBLISHERS = """
import sys
from bbd_controller.core.signals import Mount
from bbd_controller.ros import messages, topics
from tests.support.robot import spinning

def publish(node):
    for topic, parent, child, yaw_rad in map(str.split, sys.argv[1:]):
        publisher = node.create_publisher(messages.TRANSFORMS, topic, topics.LATCHED)
        mount = Mount(parent, child, (0, 0, 0.1), float(yaw_rad))
        publisher.publish(messages.transforms([mount], 0))

with spinning(publish, "frames"):
    print("published", flush=True)
    input()
"""


@pytest.fixture(autouse=True)
def _with_tf2_msgs(prepend_search_paths):
    if not find_spec("tf2_msgs"):
        (packages,) = BUILT.glob("python*/site-packages")
        prepend_search_paths(PYTHONPATH=packages, LD_LIBRARY_PATH=BUILT)


def test_mount_comes_from_the_robots_own_tf_and_never_from_another_robots():
    frames = "/a/tf_static base_link tower 1.5708", "/a/tf_static tower laser 1.5708"
    frames += ("/tf_static base_link laser 0",)
    on_robot = "--robot", "diff_drive", *LENIENT, "--namespace"
    with (
        Background(sys.executable, "-c", _PUBLISHERS, *frames, cwd=share_dir()) as publishers,
        spinning(Robot, namespace="a") as robot,
        spinning(Robot, namespace="s"),  # Like "a", it is a letter of the frame "laser".
    ):
        publishers.wait_for("published")
        robot.ranges_m = [0.25 if abs(ray - 180) < 10 else 3.0 for ray in range(360)]
        command = (
            *BBD,
            "run",
            "phonotaxis",
            *CONSTANT_BRAIN,
            "--start",
            "--out",
            "run",
            *on_robot,
            "a",
        )
        with Background(*command) as run:
            run.wait_for("Travel is blocked ahead: an obstacle is 0.10 m from the body")
            time.sleep(3)  # Until the recorder has decided against the global tf_static.
            run.process.terminate()
            run.exit_status()
        assert {linear for _, linear, *_ in robot.commands} == {0}
        assert "the lidar's mount is unknown" in bbd("doctor", *on_robot, "s").stdout
        found = bbd("doctor", *on_robot, "a", "--set", "lidar.yaw_rad=0").stdout
        assert "mount is in doubt: /a/tf_static has the scan's frame laser" in found
    assert (
        json.loads(bbd("analyze", "run", "--json").stdout)["topics"]["/a/recorded/tf_static"] == 2
    )
