"""A robot's URDF: its own, or the wheeled base's at that robot's size."""

import copy
import math
from collections.abc import Mapping
from xml.etree import ElementTree

import numpy as np

from bbd_controller.core.files import share_dir
from bbd_controller.core.kinematics import Joint, Kinematics, placed
from bbd_controller.core.robot import RobotSettings
from bbd_controller.core.signals import Mount
from bbd_controller.messages.conversions import BASE_FRAME
from bbd_controller.sim.drive import wheel_places_m


def mounts(robot: RobotSettings) -> list[Mount]:
    """Return each fixed link's pose relative to its parent."""
    if robot.has_joints:
        tree = robot.joint_model.kinematics
        standing = [] if BASE_FRAME in tree.links else [Mount(BASE_FRAME, tree.root, (0, 0, 0))]
        return standing + [_mount(j, j.origin) for j in tree.joints.values() if j.kind == "fixed"]
    wheel_m = robot.body.wheel_radius_m
    forward_m, left_m, yaw_rad, upside_down = robot.lidar.mount
    lidar_m, roll_rad = (forward_m, left_m, 2.5 * wheel_m), math.pi * upside_down
    return [
        Mount("base_footprint", "base_link", (0, 0, wheel_m)),
        *(
            Mount("base_link", f"{name}_wheel", (*place_m, 0))
            for name, place_m in wheel_places_m(robot.body).items()
        ),
        Mount("base_link", "base_scan", lidar_m, yaw_rad, roll_rad=roll_rad),
    ]


def joint_mounts(tree: Kinematics, positions: Mapping[str, float]) -> list[Mount]:
    """Return each moving link's pose relative to its parent."""
    moving = [joint for joint in tree.joints.values() if joint.kind != "fixed"]
    return [_mount(joint, tree.local_frame(joint, positions)) for joint in moving]


def _mount(joint: Joint, pose: np.ndarray) -> Mount:
    yaw_rad = math.atan2(pose[1, 0], pose[0, 0])
    rest = placed((0, 0, 0), 2, -yaw_rad) @ pose  # So that a pitch of 90 degrees is exact too.
    pitch_rad, roll_rad = math.atan2(-rest[2, 0], rest[0, 0]), math.atan2(-rest[1, 2], rest[1, 1])
    x_m, y_m, z_m = pose[:3, 3].tolist()
    return Mount(joint.parent, joint.child, (x_m, y_m, z_m), yaw_rad, pitch_rad, roll_rad)


def describe(robot: RobotSettings) -> str:
    if robot.has_joints:
        return robot.joint_model.kinematics.urdf
    root = ElementTree.parse(share_dir() / "urdf" / "wheeled_base.urdf").getroot()

    def resize(path: str, **attributes: tuple[float, ...]) -> None:
        (element,) = root.findall(path)
        for name, numbers in attributes.items():
            element.set(name, " ".join(f"{number:g}" for number in numbers))

    wheel_m = robot.body.wheel_radius_m
    for link, radius_m, length_m in (
        ("base_link", robot.body.radius_m, 2 * wheel_m),
        ("left_wheel", wheel_m, wheel_m / 2),
        ("right_wheel", wheel_m, wheel_m / 2),
        ("base_scan", wheel_m, wheel_m),
    ):
        resize(f"link[@name='{link}']//cylinder", radius=(radius_m,), length=(length_m,))
    resize("link[@name='base_link']/visual/origin", xyz=(0, 0, wheel_m))
    if robot.body.is_holonomic:
        _add_rear_wheels(root)
    for mount in mounts(robot):
        origin = f"joint/child[@link='{mount.child}']/../origin"
        resize(origin, xyz=mount.xyz_m, rpy=(mount.roll_rad, 0, mount.yaw_rad))
    return ElementTree.tostring(root, encoding="unicode")


def _add_rear_wheels(root: ElementTree.Element) -> None:
    for part in [copy.deepcopy(e) for e in root if e.get("name", "").endswith(("_wheel", "_axle"))]:
        part.set("name", f"rear_{part.get('name')}")
        for child in part.iter("child"):
            child.set("link", f"rear_{child.get('link')}")
        root.append(part)
