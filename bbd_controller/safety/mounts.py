"""Finds a lidar's mount from the robot's published frames, and checks it against the profile."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple
from xml.etree import ElementTree

import numpy as np

from bbd_controller.core.base_geometry import BASE_FRAMES
from bbd_controller.core.kinematics import transform
from bbd_controller.core.signals import LidarMount

_TOLERANCE_M, _TOLERANCE_RAD = 0.05, math.radians(5)
_MAX_TILT_RAD = math.radians(15)  # Up to this, a range is within 4% of the distance on the floor.


class Joint(NamedTuple):
    """The fixed pose of a frame in its parent."""

    parent: str
    xyz_m: tuple[float, ...]
    angles: tuple[float, ...]  # A quaternion as x, y, z, w; or roll, pitch and yaw.


Frames = dict[str, Joint]  # By the child's name.


class Located(NamedTuple):
    mount: LidarMount | None = None
    source: str = ""  # A topic, or "the profile".
    problem: str = ""  # Why the robot must not be armed.


def frames_of_transforms(transforms: Iterable[Any]) -> Frames:
    """Read geometry_msgs/TransformStamped messages."""
    return {
        each.child_frame_id.lstrip("/"): Joint(
            each.header.frame_id.lstrip("/"), (at.x, at.y, at.z), (q.x, q.y, q.z, q.w)
        )
        for each in transforms
        for at, q in [(each.transform.translation, each.transform.rotation)]
    }


def frames_of_urdf(text: str) -> Frames:
    """Return a URDF's fixed joints, or none if it is malformed."""
    frames = {}
    try:
        for joint in ElementTree.fromstring(text.strip()).iterfind("joint[@type='fixed']"):
            given = {f"{part.tag}.{key}": value for part in joint for key, value in part.items()}
            xyz_m, rpy_rad = (
                tuple(map(float, given.get(key, "0 0 0").split()))
                for key in ("origin.xyz", "origin.rpy")
            )
            frames[given["child.link"]] = Joint(given["parent.link"], xyz_m, rpy_rad)
    except (ElementTree.ParseError, KeyError, ValueError):
        return {}
    return frames


def is_named_for(frame: str, namespace: str) -> bool:
    """Whether the frame has the robot's name as a whole word. Outside a namespace, any will do."""
    name = re.escape(namespace.rpartition("/")[2])
    return not name or bool(re.search(rf"(?<![A-Za-z0-9]){name}(?![A-Za-z0-9])", frame))


def locate(frame: str, published: dict[str, Frames], in_profile: LidarMount | None) -> Located:
    """Return the mount of a scan's frame, by the first topic of `published` that has it."""
    for source, frames in published.items():
        try:
            pose = _pose(frame.lstrip("/"), frames)
        except ValueError:
            return Located(None, source, f"{source} has no valid pose for the scan's frame {frame}")
        if pose is not None:
            return _compare(pose, f"the scan's frame {frame}", source, in_profile)
    return Located(in_profile, "the profile" if in_profile else "")


def _pose(frame: str, frames: Frames) -> np.ndarray | None:
    """Return a frame's pose in the base frame nearest the root, or None if none is above it."""
    if frame not in frames:  # robot_state_publisher's frame_prefix is not in the URDF.
        frame = frame.rpartition("/")[2]
    pose, found = np.eye(4), None
    for _ in range(len(frames) + 1):  # Bounded, because malformed frames may form a loop.
        if frame.rpartition("/")[2] in BASE_FRAMES:
            found = pose
        if frame not in frames:
            break
        frame, xyz_m, angles = frames[frame]
        pose = (_of_quaternion if len(angles) == 4 else transform)(xyz_m, angles) @ pose
    if found is not None and not np.isfinite(found).all():
        raise ValueError("not finite")
    return found


def _of_quaternion(xyz_m: Sequence[float], quaternion: Sequence[float]) -> np.ndarray:
    """Return a 4 x 4 transform. SciPy has this, but would add 30 MB to a robot's gate."""
    if not 0 < (length := math.hypot(*quaternion)) < math.inf:
        raise ValueError("not a rotation")
    x, y, z, w = (part / length for part in quaternion)
    cross, pose = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]]), transform(xyz_m, (0, 0, 0))
    pose[:3, :3] += 2 * (w * cross + cross @ cross)
    return pose


def _compare(pose: np.ndarray, name: str, source: str, in_profile: LidarMount | None) -> Located:
    if (tilt_rad := math.acos(min(abs(pose[2, 2]), 1))) > _MAX_TILT_RAD:
        problem = (
            f"{source} has {name} tilted by {math.degrees(tilt_rad):.0f} degrees, so it cannot "
            "guard the floor around the robot: set topics.scan to a level lidar"
        )
        return Located(None, source, problem)
    yaw_rad = math.atan2(pose[1, 0], pose[0, 0])
    mount = LidarMount(pose[0, 3].item(), pose[1, 3].item(), yaw_rad, bool(pose[2, 2] < 0))
    if in_profile is None or (
        math.dist(mount[:2], in_profile[:2]) <= _TOLERANCE_M
        and abs(math.remainder(yaw_rad - in_profile.yaw_rad, math.tau)) <= _TOLERANCE_RAD
        and mount.upside_down == in_profile.upside_down
    ):
        return Located(mount, source)
    problem = (
        f"the lidar's mount is in doubt: {source} has {name} at {mount}, and the profile has "
        f"{in_profile}; correct the wrong one, or set lidar.mount_known=false to follow {source}"
    )
    return Located(None, source, problem)
