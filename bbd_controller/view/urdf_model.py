"""Converts a URDF's visuals to solids for drawing."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from urdf_parser_py import urdf as elements

from bbd_controller.core.kinematics import Kinematics, placed, pose_of
from bbd_controller.core.scene import Patch, Point, is_near
from bbd_controller.sim.urdf import root_pose
from bbd_controller.view.mesh_files import MeshError, find_mesh
from bbd_controller.view.meshes import Mesh, read_mesh

MAX_TRIANGLES = 2_000_000  # Of all of a robot's meshes.
_GREY, _JOINT_COLOUR = (0.6, 0.6, 0.6), (0.0, 0.45, 0.7)
_ROD_SHARE = 0.05  # A rod's thickness over the robot's reach.


class Solid(NamedTuple):
    shape: str  # "box", "sphere", "cylinder" along z, or "mesh".
    size_m: Point
    colour: tuple[float, ...]
    pose: np.ndarray  # 4 by 4, of its centre.
    mesh: Mesh | None = None
    patches: tuple[Patch, ...] = ()  # On a box's top.

    def rgb(self, light: float = 1) -> tuple[int, ...]:
        return to_bytes(self.colour, light)


def to_bytes(colour: Sequence[float], light: float = 1) -> tuple[int, ...]:
    return tuple(round(255 * light * min(max(part, 0), 1)) for part in colour)


def _finite(numbers: Sequence[float]) -> Any:
    if not is_near(*numbers):
        raise ValueError("a visual has a number that is not finite")
    return tuple(numbers)


def _primitive(geometry: Any) -> tuple[str, Point]:
    if isinstance(geometry, elements.Box):
        return "box", _finite(geometry.size)
    width_m = 2 * geometry.radius
    if isinstance(geometry, elements.Cylinder):
        return "cylinder", _finite((width_m, width_m, geometry.length))
    return "sphere", _finite([width_m] * 3)


class UrdfModel:
    """`problems` says why each mesh that is not drawn is not, by its filename."""

    def __init__(self, urdf: str, folder: str = "") -> None:
        """Meshes are found from `folder`. Raises ValueError for a damaged description."""
        self.tree = tree = Kinematics(urdf)
        _finite([tree.reach_m])
        self.problems: dict[str, str] = {}
        self._folder, self._triangles = folder, 0
        visuals = [visual for link in tree.parsed.links for visual in link.visuals]
        materials = [*(visual.material for visual in visuals), *tree.parsed.materials]
        self._colours = {each.name: each.color for each in materials if each and each.color}
        is_bare = tree.joints and not visuals
        self._links = {
            link.name: list(self._rods(link.name)) if is_bare else self._of_link(link)
            for link in tree.parsed.links
        }
        self._root = root_pose(tree)
        if tree.parsed.name == "wheeled_base":  # Add a marker, since a round body shows no heading.
            for body in self._links.get("base_link", [])[:1]:
                width_m, _, height_m = body.size_m
                pose = body.pose @ placed((0.3 * width_m, 0, height_m / 2), 2, 0)
                size_m = 0.3 * width_m, 0.15 * width_m, 0.1 * height_m
                self._links["base_link"].append(Solid("box", size_m, (1, 1, 1), pose))

    def _of_link(self, link: Any) -> list[Solid]:
        solids, lacks_mesh = [], False
        for visual in link.visuals:
            geometry, material, pose = visual.geometry, visual.material, pose_of(visual.origin)
            given = material and (material.color or self._colours.get(material.name))
            colour = _finite(given.rgba[:3]) if given else _GREY
            _finite(pose[:3, 3].tolist())
            if not isinstance(geometry, elements.Mesh):
                solids.append(Solid(*_primitive(geometry), colour, pose))
                continue
            try:
                solids += self._of_mesh(geometry, colour, pose)
            except MeshError as error:
                self.problems[geometry.filename], lacks_mesh = str(error), True
        return solids + list(self._rods(link.name)) * lacks_mesh

    def _of_mesh(self, geometry: Any, colour: tuple[float, ...], pose: np.ndarray) -> list[Solid]:
        """As in RViz, a file's own colours come before the URDF's."""
        is_full = self._triangles > MAX_TRIANGLES
        parts = {} if is_full else read_mesh(find_mesh(geometry.filename, self._folder))
        self._triangles += sum(len(mesh.faces) for mesh in parts.values())
        if self._triangles > MAX_TRIANGLES:
            raise MeshError(f"past {MAX_TRIANGLES:,} triangles in all")
        solids = []
        for own_colour, mesh in parts.items():
            vertices_m = mesh.vertices_m * _finite(geometry.scale or (1, 1, 1))
            low_m, high_m = vertices_m.min(axis=0), vertices_m.max(axis=0)
            middle_m, size_m = (low_m + high_m) / 2, tuple((high_m - low_m).tolist())
            centred, at = Mesh(vertices_m - middle_m, mesh.faces), pose @ placed(middle_m, 2, 0)
            solids.append(Solid("mesh", size_m, own_colour or colour, at, centred))
        return solids

    def _rods(self, link: str) -> Iterator[Solid]:
        """Yield a ball at a link's origin, and a rod from there to each of its joints."""
        width_m = _ROD_SHARE * min(max(self.tree.reach_m, 0.1), 2)
        yield Solid("sphere", (1.4 * width_m,) * 3, _JOINT_COLOUR, np.eye(4))
        for joint in self.tree.joints.values():
            x_m, y_m, z_m = end_m = joint.origin[:3, 3]
            if joint.parent == link and (length_m := math.hypot(*end_m)):
                pose = placed(end_m / 2, 2, math.atan2(y_m, x_m))
                pose = pose @ placed((0, 0, 0), 1, math.atan2(math.hypot(x_m, y_m), z_m))
                yield Solid("cylinder", (width_m, width_m, length_m), _GREY, pose)

    def solids(self, base: np.ndarray, positions: Mapping[str, float]) -> dict[str, Solid]:
        poses = self.tree.frames({name: at for name, at in positions.items() if is_near(at)})
        root = base @ self._root
        return {
            f"{link} {number}": solid._replace(pose=root @ poses[link] @ solid.pose)
            for link, solids in self._links.items()
            for number, solid in enumerate(solids)
        }

    def mount(self, link: str) -> np.ndarray:
        """Return where a link is on the base, with every joint at zero."""
        return np.asarray(self._root @ self.tree.frames({}).get(link, np.eye(4)))
