"""A URDF's tree of joints, and its forward kinematics.

A position is in radians, or in metres for a prismatic joint.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache, cached_property, reduce
from typing import Any, NamedTuple

import numpy as np

from bbd_controller.core.urdf import parse

_KINDS = "fixed", "revolute", "continuous", "prismatic"
_IDENTITY = np.eye(4)
_IDENTITY.flags.writeable = False


class Mimic(NamedTuple):
    leader: str
    multiplier: float
    offset: float


class Joint(NamedTuple):
    name: str
    kind: str  # One of _KINDS.
    parent: str
    child: str
    origin: np.ndarray  # The child's 4 x 4 pose in the parent, at a position of zero.
    axis: np.ndarray  # Of length 1, in the child's frame.
    mimic: Mimic | None


def placed(offset_m: Sequence[float], axis: int, angle_rad: float) -> np.ndarray:
    """Return the 4 x 4 transform of a translation, and then a rotation about x, y or z."""
    frame, cos, sin = _IDENTITY.copy(), math.cos(angle_rad), math.sin(angle_rad)
    frame[0, 3], frame[1, 3], frame[2, 3] = offset_m
    first, second = (axis + 1) % 3, (axis + 2) % 3
    frame[first, first] = frame[second, second] = cos
    frame[second, first], frame[first, second] = sin, -sin
    return frame


def pose_of(origin: Any) -> np.ndarray:
    """Return the 4 x 4 transform of a parsed <origin>, which may be None."""
    xyz_m, rpy_rad = (getattr(origin, name, None) or (0, 0, 0) for name in ("xyz", "rpy"))
    return transform(xyz_m, rpy_rad)


def transform(xyz_m: Sequence[float], rpy_rad: Sequence[float]) -> np.ndarray:
    """Return the 4 x 4 transform of a place, and of a roll, pitch and yaw about fixed axes."""
    if not np.isfinite([*xyz_m, *rpy_rad]).all():
        raise ValueError("an origin is not finite")
    roll_rad, pitch_rad, yaw_rad = rpy_rad
    turned = placed((0, 0, 0), 1, pitch_rad) @ placed((0, 0, 0), 0, roll_rad)
    return np.asarray(placed(xyz_m, 2, yaw_rad) @ turned)


def _joint(parsed: Any) -> Joint:
    name, mimic = parsed.name, parsed.mimic if parsed.type != "fixed" else None
    if parsed.type not in _KINDS:
        raise ValueError(f"joint {name} is {parsed.type}, and only {', '.join(_KINDS)} are handled")
    axis = np.array(parsed.axis if parsed.axis and parsed.type != "fixed" else (1, 0, 0), float)
    if not 0 < (length := math.hypot(*axis)) < math.inf:
        raise ValueError(f"the axis of joint {name} has no direction")
    if mimic:
        multiplier = 1.0 if mimic.multiplier is None else mimic.multiplier
        mimic = Mimic(mimic.joint, multiplier, mimic.offset or 0.0)
        if not math.isfinite(mimic.multiplier + mimic.offset):
            raise ValueError(f"the mimic of joint {name} is not finite")
    origin = pose_of(parsed.origin)
    return Joint(name, parsed.type, parsed.parent, parsed.child, origin, axis / length, mimic)


def _terms(joint: Joint) -> np.ndarray:
    """Return A, B and C of the child's pose A + B cos q + C sin q; or A + C q if it slides."""
    fixed, by_cos, by_sin = np.eye(4), np.zeros((4, 4)), np.zeros((4, 4))
    if joint.kind == "prismatic":
        by_sin[:3, 3] = joint.axis
    elif joint.kind != "fixed":
        fixed[:3, :3] = np.outer(joint.axis, joint.axis)
        by_cos[:3, :3] = np.eye(3) - fixed[:3, :3]
        by_sin[:3, :3] = np.cross(np.eye(3), joint.axis)
    return np.array([joint.origin @ fixed, joint.origin @ by_cos, joint.origin @ by_sin])


