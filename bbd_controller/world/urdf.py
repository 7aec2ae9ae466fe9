"""The wheeled base's URDF, at the size of a given robot."""

from xml.etree import ElementTree

from bbd_controller.core.files import share_dir
from bbd_controller.core.robot import Wheeled
from bbd_controller.core.signals import Mount


def mounts(robot: Wheeled) -> list[Mount]:
    """Return where each link sits on its parent."""
    wheel_m, half_track_m = robot.body.wheel_radius_m, robot.body.track_m / 2
    lidar = robot.lidar
    return [
        Mount("base_footprint", "base_link", (0, 0, wheel_m)),
        Mount("base_link", "left_wheel", (0, half_track_m, 0)),
        Mount("base_link", "right_wheel", (0, -half_track_m, 0)),
        Mount("base_link", "base_scan", (lidar.forward_m, 0, 2.5 * wheel_m), lidar.yaw_rad),
    ]


def describe(robot: Wheeled) -> str:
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
        resize(origin, xyz=mount.xyz_m, rpy=(0, 0, mount.yaw_rad))
    return ElementTree.tostring(root, encoding="unicode")
