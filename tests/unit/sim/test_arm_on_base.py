"""A wheeled base with an arm, and the transforms that RViz needs of any robot with a URDF."""

from pathlib import Path

import numpy as np
import pytest
from urdf_parser_py.urdf import Pose

from bbd_controller.core.files import share_dir
from bbd_controller.core.kinematics import Kinematics, pose_of
from bbd_controller.core.profile import load_profile
from bbd_controller.core.signals import Twist
from bbd_controller.runtime.configure import configure
from bbd_controller.sim.urdf import describe, joint_mounts, mounts
from bbd_controller.view.urdf_model import UrdfModel
from tests.support.own import EXAMPLES
from tests.support.physics import in_each_physics

ARM = (EXAMPLES / "arm.urdf").read_text()
FOOTPRINT = """<link name="base_footprint"/><joint name="footprint" type="fixed">
  <parent link="base_link"/><child link="base_footprint"/><origin xyz="0 0 -0.3"/>
  </joint></robot>"""


def profile(base, urdf=ARM):
    Path("arm.urdf").write_text(urdf)
    body = (share_dir() / "config" / "robots" / f"{base}.yaml").read_text() if base else ""
    Path("robot.yaml").write_text(f"{body}\njoints: {{urdf: arm.urdf}}")
    return "robot.yaml"


@in_each_physics
def test_wheeled_task_drives_it_as_the_base_alone_with_the_arm_at_rest(physics):
    def driven(robot):
        setup = configure("phonotaxis", None, [f"physics={physics}"], f"sim:{robot}")
        task = setup.make_task(0)
        for _ in range(30):
            task.advance(Twist(0.2, 0.5), False)
        return task.sense(), setup.config.joint_model.rest

    (readings, rest), (alone, _) = driven(profile("turtlebot3")), driven("turtlebot3")
    assert readings["odom"] == alone["odom"]
    assert readings["joint_states"] == pytest.approx(rest, abs=0.003)


@in_each_physics
def test_arm_task_moves_its_arm_as_on_a_fixed_base(physics):
    def moved(base):
        task = configure(
            "bimanual", None, [f"physics={physics}"], f"sim:{profile(base)}"
        ).make_task(0)
        task.body.place({"elbow": 0.5})
        task.aim({"shoulder_pan": 0.1})
        for _ in range(30):
            task.advance(Twist(0, 0), False)
        return task.sense()["joint_states"]

    positions = moved("turtlebot3")
    assert positions == moved("")
    assert (positions["elbow"], positions["shoulder_pan"]) == pytest.approx((0.5, 0.1), abs=0.003)


@pytest.mark.parametrize(
    ("base", "urdf", "height_m", "added_solids"),
    [
        ("", ARM, 0, 0),
        ("turtlebot3", ARM, 0.099, 4),
        ("mecanum", ARM, None, 6),
        ("turtlebot3", ARM.replace('"turret"', '"wheel_left"'), 0, 0),
        ("turtlebot3", ARM.replace("</robot>", FOOTPRINT), 0.3, 0),
    ],
    ids=["fixed", "arm only", "mecanum", "own wheels", "own footprint"],
)
def test_transforms_put_each_link_of_the_description_where_the_view_does(
    base, urdf, height_m, added_solids
):
    robot = load_profile(profile(base, urdf))
    positions = dict.fromkeys(robot.joint_model.joints, 0.02)
    sent = [*mounts(robot), *joint_mounts(robot.joint_model.kinematics, positions)]
    assert len({mount.child for mount in sent} - {"base_footprint"}) == len(sent)
    poses = {"base_footprint": np.eye(4)}
    for mount in sent * len(sent):
        if mount.parent in poses:
            turn = mount.roll_rad, mount.pitch_rad, mount.yaw_rad
            poses[mount.child] = poses[mount.parent] @ pose_of(Pose(mount.xyz_m, turn))
    tree, model = Kinematics(describe(robot)), UrdfModel(describe(robot))
    for link, pose in tree.frames(positions).items():
        np.testing.assert_allclose(poses[link], model.mount(tree.root) @ pose, atol=1e-9)
    top_m = 3 * robot.body.wheel_radius_m if height_m is None else height_m
    assert poses["base_link"][2, 3] == pytest.approx(top_m)
    assert len(model.solids(np.eye(4), {})) == 8 + added_solids
    if base:
        assert poses["base_scan"][0, 3] == pytest.approx(robot.lidar.forward_m)
