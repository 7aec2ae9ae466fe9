"""`bbd doctor --robot ros`: chooses a profile's values from a survey of a live robot."""

import math
import os
from collections.abc import Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from bbd_controller.cli.draft_text import Entry, guessed
from bbd_controller.core.base_geometry import BaseGeometry, measure_base
from bbd_controller.core.config import bounds, leaves
from bbd_controller.core.errors import UserError
from bbd_controller.core.profile import ANY_ARM, Profile
from bbd_controller.core.urdf import is_topic
from bbd_controller.safety.controllers import checked, controller_problem
from bbd_controller.safety.scans import defect
from bbd_controller.view.mesh_files import MeshError, find_mesh
from bbd_controller.view.meshes import read_mesh

if TYPE_CHECKING:
    from bbd_controller.ros.survey import Survey

_Entries = Iterator[tuple[str, Entry]]
_FIELDS = dict(leaves(Profile))
_GUESSED_RADIUS_M, _BOX_M = 0.35, 0.15
_CAUTIOUS = "A cautious default."
_LIMITS = {  # Each with the parameters by which a ros2_control base may set a lower one.
    "linear_mps": (0.2, ["linear.x.max_velocity", "linear.y.max_velocity"]),
    "angular_radps": (1.5, ["angular.z.max_velocity"]),
    "linear_mps2": (0.5, ["linear.x.max_acceleration", "linear.y.max_acceleration"]),
    "angular_radps2": (5.0, ["angular.z.max_acceleration"]),
}
_MARGINS = {"clearance_m": 0.2, "command_timeout_s": 0.2, "sensor_timeout_s": 0.5}


class _Drive(NamedTuple):
    """The names of the parameters of a kind of base."""

    kinematics: str
    telling: str  # No other kind has this one.
    track: str
    wheel_radius: str
    timeout: str


_DRIVES = (  # diff_drive_controller, turtlebot3_node, mecanum_ and omni_wheel_drive_controller.
    _Drive(
        "differential", "wheel_separation", "wheel_separation", "wheel_radius", "cmd_vel_timeout"
    ),
    _Drive("differential", "wheels.separation", "wheels.separation", "wheels.radius", ""),
    _Drive(
        "holonomic", "kinematics.wheels_radius", "", "kinematics.wheels_radius", "reference_timeout"
    ),
    _Drive("holonomic", "wheel_offset", "", "wheel_radius", "cmd_vel_timeout"),
)


