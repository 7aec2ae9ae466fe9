"""Measures a wheeled base in its URDF: the footprint, the track and the radius of the wheels."""

import math
from collections.abc import Callable, Iterator, Mapping
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from bbd_controller.core.kinematics import Kinematics, pose_of
from bbd_controller.core.urdf import essentials

BASE_FRAMES = "base_link", "base_footprint"  # Of REP 105 and REP 120.
_RIM = np.exp(1j * np.linspace(0, math.tau, 360, endpoint=False))
_ALIGNED = 0.99  # The cosine of 8 degrees.
_AXLE_TOLERANCE_M = 0.01
ReadMesh = Callable[[str], np.ndarray | None]  # From a file's name to its vertices, if it can.


class BaseGeometry(NamedTuple):
    """A length is zero if the URDF does not give it."""

    name: str = ""
    radius_m: float = 0.0  # About the base's frame, of the shapes that could be read.
    unread: tuple[str, ...] = ()  # The links with a mesh that could not.
    track_m: float = 0.0
    wheel_radius_m: float = 0.0


def measure_base(
    urdf: bytes, source: str, positions: Mapping[str, float], read_mesh: ReadMesh
) -> BaseGeometry:
    """Joints are at their `positions`. Raises UserError or ValueError for a bad description."""
    kinematics = Kinematics(essentials(urdf, source, ("collision", "visual")))
    frames = kinematics.frames({name: at for name, at in positions.items() if math.isfinite(at)})
    base = next((n for n in frames if n.rpartition("/")[2] in BASE_FRAMES), kinematics.root)
    frames = {link: np.linalg.inv(frames[base]) @ frame for link, frame in frames.items()}
    shapes = {link.name: link.collisions or link.visuals for link in kinematics.parsed.links}
    reaches_m = {
        link: [
            _reach_m(frames[link] @ pose_of(each.origin), each.geometry, read_mesh) for each in own
        ]
        for link, own in shapes.items()
    }
    wheels = list(_wheels(kinematics, frames))
    sides_m = [frames[link][1, 3] for link in wheels]
    radii_m = [getattr(each.geometry, "radius", 0) for link in wheels for each in shapes[link]]
    return BaseGeometry(
        kinematics.parsed.name or "",
        float(np.max([each or 0 for own in reaches_m.values() for each in own], initial=0)),
        tuple(link for link, own in reaches_m.items() if None in own),
        float(np.ptp(sides_m or [0])),
        max(radii_m, default=0.0),
    )


def _reach_m(pose: np.ndarray, shape: Any, read_mesh: ReadMesh) -> float | None:
    """Return how far a shape reaches from the vertical axis, or None for an unread mesh."""
    if hasattr(shape, "size"):
        points_m = np.array([*product(*((-side_m / 2, side_m / 2) for side_m in shape.size))])
    elif hasattr(shape, "length"):
        ends_m = product(shape.radius * _RIM, (-shape.length / 2, shape.length / 2))
        points_m = np.array([(rim_m.real, rim_m.imag, z_m) for rim_m, z_m in ends_m])
    elif hasattr(shape, "radius"):
        return float(math.hypot(*pose[:2, 3]) + shape.radius)
    elif (vertices := read_mesh(shape.filename)) is not None:
        points_m = vertices * (shape.scale or 1)
    else:
        return None
    return float(np.linalg.norm(points_m @ pose[:2, :3].T + pose[:2, 3], axis=1).max())


def _wheels(kinematics: Kinematics, frames: Mapping[str, np.ndarray]) -> Iterator[str]:
    """Yield the links that turn on a lateral axle and have a twin on the other side.

    A caster or an arm's joint is carried by another joint that turns, or has no twin.
    """
    places_m = {
        joint.child: frames[joint.child][:3, 3]
        for joint in kinematics.joints.values()
        if joint.kind == "continuous"
        and abs(frames[joint.child][1, :3] @ joint.axis) > _ALIGNED
        and all(each.kind in ("fixed", "prismatic") for each in kinematics.chain(joint.parent))
    }
    for link, place_m in places_m.items():
        twins_m = [other_m * (1, -1, 1) for other, other_m in places_m.items() if other != link]
        if any(math.dist(place_m, twin_m) < _AXLE_TOLERANCE_M for twin_m in twins_m):
            yield link
