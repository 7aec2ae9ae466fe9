"""Finds a robot's joints among the names that a file, or another arm, gives them."""

import re
from collections import defaultdict
from collections.abc import Iterable

from bbd_controller.core.joint_model import JointModel

PREFIX_SETTING = "demonstrations.prefix"
_SEPARATOR = re.compile(r"[\W_]")
_LONGEST_NAME = 200


def plain(name: str) -> str:
    """Return a name without case or separators, so that `R elbow yaw` matches RElbowYaw."""
    return _SEPARATOR.sub("", name.casefold())


def _splits(name: str) -> list[tuple[str, str]]:
    ends = [0, *(found.end() for found in _SEPARATOR.finditer(name[:_LONGEST_NAME]))]
    return [(name[:end], name[end:]) for end in ends]


class JointNames:
    """A name may have a prefix before the robot's name, or in place of the robot's prefix."""

    def __init__(self, model: JointModel) -> None:
        starts = [{start for start, _ in _splits(joint)} for joint in model.joints]
        shared = max(set.intersection(*starts), key=len) if len(starts) > 1 else ""
        joints = [name for name, joint in model.kinematics.joints.items() if joint.kind != "fixed"]
        self._joints = {plain(joint.removeprefix(shared)): joint for joint in joints}
        self._joints |= {plain(joint): joint for joint in joints} | {j: j for j in joints}
        self._commanded = model.joints

    def find(self, name: str, prefix: str = "") -> tuple[str, str]:
        """Return a name's prefix, and its joint, which may be a mimic; or nothing."""
        for start, rest in _splits(name) if name.startswith(prefix) else ():
            joint = self._joints.get(rest) or self._joints.get(plain(rest))
            if joint and len(start) >= len(prefix):
                return start, joint
        return "", ""

    def match(self, names: Iterable[str], prefix: str = "") -> dict[str, str]:
        """Return the joint of each name that has the commonest prefix, which begins with `prefix`.

        Raises ValueError if two prefixes would do as well.
        """
        groups: dict[str, dict[str, str]] = defaultdict(dict)
        for name in names:
            start, joint = self.find(name, prefix)
            if joint in self._commanded:
                groups[start][name] = joint
        most = max(map(len, groups.values()), default=0)
        best = sorted(start for start, group in groups.items() if len(group) == most)
        if len(best) > 1 and best[0] != prefix:
            raise ValueError(
                f"the joints are there under {' and '.join(map(repr, best[:4]))}: choose with "
                f"--set {PREFIX_SETTING}={best[0]}"
            )
        return groups[best[0]] if best else {}