class Kinematics:
    """`positions` are by joint name. One that is missing is zero, and mimic joints follow."""

    def __init__(self, urdf: str) -> None:
        """Raises ValueError for a description that is not one tree of known joints."""
        self.urdf, self.parsed = urdf, parse(urdf)
        joints = [_joint(each) for each in self.parsed.joints]
        self.links: list[str] = [link.name for link in self.parsed.links]
        self.root = _root(self.links, joints)
        below = defaultdict(list)
        for joint in reversed(joints):
            below[joint.parent].append(joint)
        self.joints: dict[str, Joint] = {}  # Depth first, from the root.
        pending = below[self.root]
        while pending:
            joint = pending.pop()
            self.joints[joint.name] = joint
            pending += below[joint.child]
        if loose := [joint.name for joint in joints if joint.name not in self.joints]:
            raise ValueError(f"joint {loose[0]} is part of a loop")
        self.joints = {n: j._replace(mimic=self._leader(j)) for n, j in self.joints.items()}
        self._above = {joint.child: joint for joint in self.joints.values()}
        self._terms = {name: _terms(joint) for name, joint in self.joints.items()}
        self.chain, self._plans = cache(self._chain), cache(self._plan)

    def _leader(self, joint: Joint) -> Mimic | None:
        """Follow a mimic of a mimic to the joint that leads both."""
        mimic, seen = joint.mimic, {joint.name}
        while mimic:
            leader = self.joints.get(mimic.leader)
            if leader is None or leader.kind == "fixed" or leader.name in seen:
                raise ValueError(f"joint {joint.name} mimics {mimic.leader}, which cannot lead it")
            if not leader.mimic:
                break
            seen.add(leader.name)
            name, multiplier, offset = leader.mimic
            offset = mimic.multiplier * offset + mimic.offset
            mimic = Mimic(name, mimic.multiplier * multiplier, offset)
        return mimic

    def _chain(self, link: str, base: str = "") -> tuple[Joint, ...]:
        """Return the joints from `base`, by default the root, out to a link."""
        joints = []
        while link != (base or self.root):
            joints.append(self._above[link])
            link = joints[-1].parent
        return tuple(reversed(joints))

    @cached_property
    def reach_m(self) -> float:
        """No link's origin gets farther from the root than this."""
        reaches_m = {self.root: 0.0}
        for joint in self.joints.values():
            limit = self.parsed.joint_map[joint.name].limit
            slide_m = max(-limit.lower, limit.upper) if limit and joint.kind == "prismatic" else 0
            length_m = math.hypot(*joint.origin[:3, 3]) + slide_m
            reaches_m[joint.child] = reaches_m[joint.parent] + length_m
        return max(reaches_m.values())

    def position(self, joint: Joint, positions: Mapping[str, float]) -> float:
        if joint.mimic:
            leader, multiplier, offset = joint.mimic
            return multiplier * positions.get(leader, 0.0) + offset
        return positions.get(joint.name, 0.0)

    def local_frame(self, joint: Joint, positions: Mapping[str, float]) -> np.ndarray:
        """Return the 4 x 4 pose of a joint's child in its parent."""
        return np.asarray(self._local_frames([joint], self._terms[joint.name], [positions])[0, 0])

    def _local_frames(
        self, joints: Sequence[Joint], terms: np.ndarray, postures: Sequence[Mapping[str, float]]
    ) -> np.ndarray:
        """Return (joint, posture, 4, 4). `terms` has those of `_terms` for each joint."""
        factors: list[float] = []
        for joint in joints:
            is_fixed, slides = joint.kind == "fixed", joint.kind == "prismatic"
            for positions in postures:
                at = 0.0 if is_fixed else self.position(joint, positions)
                factors += (1.0, 0.0, at) if slides else (1.0, math.cos(at), math.sin(at))
        scaled = terms * np.array(factors, float).reshape(-1, len(postures), 3, 1, 1)
        return np.asarray(scaled[:, :, 0] + scaled[:, :, 1] + scaled[:, :, 2])

    def _plan(self, links: tuple[str, ...], base: str) -> tuple[list[Joint], np.ndarray]:
        """Return the joints on the way to those links, each after its parent, and their terms."""
        chains = [self.chain(link, base) for link in links] or [tuple(self.joints.values())]
        joints = {joint.name: joint for chain in chains for joint in chain}
        return [*joints.values()], np.reshape([self._terms[n] for n in joints], (-1, 1, 3, 4, 4))

    def frame(self, link: str, positions: Mapping[str, float], base: str = "") -> np.ndarray:
        """Return a link's 4 x 4 pose in `base`, which is by default the root link."""
        return self.frames(positions, (link,), base)[link]

    def frames(
        self, positions: Mapping[str, float], links: tuple[str, ...] = (), base: str = ""
    ) -> dict[str, np.ndarray]:
        """Return the poses of `links` and of those on the way to them; by default, of all."""
        (joints, terms), poses = self._plans(links, base), {base or self.root: _IDENTITY}
        local_frames = self._local_frames(joints, terms, [positions])[:, 0]
        for joint, local in zip(joints, local_frames, strict=True):
            poses[joint.child] = poses[joint.parent].dot(local)
        return poses

    def path(
        self, link: str, postures: Sequence[Mapping[str, float]], base: str = ""
    ) -> np.ndarray:
        """Return a link's `frame` in each of one or more postures, faster than one by one."""
        start = np.broadcast_to(_IDENTITY, (len(postures), 4, 4))
        return reduce(np.matmul, self._local_frames(*self._plans((link,), base), postures), start)


def _root(links: Sequence[str], joints: Sequence[Joint]) -> str:
    children = [joint.child for joint in joints]
    for names, problem in (
        (links, "there are two links named"),
        ([joint.name for joint in joints], "there are two joints named"),
        (children, "two joints have the child"),
    ):
        for name, count in Counter(names).items():
            if count > 1:
                raise ValueError(f"{problem} {name}")
    for joint in joints:
        for link in {joint.parent, joint.child}.difference(links):
            raise ValueError(f"joint {joint.name} names the link {link}, which is not there")
    if len(roots := sorted({*links}.difference(children))) != 1:
        raise ValueError(f"it should have one root link, not {', '.join(roots[:5]) or 'none'}")
    return roots[0]
