"""Converts a URDF of boxes, cylinders and spheres to solids for drawing."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import cv2
import numpy as np

from bbd_controller.core.scene import Point, is_near

_GREY = (0.6, 0.6, 0.6)
_MAX_PARTS = 1000


class Solid(NamedTuple):
    shape: str  # "box", "sphere", or "cylinder" along z.
    size_m: Point
    colour: tuple[float, ...]
    pose: np.ndarray  # 4 by 4.

    def rgb(self, light: float = 1) -> tuple[int, ...]:
        return tuple(round(255 * light * min(max(part, 0), 1)) for part in self.colour)


def _turn(vector_rad: np.ndarray) -> np.ndarray:
    return np.asarray(cv2.Rodrigues(vector_rad)[0])


def placed(xyz_m: Point | list[float], rpy_rad: Point | list[float] = (0, 0, 0)) -> np.ndarray:
    pose = np.eye(4)
    pose[:3, 3] = xyz_m
    for axis, angle_rad in zip(np.eye(3), rpy_rad, strict=True):
        if angle_rad:
            pose[:3, :3] = _turn(axis * angle_rad) @ pose[:3, :3]
    return pose


def _numbers(element: Element, path: str, attribute: str, default: str = "0 0 0") -> list[float]:
    """Return an attribute's numbers, as many as `default` has."""
    found, count = element.find(path), len(default.split())
    text = default if found is None else found.get(attribute, default)
    numbers = [float(word) for word in text.split()]
    if len(numbers) < count or not is_near(*numbers):
        raise ValueError(f"{attribute} should be {count} finite numbers")
    return numbers[:count]


def _origin(element: Element) -> np.ndarray:
    return placed(_numbers(element, "origin", "xyz"), _numbers(element, "origin", "rpy"))


def _solids(link: Element, materials: Mapping[str | None, Element]) -> Iterator[Solid]:
    for visual in link.iterfind("visual"):
        colour: tuple[float, ...] = _GREY
        for material in visual.iterfind("material"):
            named = material if len(material) else materials.get(material.get("name"), material)
            colour = tuple(_numbers(named, "color", "rgba", "0.6 0.6 0.6"))
        for shape in visual.iterfind("geometry/*"):
            width_m = 2 * _numbers(shape, ".", "radius", "0")[0]
            x_m, y_m, z_m = width_m, width_m, *_numbers(shape, ".", "length", str(width_m))
            if shape.tag == "box":
                x_m, y_m, z_m = _numbers(shape, ".", "size")
            if shape.tag in ("box", "cylinder", "sphere"):
                yield Solid(shape.tag, (x_m, y_m, z_m), colour, _origin(visual))


class _Joint(NamedTuple):
    name: str
    parent: str
    child: str
    origin: np.ndarray
    axis: np.ndarray  # Zero for a joint that does not rotate.


class UrdfModel:
    def __init__(self, urdf: str) -> None:
        """Raises ValueError or ElementTree.ParseError for a damaged description."""
        root = ElementTree.fromstring(urdf)
        if len(root) > _MAX_PARTS:
            raise ValueError(f"it has over {_MAX_PARTS} parts")
        materials = {material.get("name"): material for material in root.iterfind("material")}
        self._links = {
            link.get("name", ""): list(_solids(link, materials)) for link in root.iterfind("link")
        }
        self.is_wheeled = root.get("name") == "wheeled_base"
        if self.is_wheeled:  # Add a marker, since a round body shows no heading.
            for body in self._links.get("base_link", [])[:1]:
                width_m, _, height_m = body.size_m
                pose = body.pose @ placed((0.3 * width_m, 0, height_m / 2))
                size_m = 0.3 * width_m, 0.15 * width_m, 0.1 * height_m
                self._links["base_link"].append(Solid("box", size_m, (1, 1, 1), pose))
        joints = []
        for joint in root.iterfind("joint"):
            parent, child = (e.get("link", "") for t in ("parent", "child") for e in joint.iter(t))
            turns = joint.get("type") in ("revolute", "continuous")
            axis = np.array(_numbers(joint, "axis", "xyz", "1 0 0")) * turns
            joints.append(_Joint(joint.get("name", ""), parent, child, _origin(joint), axis))
        self._roots = self._links.keys() - {joint.child for joint in joints}
        self._joints: list[_Joint] = []  # Parents first.
        reached = list(self._roots)
        for link in reached:
            for each in joints:
                if each.parent == link and each.child not in reached:
                    self._joints.append(each)
                    reached.append(each.child)

    def solids(self, base: np.ndarray, angles_rad: Mapping[str, float]) -> dict[str, Solid]:
        poses = dict.fromkeys(self._roots, base)
        for joint in self._joints:
            pose = poses[joint.child] = poses[joint.parent] @ joint.origin
            if (angle_rad := angles_rad.get(joint.name)) and is_near(angle_rad):
                pose[:3, :3] = pose[:3, :3] @ _turn(joint.axis * angle_rad)
        return {
            f"{link} {number}": solid._replace(pose=poses[link] @ solid.pose)
            for link, solids in self._links.items()
            for number, solid in enumerate(solids if link in poses else ())
        }

    def mount(self, link: str) -> np.ndarray:
        """Return where a link is on the base, with every joint at zero."""
        pose = np.eye(4)
        for joint in reversed(self._joints):
            if joint.child == link:
                pose, link = joint.origin @ pose, joint.parent
        return pose
