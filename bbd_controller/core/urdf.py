"""Reads a URDF with ROS's own parser, and names what is wrong with one."""

import re
import subprocess
import sys
from functools import lru_cache
from pathlib import Path
from typing import Any

from lxml import etree
from urdf_parser_py.urdf import Robot
from urdf_parser_py.xml_reflection import core as reflection

from bbd_controller.core.errors import UserError

MAX_FILE_BYTES = 5_000_000
MAX_KEPT_BYTES = 100_000  # It must fit a node's command line.
_XACRO = re.compile(rb"<xacro:|\$\{|\$\((find|arg|env|optenv|eval) ")
_COMMENT = re.compile(rb"<!--.*?(-->|\Z)", re.DOTALL)
# The rest is for other programs, and <ros2_control> may hold the robot's address.
_KEPT = {
    "robot": ("link", "joint", "material"),
    "joint": ("origin", "parent", "child", "axis", "limit", "safety_controller", "mimic"),
}
_SHAPES = "geometry/box | geometry/cylinder | geometry/sphere | geometry/mesh"
reflection.on_error = lambda _: None  # It would print every tag that it does not know.


def is_topic(source: str) -> bool:
    return source.rpartition("/")[2] == "robot_description"


def read_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(MAX_FILE_BYTES + 1)


def read_urdf(path: Path) -> str:
    return essentials(read_bytes(path), str(path))


def read_topic(topic: str) -> str:
    """Read a live robot's description, in a process of its own: DDS is set up once in each."""
    command = sys.executable, "-m", "bbd_controller.ros.description", topic
    done = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL)
    if done.returncode:
        raise UserError(done.stderr.decode(errors="replace").strip().rpartition("\n")[2])
    return essentials(done.stdout, topic)


def essentials(data: bytes, source: str, of_links: tuple[str, ...] = ("inertial", "visual")) -> str:
    """Return the links, joints and materials of a URDF, as a URDF."""
    if len(data) > MAX_FILE_BYTES:
        raise UserError(f"{source} is over {MAX_FILE_BYTES:,} bytes, too large for a URDF")
    if found := _XACRO.search(_COMMENT.sub(b"", data)):
        remedy = (
            "and publish that" if is_topic(source) else "or set joints.urdf to robot_description"
        )
        raise UserError(
            f"{source} is an unexpanded xacro file (it has `{found[0].decode().strip()}`): expand "
            f"it with `xacro FILE -o robot.urdf`, {remedy}"
        )
    parser = etree.XMLParser(remove_blank_text=True, remove_comments=True, resolve_entities=False)
    try:
        root = etree.fromstring(data.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise UserError(f"{source} is not a URDF: {error.msg}") from None
    for element in root.iter(etree.Element):  # Some have a default namespace.
        element.tag = element.tag.removeprefix(f"{{{element.nsmap.get(None)}}}")
    if root.tag != "robot":
        raise UserError(f"{source} is not a URDF: it holds <{root.tag}>, and not <robot>")
    for element in (root, *root.iterfind("link"), *root.iterfind("joint")):
        element[:] = [child for child in element if child.tag in _KEPT.get(element.tag, of_links)]
    for visual in root.xpath(f"link/visual[count(geometry/*) != 1 or not({_SHAPES})]"):
        visual.getparent().remove(visual)
    etree.cleanup_namespaces(root)
    if len(kept := etree.tostring(root)) > MAX_KEPT_BYTES:
        raise UserError(f"the links and joints of {source} are over {MAX_KEPT_BYTES:,} bytes")
    return str(kept.decode())


@lru_cache(8)
def parse(urdf: str) -> Any:
    """Return urdf_parser_py's Robot, for a text from `essentials`. Raises ValueError."""
    robot = Robot()
    try:
        return robot.parse(urdf.encode())
    except Exception as error:  # The parser raises every kind, and seldom says where.
        parsed = len(robot.aggregate_order)
        parts = [] if isinstance(error, etree.XMLSyntaxError) else etree.fromstring(urdf.encode())
        where = [f"{part.tag} {part.get('name')}: " for part in parts[parsed : parsed + 1]]
        cause = getattr(error, "e", error)
        raise ValueError(f"{''.join(where)}{' '.join(str(cause).split())}") from None
