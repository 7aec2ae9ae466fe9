"""Reads STL, DAE and OBJ files through trimesh. A bag may name any file, so nothing is trusted."""

import os
import re
from collections import defaultdict
from functools import cache, lru_cache
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from lxml import etree

from bbd_controller.view.mesh_files import MeshError

MAX_FILE_BYTES = 50_000_000
_TOO_LARGE = f"over {MAX_FILE_BYTES // 10**6} MB"
_ELEMENT_BYTES = 100  # What an element of a DAE counts as, beside its text.


class Mesh(NamedTuple):
    vertices_m: np.ndarray  # (vertices, 3)
    faces: np.ndarray  # (triangles, 3)


Parts = dict[tuple[float, ...] | None, Mesh]  # By colour, which None leaves to the URDF.


def _contents(path: Path) -> bytes:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise MeshError(_TOO_LARGE)
    return path.read_bytes()


def _dae_unit_m(data: bytes) -> float:
    """Return a DAE's unit. Refuse what pycollada would expand: archives, entities and instances."""
    root = etree.fromstring(data, etree.XMLParser(resolve_entities=False, huge_tree=True))
    if root.getroottree().docinfo.internalDTD:
        raise ValueError("it has a DTD")
    by_url = {f"#{each.get('id')}": each for each in root.iter("{*}node", "{*}geometry")}

    @cache
    def size(element: Any) -> int:
        inner = [*element, *[by_url[url] for url in [element.get("url")] if url in by_url]]
        return _ELEMENT_BYTES + len(element.text or "") + sum(map(size, inner))

    if sum(map(size, root.iter("{*}visual_scene"))) > MAX_FILE_BYTES:
        raise MeshError(_TOO_LARGE)
    unit = root.find("{*}asset/{*}unit")
    return 1.0 if unit is None else float(unit.get("meter", 1))


def _materials(path: Path, obj: bytes) -> dict[str, bytes]:
    """Return the MTL file beside an OBJ, by the name that it has there."""
    found = re.search(rb"mtllib(.*)", obj)
    name = found[1].decode(errors="replace").strip() if found else ""
    file = path.parent / Path(name).name
    is_mtl = os.path.isfile(file) and file.resolve().suffix.lower() == ".mtl"
    return {name: _contents(file)} if is_mtl else {}


def _colour(visual: Any) -> tuple[float, ...] | None:
    material = getattr(visual, "material", visual)
    # No texture is read, so an image marks the material that trimesh makes up.
    if not visual.defined or getattr(material, "image", None):
        return None
    return tuple((material.main_color[:3] / 255).tolist())


def _parts(path: Path) -> Parts:
    import trimesh

    data, kind = _contents(path), path.suffix.lower()[1:]
    unit_m = _dae_unit_m(data) if kind == "dae" else 1.0  # As in RViz, its up_axis is ignored.
    # Given bytes and a dictionary, trimesh opens no file.
    beside = _materials(path, data) if kind == "obj" else {}
    scene: Any = trimesh.load(BytesIO(data), kind, beside, force="scene", process=False)
    triangles = defaultdict(list)
    for pose, name in (scene.graph[node] for node in scene.graph.nodes_geometry):
        if isinstance(part := scene.geometry[name], trimesh.Trimesh) and len(part.faces):
            vertices_m = unit_m * trimesh.transform_points(part.vertices, pose)
            triangles[_colour(part.visual)].append(vertices_m[part.faces])
    parts = {}
    for colour, each in triangles.items():
        corners_m = np.vstack(each).reshape(-1, 3)
        if not (abs(corners_m) < 1e6).all():
            raise ValueError("it is not finite")
        merged = trimesh.Trimesh(corners_m, np.arange(len(corners_m)).reshape(-1, 3))
        parts[colour] = Mesh(np.array(merged.vertices), np.array(merged.faces, np.uint32))
    if not parts:
        raise ValueError("it has no triangle")
    return parts


@lru_cache(64)
def _read(path: Path, modified_ns: int) -> Parts | str:
    try:
        return _parts(path)
    except MeshError as error:
        return str(error)
    except Exception:  # A damaged file can raise anything, and the text may quote the file.
        return "unreadable"


def read_mesh(path: Path) -> Parts:
    if not (find_spec("trimesh") and find_spec("collada")):
        raise MeshError("the `view` extra is not installed")
    if isinstance(parts := _read(path, path.stat().st_mtime_ns), str):
        raise MeshError(parts)
    return parts
