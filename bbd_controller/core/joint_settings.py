"""The `joints` section of a robot's settings."""

import json
from functools import lru_cache
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, PlainSerializer, model_validator

from bbd_controller.core import nao
from bbd_controller.core.config import Settings, Span, setting
from bbd_controller.core.joint_model import Box, JointModel
from bbd_controller.core.kinematics import Kinematics
from bbd_controller.core.urdf import MAX_KEPT_BYTES
from bbd_controller.core.yaml_text import parse_yaml

DESCRIPTION = "joints.description"  # Not for people to read.
NO_JOINTS = '<robot name="none"><link name="base_link"/></robot>'
_WIDEST_BOX_M = 20


def _parsed(value: Any) -> Any:
    return parse_yaml(value, "joints") if isinstance(value, str) else value


def _as_ranges(value: Any) -> Any:
    pairs = _parsed(value) or {}
    if not isinstance(pairs, dict) or not all(_is_pair(pair) for pair in pairs.values()):
        raise ValueError("should give a [lower, upper] for each joint, as in {elbow: [-1, 1]}")
    return tuple(pairs.items())


def _is_pair(value: Any) -> bool:
    return isinstance(value, list | tuple) and len(value) == 2


def _as_box(value: Any) -> Any:
    sides = _parsed(value) or {}
    if not isinstance(sides, dict) or not (
        sides.keys() <= {*"xyz"} and all(map(_is_pair, sides.values()))
    ):
        raise ValueError("should give a [lower, upper] for x, y or z, as in {z: [0.05, 0.6]}")
    return tuple(sides.items())


def _as_names(value: Any) -> Any:
    names = _parsed(value) or ()
    return (names,) if isinstance(names, str) else names


def _as_text(pairs: Any) -> str:
    return json.dumps(dict(pairs))


# These are written as text, because a ROS parameter cannot be a mapping or an empty list.
_Spans = tuple[tuple[str, Span], ...]
_AS_TEXT = PlainSerializer(_as_text, return_type=str, when_used="json")
_Ranges = Annotated[_Spans, BeforeValidator(_as_ranges), _AS_TEXT]
_Box = Annotated[_Spans, BeforeValidator(_as_box), _AS_TEXT]
Names = Annotated[
    tuple[str, ...],
    BeforeValidator(_as_names),
    PlainSerializer(json.dumps, return_type=str, when_used="json"),
]


class Joints(Settings):
    model: Literal["none", "nao"] = setting(
        "nao: the robot walks, and has a NAO's head and arms. Otherwise none.", default="none"
    )
    movable: bool = setting("The gate may command the joints.", default=True)
    urdf: str = setting(
        "An arm's URDF file, relative to the profile, or the topic robot_description.", default=""
    )
    description: str = setting("Set for you: the links and joints of joints.urdf.", default="")
    ranges: _Ranges = setting(
        "Narrower ranges than the URDF's, as in {elbow: [-1, 1]}.", default=()
    )
    hand: str = setting(
        "The link to keep in joints.hand_box_m. By default, the arm's end links.", default=""
    )
    hand_box_m: _Box = setting(
        "Bounds of the hand, in the root link's frame, as in {z: [0.05, 0.6]}.", default=()
    )
    controllers: Names = setting(
        "The ros2_control controllers to command, if several would fit.", default=()
    )

    @property
    def narrowed(self) -> str:
        """The limits that are set here, as text to compare and to show. Empty if there is none."""
        ranges, sides = ({n: list(s) for n, s in sorted(x)} for x in (self.ranges, self.hand_box_m))
        given = {"ranges": ranges, "hand_box_m": sides, "hand": sides and self.hand}
        return " ".join(f"joints.{key}={value}" for key, value in given.items() if value)

    @model_validator(mode="after")
    def _can_be_used(self) -> "Joints":
        if self.urdf and self.model == "nao":
            raise ValueError(
                "a NAO has a URDF of its own: put joints.urdf in another profile, for --robot"
            )
        if bool(self.urdf) != bool(self.description) or len(self.description) > MAX_KEPT_BYTES:
            raise ValueError("joints.urdf belongs in a robot's profile, for --robot")
        if self.controllers and not self.urdf:
            raise ValueError("joints.controllers is for a robot with joints.urdf")
        if (self.ranges or self.hand or self.hand_box_m) and not (self.urdf or self.model == "nao"):
            raise ValueError("joints.ranges and the hand's box are for a robot with joints.urdf")
        if any(abs(end_m) > _WIDEST_BOX_M for _, side_m in self.hand_box_m for end_m in side_m):
            raise ValueError("joints.hand_box_m should be in metres")
        try:
            joint_model(self)
        except ValueError as error:
            source = "" if str(error).startswith("joints.") else f"{self.urdf}: "
            raise ValueError(f"{source}{error}") from None
        return self


@lru_cache(16)
def joint_model(joints: Joints) -> JointModel:
    is_nao, sides_m = joints.model == "nao", dict(joints.hand_box_m)
    kinematics = nao.MODEL.kinematics if is_nao else Kinematics(joints.description or NO_JOINTS)
    box_m: Box = tuple(sides_m.get(axis, (-1e6, 1e6)) for axis in "xyz") if sides_m else ()
    ranges = [(name, *span) for name, span in joints.ranges]
    return JointModel(kinematics, ranges, joints.hand, box_m, nao.MODEL.envelopes * is_nao)
