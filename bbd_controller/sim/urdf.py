"""A robot's URDF: the NAO's, or the wheeled base's at that robot's size."""

import math
from collections.abc import Mapping
from xml.etree import ElementTree

from bbd_controller.core import nao
from bbd_controller.core.files import share_dir
from bbd_controller.core.robot import RobotSettings
from bbd_controller.core.signals import Mount


def mounts(robot: RobotSettings) -> list[Mount]:
    """Return each fixed link's pose relative to its parent."""
    if robot.joints.model == "nao":
        return [
            Mount("base_footprint", "torso", (0, 0, nao.TORSO_HEIGHT_M)),
            *(
                Mount(nao.HEAD_PITCH, f"{name}_camera", offset_m, pitch_rad=down_rad)
                for name, (offset_m, down_rad) in nao.CAMERAS.items()
            ),
        ]
    wheel_m, half_track_m = robot.body.wheel_radius_m, robot.body.track_m / 2
    forward_m, left_m, yaw_rad, upside_down = robot.lidar.mount
    lidar_m, roll_rad = (forward_m, left_m, 2.5 * wheel_m), math.pi * upside_down
    return [
        Mount("base_footprint", "base_link", (0, 0, wheel_m)),
        Mount("base_link", "left_wheel", (0, half_track_m, 0)),
        Mount("base_link", "right_wheel", (0, -half_track_m, 0)),
        Mount("base_link", "base_scan", lidar_m, yaw_rad, roll_rad=roll_rad),
    ]


def joint_mounts(angles_rad: Mapping[str, float]) -> list[Mount]:
    """Return the relative poses of the NAO's moving links. Each has the name of its joint."""
    return [
        Mount(joint.parent, name, joint.offset_m, *(rad * (joint.axis == a) for a in (2, 1, 0)))
        for name, rad in angles_rad.items()
        for joint in [nao.JOINTS[name]]
    ]


def describe(robot: RobotSettings) -> str:
    if robot.joints.model == "nao":
        return (share_dir() / "urdf" / "nao.urdf").read_text(encoding="utf-8")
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
    for mount in mounts(robot):
        origin = f"joint/child[@link='{mount.child}']/../origin"
        resize(origin, xyz=mount.xyz_m, rpy=(mount.roll_rad, 0, mount.yaw_rad))
    return ElementTree.tostring(root, encoding="unicode")
