"""Finds the mesh files that a URDF names. Nothing is fetched."""

import os
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

from bbd_controller.core.joint_settings import Joints

_SUFFIXES = ".stl", ".dae", ".obj"


class MeshError(Exception):
    """Why a mesh is not drawn."""


def urdf_folder(joints: Joints) -> str:
    """Return the folder of the URDF's file, or nothing if it came from a topic."""
    return str(Path(joints.urdf).parent) if os.path.isfile(joints.urdf) else ""


def _places(name: str, folders: list[Path]) -> Iterator[Path]:
    scheme, _, path = name.replace("\\", "/").rpartition("://")
    if scheme in ("", "file"):
        yield from (folder / each for folder in folders for each in (path, unquote(path)))
    elif scheme == "package":
        inside = path.partition("/")[2]
        above = [each for folder in folders for each in (folder, *folder.parents)]
        prefixes = filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep))
        yield from (folder / path for folder in above)
        yield from (Path(prefix, "share", path) for prefix in prefixes)
        # A package's folder is often renamed, or the URDF and its meshes are copied out of it.
        yield from (each / inside for folder in folders for each in (folder, folder.parent))
    else:
        raise MeshError("not a file on this computer")


def find_mesh(name: str, folder: str) -> Path:
    """Look from the URDF's folder, and then from the current one."""
    for place in _places(name, [*[Path(folder)] * bool(folder), Path.cwd()]):
        if os.path.isfile(place):  # Unlike Path's, this takes any text.
            if (file := place.resolve()).suffix.lower() not in _SUFFIXES:
                raise MeshError("not STL, DAE or OBJ")
            return file
    raise MeshError("not found")


def located(urdf: str, folder: str) -> tuple[str, dict[str, str]]:
    """Return the URDF with a file:// for each mesh that is found, and why each other is not.

    RViz takes no relative path, and no package that is not installed.
    """
    root, problems = ElementTree.fromstring(urdf), {}
    for mesh in root.iter("mesh"):
        try:
            mesh.set("filename", find_mesh(name := mesh.get("filename", ""), folder).as_uri())
        except MeshError as error:
            problems[name] = str(error)
    return ElementTree.tostring(root, encoding="unicode"), problems


def mesh_warnings(problems: dict[str, str]) -> list[str]:
    """Return one warning that names all these meshes, or none."""
    groups = [
        f"{why}: {', '.join(name for name in problems if problems[name] == why)}"
        for why in dict.fromkeys(problems.values())
    ]
    return [f"the view draws simple shapes in place of meshes; {'; '.join(groups)}"] * bool(groups)
