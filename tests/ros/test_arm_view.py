"""What the view and RViz get of an arm on nodes, simulated and real."""

import re
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")
pytest.importorskip("viser", reason="the extra `view` is not installed")

from std_msgs.msg import String

from bbd_controller.cli.view_options import open_recorded
from bbd_controller.ros import topics
from bbd_controller.view.shapes import ShapeBuilder
from tests.support.arm_controller import POSITIONS, URDF, arm_controller
from tests.support.browser import free_port
from tests.support.processes import BBD, Background, wait_until
from tests.support.robot import spinning
from tests.support.robot_run import LENIENT
from tests.support.view_client import ViewClient

pytestmark = pytest.mark.realtime
RUN = *BBD, "run", "bimanual", "--out", "run", "--robot"


@pytest.fixture(autouse=True)
def _arm_with_a_mesh():
    Path("palm.obj").write_text("v 0 0 0\nv 0.1 0 0\nv 0 0.1 0\nf 1 2 3\n")
    urdf = re.sub('<box size="0.02 0.08 0.025"/>', '<mesh filename="palm.obj"/>', URDF)
    Path("arm.urdf").write_text(urdf)
    Path("arm.yaml").write_text("joints: {urdf: arm.urdf}")


def test_simulator_describes_the_arm_with_meshes_that_rviz_can_find():
    def listen(node):
        node.create_subscription(String, "/sim/robot_description", heard.append, topics.LATCHED)

    heard = []
    with spinning(listen), Background(*RUN, "sim:arm.yaml", "--no-record"):
        wait_until(lambda: heard, "the description came")
    assert f'filename="{Path("palm.obj").resolve().as_uri()}"' in heard[0].data


def test_real_arm_and_its_bag_are_drawn_from_its_joint_states():
    options = "arm.yaml", "--view-at", (port := free_port()), "--duration", 0.5, *LENIENT
    with arm_controller(), Background(*RUN, *options) as run:
        with ViewClient(port) as visitor:
            visitor.wait_for(f"elbow at {POSITIONS['elbow']:.3f}")
            wait_until(lambda: visitor.take() or "MeshMessage" in visitor.kinds, "a mesh came")
            assert "heading" not in visitor.status
        run.wait_for("Press Enter")
        run.press_enter()
        assert run.exit_status() == 0
    with closing(open_recorded(Path("run"), 0, lambda *_: None)[0]) as bag:
        builder = ShapeBuilder(bag.stage)
        solids = builder.shapes(bag.at(np.inf), np.empty((0, 2))).solids
    expected = builder.model.solids(np.eye(4), POSITIONS)["forearm 0"]
    np.testing.assert_allclose(solids["robot/forearm 0"].pose, expected.pose, atol=1e-6)
    assert solids["robot/palm 0"].mesh
