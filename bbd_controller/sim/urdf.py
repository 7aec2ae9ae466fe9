"""A robot's URDF: its own, the wheeled base's at that robot's size, or an arm's on that base."""

import copy
import math
from collections.abc import Mapping
from xml.etree import ElementTree

import numpy as np

from bbd_controller.core.files import share_dir
from bbd_controller.core.kinematics import Kinematics, placed
from bbd_controller.core.robot import RobotSettings
from bbd_controller.core.signals import Mount
from bbd_controller.messages.conversions import BASE_FRAME, SCAN_FRAME
from bbd_controller.sim.drive import wheel_places_m


def mounts(robot: RobotSettings) -> list[Mount]:
    """Return each fixed link's pose relative to its parent."""
    if not robot.has_joints:
        return _base_mounts(robot)
    tree = Kinematics(describe(robot))
    joints = [each for each in tree.joints.values() if each.kind == "fixed"]
    fixed = [_mount(j.parent, j.child, j.origin) for j in joints if j.child != BASE_FRAME]
    # Odometry places BASE_FRAME, which can have no second parent.
    return [_mount(BASE_FRAME, tree.root, root_pose(tree))] * (tree.root != BASE_FRAME) + fixed


def root_pose(tree: Kinematics) -> np.ndarray:
    """Return the root link's pose in BASE_FRAME, which a URDF may have anywhere or lack."""
    return np.linalg.inv(tree.frames({}).get(BASE_FRAME, np.eye(4)))


def _base_mounts(robot: RobotSettings) -> list[Mount]:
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
    return [_mount(j.parent, j.child, tree.local_frame(j, positions)) for j in moving]


def _mount(parent: str, child: str, pose: np.ndarray) -> Mount:
    yaw_rad = math.atan2(pose[1, 0], pose[0, 0])
    rest = placed((0, 0, 0), 2, -yaw_rad) @ pose  # So that a pitch of 90 degrees is exact too.
    pitch_rad, roll_rad = math.atan2(-rest[2, 0], rest[0, 0]), math.atan2(-rest[1, 2], rest[1, 1])
    x_m, y_m, z_m = pose[:3, 3].tolist()
    return Mount(parent, child, (x_m, y_m, z_m), yaw_rad, pitch_rad, roll_rad)


def describe(robot: RobotSettings) -> str:
    if "wheels" not in robot.offers:
        return robot.joint_model.kinematics.urdf
    root = _with_arm(_base(robot), robot) if robot.has_joints else _base(robot)
    return ElementTree.tostring(root, encoding="unicode")


def _with_arm(base: ElementTree.Element, robot: RobotSettings) -> ElementTree.Element:
    """Put the robot's own URDF on the base. If it has a base, ours adds only the lidar's frame."""
    tree = robot.joint_model.kinematics
    has_base = any(link == BASE_FRAME or "wheel" in link.lower() for link in tree.links)
    root, kept = (
        ElementTree.fromstring(tree.urdf),
        {BASE_FRAME, *{SCAN_FRAME}.difference(tree.links)},
    )
    for element in base.iter():  # Its names must not be the arm's.
        for key in {"name", "link"} & element.attrib.keys():
            element.attrib[key] = "base/" * (element.get(key) not in kept) + element.attrib[key]
    for joint in base.iterfind("joint"):
        joint.set("type", "fixed")  # No joint_states has its wheels.
    for link in base.iterfind("link") if has_base else ():
        link[:] = []
    root.extend(each for each in base if each.tag != "link" or each.get("name") not in tree.links)
    if BASE_FRAME not in tree.links:
        top_m = 0 if has_base else 3 * robot.body.wheel_radius_m
        joint = ElementTree.SubElement(root, "joint", name="base/arm", type="fixed")
        ElementTree.SubElement(joint, "parent", link=BASE_FRAME)
        ElementTree.SubElement(joint, "child", link=tree.root)
        ElementTree.SubElement(joint, "origin", xyz=f"0 0 {top_m:g}")
    return root


def _base(robot: RobotSettings) -> ElementTree.Element:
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
    for mount in _base_mounts(robot):
        origin = f"joint/child[@link='{mount.child}']/../origin"
        resize(origin, xyz=mount.xyz_m, rpy=(mount.roll_rad, 0, mount.yaw_rad))
    return root


def _add_rear_wheels(root: ElementTree.Element) -> None:
    for part in [copy.deepcopy(e) for e in root if e.get("name", "").endswith(("_wheel", "_axle"))]:
        part.set("name", f"rear_{part.get('name')}")
        for child in part.iter("child"):
            child.set("link", f"rear_{child.get('link')}")
        root.append(part)