class Draft:
    """`entries` are by dotted key, and `warnings` say what could not be read."""

    def __init__(self, survey: "Survey", given: Mapping[str, Any]) -> None:
        self._survey, self._has_base = survey, "cmd_vel" in survey.topics
        self._has_arm = self._finds_arm() or "joints.urdf" in given
        if self._has_arm and survey.description_problem:
            raise UserError(_without_joints(survey))
        self.warnings: list[str] = []
        self._geometry = self._measure() if self._has_base else BaseGeometry()
        nodes = survey.parameters.items()
        self._node, self._numbers, self._drive = next(
            ((node, own, each) for node, own in nodes for each in _DRIVES if each.telling in own),
            ("", {}, _Drive("", "", "", "", "")),
        )
        self.entries = dict(self._general())
        if self._has_base:
            self.entries |= dict((*self._base(), *self._body(), *self._lidar(), *self._limits()))
        if self._has_arm:
            self.entries |= dict(self._arm())
        self.entries |= {key: Entry(value, "As you gave it.") for key, value in given.items()}
        if "joints.urdf" in given:  # The draft may be in another folder.
            self.entries["joints.urdf"] = Entry(survey.description_source, "As you gave it.")

    @property
    def subject(self) -> str:
        parts = ["a base"] * self._has_base + ["an arm"] * self._has_arm
        return f"{' with '.join(parts)} in the namespace {self._survey.profile.namespace}"

    def _finds_arm(self) -> bool:
        """A base may have controllers of other joints, such as those of its wheels' speeds."""
        survey = self._survey
        for each in survey.controllers:
            of_names = checked(each._replace(defect=""), survey.profile.joint_model).defect
            if each.takes_trajectory or each.defect == of_names:
                return True
        if not self._has_base and "odom" in survey.topics:
            raise UserError(
                f"{survey.profile.full_name('odom')} is published, but nothing subscribes to a "
                "cmd_vel: start the base's controller, or give --set topics.cmd_vel=NAME"
            )
        return not self._has_base

    def _measure(self) -> BaseGeometry:
        survey, source = self._survey, self._survey.description_source
        try:
            if survey.description:
                return measure_base(
                    survey.description, source, survey.positions, partial(mesh_vertices, source)
                )
            self.warnings.append(survey.description_problem)
        except UserError as error:
            self.warnings.append(str(error))
        except ValueError as error:
            self.warnings.append(f"{source}: {error}")
        return BaseGeometry()

    def _general(self) -> _Entries:
        survey = self._survey
        name = self._geometry.name
        name = survey.profile.joint_model.kinematics.parsed.name if self._has_arm else name
        if name:
            yield "summary", Entry(name[:60], f"The robot's name in {survey.description_source}.")
        yield "namespace", Entry(survey.profile.namespace, "Where its topics are.")
        if survey.on_sim_time:
            yield "base.use_sim_time", Entry(True, "Its messages are stamped by /clock.")
        unused = ["joint_states"] * (not self._has_arm) + ["odom", "scan"] * (not self._has_base)
        for key, (topic, node, others, is_sure) in survey.topics.items():
            source = f"{node} {'subscribes to' if key == 'cmd_vel' else 'publishes'} it."
            source += f" There is also {', '.join(others)}." * bool(others)
            if key == "cmd_vel" and others and self._node not in ("", node):
                source, is_sure = f"{source} Keep it only if it leads to {self._node}.", False
            if key not in unused:
                yield f"topics.{key}", (Entry if is_sure else guessed)(topic, source)

    def _base(self) -> _Entries:
        name = self._drive.timeout
        remedy = "Make it true only once you have seen the base stop when its commands end."
        if (timeout_s := self._numbers.get(name)) is not None:
            remedy = f"{remedy} {self._node} has {name} {timeout_s:g}"
            remedy += "." if timeout_s > 0 else ", which must be raised first."
        yield "base.stops_by_itself", Entry(False, remedy)

    def _parameter(self, name: str) -> tuple[float, str]:
        return self._numbers.get(name, math.nan), f"The parameter {name} of {self._node}."

    def _body(self) -> _Entries:
        drive, geometry = self._drive, self._geometry
        in_urdf = f"From the wheels in {self._survey.description_source}."
        if drive.kinematics:
            source = f"{self._node} has the parameter {drive.telling}."
            yield "body.kinematics", Entry(drive.kinematics, source)
        else:
            remedy = "Make it holonomic if it travels sideways. It must turn on the spot."
            yield "body.kinematics", guessed("differential", remedy)
        yield "body.radius_m", self._radius()
        yield _first_valid(
            "body.track_m",
            guessed(0.4, "Measure the distance between the wheels."),
            self._parameter(drive.track),
            (geometry.track_m, in_urdf),
        )
        yield _first_valid(
            "body.wheel_radius_m",
            guessed(0.05, "Measure a wheel's radius."),
            self._parameter(drive.wheel_radius),
            (geometry.wheel_radius_m, in_urdf),
        )

    def _radius(self) -> Entry:
        source, geometry = self._survey.description_source, self._geometry
        radius_m = round(geometry.radius_m + 0.0005, 3)  # Upwards.
        remedy = "Measure from the middle of the axle to the farthest corner."
        if not _is_valid("body.radius_m", radius_m):
            return guessed(_GUESSED_RADIUS_M, remedy)
        if geometry.unread:
            remedy += (
                f" It is at least {radius_m:g}; the mesh of {geometry.unread[0]} was not read."
            )
            return guessed(max(radius_m, _GUESSED_RADIUS_M), remedy)
        arm = ", with the arm as it is now" * self._has_arm
        return Entry(radius_m, f"To the farthest shape in {source}{arm}.")

    def _lidar(self) -> _Entries:
        survey, scan = self._survey, self._survey.scan
        if "scan" not in survey.topics:
            remedy = "No LaserScan is published, so nothing would stop it at an obstacle."
            yield "lidar.fitted", guessed(False, remedy)
            return
        yield "lidar.fitted", Entry(True, "Its topic has a publisher.")
        mount, source, problem = survey.mount
        values = {f"lidar.{key}": value for key, value in mount._asdict().items()} if mount else {}
        if values and all(_is_valid(key, value) for key, value in values.items()):
            for key, value in values.items():
                yield key, Entry(value, f"The scan's frame in {source}.")
        else:
            remedy = "Publish the scan's frame, or give forward_m, left_m and yaw_rad."
            yield "lidar.yaw_rad", guessed(0, problem or remedy, is_set=False)
        if scan is None or defect(scan):
            return
        for key, value in {
            "lidar.rate_hz": max(round(survey.scan_hz, 1), 1 / _MARGINS["sensor_timeout_s"]),
            "lidar.rays": len(scan.ranges_m),
            "lidar.min_range_m": scan.min_m,
            "lidar.max_range_m": scan.max_m,
        }.items():
            comment = "From its scans, for simulation."
            if key == "lidar.rate_hz" and value > round(survey.scan_hz, 1):
                comment = "The least that the gate takes. Its scans came more slowly."
            if _is_valid(key, value):
                yield key, Entry(value, comment)

    def _limits(self) -> _Entries:
        for name, (cautious, parameters) in _LIMITS.items():
            key = f"limits.{name}"
            own = [each for each in map(self._parameter, parameters) if _is_valid(key, each[0])]
            value, source = min(own, default=(math.inf, ""))
            allowed = f" {self._node} allows {value:g}." * bool(own)
            entry = (
                Entry(value, source) if value <= cautious else Entry(cautious, _CAUTIOUS + allowed)
            )
            yield key, entry
            if name == "linear_mps":
                yield "body.top_speed_mps", Entry(entry.value, "As limits.linear_mps.")
        yield from ((f"limits.{key}", Entry(value, _CAUTIOUS)) for key, value in _MARGINS.items())

    def _arm(self) -> _Entries:
        survey, model = self._survey, self._survey.profile.joint_model
        source = "Read from the robot each time. To train or simulate without it, name a file."
        yield "joints.urdf", Entry("robot_description", source)
        usable = [each for each in survey.controllers if not each.defect]
        joints = [name for each in usable or survey.controllers for name in each.joints]
        names = [each.name for each in usable]
        if problem := controller_problem(survey.controllers, joints or list(model.joints)[:1]):
            yield "joints.controllers", guessed(["NAME"], f"{problem}.", is_set=False)
        else:
            others = [f" {c.name} {c.defect}." for c in survey.controllers if c.defect]
            source = "".join(["They take positions for joints of the URDF.", *others])
            yield "joints.controllers", Entry(names, source)
        remedy = "Without a box, nothing keeps the hand off the table."
        box_m = {"z": [0.05, 0.6]}
        if model.hands and all(
            math.isfinite(survey.positions.get(n, math.nan)) for n in model.hand_joints
        ):
            hands_m = model.hands_m({name: survey.positions[name] for name in model.hand_joints})
            box_m = {
                axis: [round(min(at_m) - _BOX_M, 2), round(max(at_m) + _BOX_M, 2)]
                for axis, at_m in zip("xyz", hands_m.T.tolist(), strict=True)
            }
            remedy += f" This one reaches {_BOX_M:g} m from where the hand is now."
        yield "joints.hand_box_m", guessed(box_m, remedy, is_set=False)
        yield from ((key, Entry(value, _CAUTIOUS)) for key, value in ANY_ARM.items())


def mesh_vertices(source: str, mesh: str) -> np.ndarray | None:
    """Return None if the mesh cannot be read. `source` is the URDF's file or topic."""
    try:
        parts = read_mesh(find_mesh(mesh, "" if is_topic(source) else os.path.dirname(source)))
    except MeshError:
        return None
    return np.vstack([each.vertices_m for each in parts.values()])


def _without_joints(survey: "Survey") -> str:
    if survey.description:
        return f"{survey.description_problem}. Here, --set gives any key of the draft"
    return (
        f"{survey.description_problem}, so the arm's joints are unknown: start "
        "robot_state_publisher, or give --set joints.urdf=FILE"
    )


def _is_valid(key: str, value: float) -> bool:
    low, high = bounds(_FIELDS[key]) or (-math.inf, math.inf)
    return low <= value <= high


def _first_valid(key: str, otherwise: Entry, *found: tuple[float, str]) -> tuple[str, Entry]:
    return key, next((Entry(*each) for each in found if _is_valid(key, each[0])), otherwise)
