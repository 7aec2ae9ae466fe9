"""A real robot's profile: its body, its connection, and the nodes that run with its gate."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import field_validator, model_validator

from bbd_controller.core import namespaces
from bbd_controller.core.config import Settings, read_assignments, read_file, setting, validate
from bbd_controller.core.equipment import Equipment
from bbd_controller.core.errors import UserError, unknown
from bbd_controller.core.files import share_dir, user_path
from bbd_controller.core.joint_settings import DESCRIPTION
from bbd_controller.core.nao_address import read_address
from bbd_controller.core.robot import RobotSettings, is_simulated
from bbd_controller.core.signals import LidarMount
from bbd_controller.core.urdf import is_topic, read_topic, read_urdf

LIVE_ROBOT = "ros"  # For `bbd doctor`: whatever robot is in the ROS graph.
# A real robot need not describe its lidar: the scans and their frame do.
_ANY_LIDAR = {
    "lidar.forward_m": 0,
    "lidar.yaw_rad": 0,
    "lidar.rate_hz": 10,
    "lidar.rays": 360,
    "lidar.min_range_m": 0,
    "lidar.max_range_m": 10,
}
# A profile with a URDF starts from these. An arm can be far stronger than a NAO.
ANY_ARM = {
    "limits.joint_radps": 0.5,
    "limits.joint_mps": 0.05,
    "limits.approach_radps": 0.2,
    "limits.following_error_rad": 0.15,
}
# And from these if it has no `body`. The sizes and speeds have no effect.
_NO_BASE = {
    "body.kinematics": "fixed",
    **dict.fromkeys(("body.radius_m", "body.track_m", "body.wheel_radius_m"), 0.1),
    **dict.fromkeys(("body.top_speed_mps", "limits.linear_mps", "limits.angular_radps"), 0.001),
    **dict.fromkeys(("limits.linear_mps2", "limits.angular_radps2"), 0.001),
    "lidar.fitted": False,
    "limits.clearance_m": 0.2,
    "limits.command_timeout_s": 0.2,
    "limits.sensor_timeout_s": 0.5,
}
_MOUNT_KEYS = {f"lidar.{name}" for name in LidarMount._fields}


class Base(Settings):
    driver: Literal["ros", "create2", "arduino", "nao"] = setting(
        "Our driver for the base, or ros if the base has a ROS node of its own.", default="ros"
    )
    address: str = setting("The serial port, or the NAO's host, for our driver.", default="")
    stops_by_itself: bool = setting(
        "The ROS base has a command time-out. Never claim one that it lacks.", default=False
    )
    allow_no_timeout: bool = setting(
        "Drive a base that nothing could stop if its cable or link were lost.", default=False
    )
    prefers_added_camera: bool = setting(
        "If camera/image_raw is published, take it and not topics.camera.", default=False
    )
    use_sim_time: bool = setting("Follow the /clock of Gazebo or Webots.", default=False)


class Topics(Settings):
    """Each is named within the robot's namespace, unless it begins with a slash."""

    cmd_vel: str = setting(
        "The topic on which the base takes Twist or TwistStamped.", default="cmd_vel"
    )
    odom: str = setting("The topic of the base's Odometry.", default="odom")
    scan: str = setting("The topic of the lidar's LaserScan.", default="scan")
    range: str = setting("The topic of the Range to the beacon.", default="beacon/range")
    camera: str = setting(
        "The topic of a camera's Image or CompressedImage.", default="camera/image_raw"
    )
    joint_states: str = setting("The topic of the robot's JointState.", default="joint_states")
    leader: str = setting("The topic of a leader arm's JointState.", default="leader/joint_states")

    @field_validator("*")
    @classmethod
    def _is_a_name(cls, name: str) -> str:
        absolute = "/" + name.removeprefix("/")
        if not namespaces.is_ros_name(name) or namespaces.is_in_simulation(absolute):
            raise ValueError(f"should be a topic's name outside {namespaces.SIMULATION_NAMESPACE}")
        return name


class Profile(Equipment, RobotSettings):
    summary: str = setting("One line for `bbd list`.", default="")
    namespace: str = setting("The namespace of the robot's topics.", default="/")
    base: Base
    topics: Topics

    @model_validator(mode="after")
    def _can_be_reached(self) -> "Profile":
        namespaces.absolute_namespace(self.namespace)  # Refuses a bad name, or a simulation's.
        if self.has_driver and not self.base.address:
            place = "port" if self.is_serial else "host"
            raise ValueError(f"the {self.base.driver} driver needs a {place}: give --address")
        if not self.has_driver and self.base.address:
            raise ValueError(
                "--address is for serial bases and `nao`; ROS finds this robot by ROS_DOMAIN_ID"
            )
        if self.has_driver and self.body.is_holonomic:
            raise ValueError(
                f"the {self.base.driver} driver cannot travel sideways: body.kinematics can be "
                "holonomic only with base.driver ros"
            )
        if self.has_driver and not self.has_base:
            raise ValueError(f"the {self.base.driver} driver is for a base: describe its `body`")
        if self.has_driver and self.base.use_sim_time:
            raise ValueError("use_sim_time is for Gazebo and Webots, not for our own drivers")
        if (self.joints.model == "nao") != (self.base.driver == "nao"):
            raise ValueError(
                "base.driver and joints.model should both be nao, or neither: only our own driver "
                "can stop a NAO whose link is lost"
            )
        if self.base.driver == "nao":
            read_address(self.base.address)  # Here, since an error in one key repeats its value.
        return self

    @property
    def absolute_namespace(self) -> str:
        return namespaces.absolute_namespace(self.namespace)

    @property
    def lidar_mount(self) -> LidarMount | None:
        return self.lidar.mount if self.lidar.mount_known else None

    @property
    def has_open_space(self) -> bool:
        return self.lidar.open_space or self.base.use_sim_time

    @property
    def has_driver(self) -> bool:
        return self.base.driver != "ros"

    @property
    def is_serial(self) -> bool:
        return self.has_driver and self.base.driver != "nao"

    @property
    def uses_nao_microphones(self) -> bool:
        """Whether audio comes from the NAO's own microphones."""
        return self.base.driver == "nao" and not self.devices.microphone

    @property
    def needs_onboard(self) -> bool:
        """Whether the gate must run on the robot, because the base has no command timeout."""
        is_safe = self.has_driver or self.base.stops_by_itself or self.base.allow_no_timeout
        return self.has_base and not is_safe

    @property
    def needs_odometry(self) -> bool:
        """Whether the gate relies on odometry for the base's liveness and clock."""
        is_needed = self.base.stops_by_itself or not self.lidar.fitted
        return self.has_base and not self.has_driver and is_needed

    @property
    def remappings(self) -> dict[str, str]:
        """Return the robot's name for each topic that does not have the default name."""
        ours = {key: field.default for key, field in Topics.model_fields.items()}
        return {ours[key]: theirs for key, theirs in self.topics if theirs != ours[key]}

    def full_name(self, topic: str) -> str:
        name = self.remappings.get(topic, topic)
        return name if name.startswith("/") else f"{self.absolute_namespace.rstrip('/')}/{name}"


def shipped_robots() -> list[str]:
    return sorted(path.stem for path in (share_dir() / "config" / "robots").glob("*.yaml"))


def profile_file(robot: str) -> Path:
    if robot in shipped_robots():
        return share_dir() / "config" / "robots" / f"{robot}.yaml"
    if is_simulated(robot):
        raise UserError(f"{robot} is a simulation, and this needs a real robot's profile")
    if robot == LIVE_ROBOT:
        raise UserError(
            f"this needs a profile: `bbd doctor --robot {robot} --out my_robot.yaml` drafts one"
        )
    if Path(robot).suffix.lower() in (".urdf", ".xacro"):
        raise UserError(
            f"a robot is a YAML profile: make one that holds `joints: {{urdf: {robot}}}`"
        )
    if Path(robot).suffix or "/" in robot:
        return user_path(robot)
    raise unknown("robot", robot, ["sim", *shipped_robots()])


def namespace_of(robot: str) -> str:
    """Return a profile's namespace. It needs no URDF, so nothing can delay or refuse a stop."""
    return _checked_namespace(read_file(profile_file(robot), Profile))


def _checked_namespace(values: Mapping[str, Any]) -> str:
    try:
        return namespaces.absolute_namespace(str(values.get("namespace", "/")))
    except ValueError as error:
        raise UserError(str(error)) from None


def load_profile(robot: str, assignments: Sequence[str] = ()) -> Profile:
    """Return a robot's profile, with its `body`, `limits`, `lidar`, `base` and `topics`.

    Args:
        robot: A shipped name or a file.
        assignments: Changes, each as "KEY=VALUE".
    """
    path = profile_file(robot)
    written, typed = read_file(path, Profile), read_assignments(assignments, Profile)
    if "topics.camera" in typed:
        written["base.prefers_added_camera"] = False
    values = {"lidar.mount_known": False} | with_mount_known(written) | with_mount_known(typed)
    for key in {"joints.ranges", "joints.hand_box_m"} & written.keys() & typed.keys():
        if isinstance(written[key], dict) and isinstance(typed[key], dict):
            values[key] = written[key] | typed[key]  # The file's other limits still hold.
    if values.get("joints.urdf"):
        values = _with_urdf(values, Path() if "joints.urdf" in typed else path.parent)
    profile = validate(_ANY_LIDAR | values, Profile)
    if "namespace" in typed:
        _refuse_other_robots_topics(profile, written, typed)
    return profile


def _with_urdf(values: dict[str, Any], folder: Path) -> dict[str, Any]:
    if not isinstance(name := values["joints.urdf"], str):
        raise UserError("joints.urdf should be one file, or robot_description")
    if is_topic(name):
        namespace = _checked_namespace(values).rstrip("/")
        description = read_topic(name if name.startswith("/") else f"{namespace}/{name}")
    else:
        name = str((folder / user_path(name)).absolute())
        description = read_urdf(Path(name))
    is_sized = any(key.startswith("body.") for key in values)
    has_base = is_sized and values.get("body.kinematics") != "fixed"
    found = {"joints.urdf": name, DESCRIPTION: description}
    return ANY_ARM | ({} if has_base else _NO_BASE) | values | found


def with_mount_known(values: Mapping[str, Any]) -> dict[str, Any]:
    """Set `lidar.mount_known` if the values give any part of the lidar's mount."""
    return {**({"lidar.mount_known": True} if _MOUNT_KEYS & values.keys() else {}), **values}


def _refuse_other_robots_topics(
    profile: Profile, written: Mapping[str, Any], typed: Mapping[str, Any]
) -> None:
    """Refuse an absolute topic that would still address the robot in the file's namespace."""
    namespace = profile.absolute_namespace
    if namespace.strip("/") == str(written.get("namespace", "/")).strip("/"):
        return
    for name in ("cmd_vel", "odom", "scan", "joint_states"):
        topic, key = getattr(profile.topics, name), f"topics.{name}"
        is_outside = topic.startswith("/") and not topic.startswith(f"{namespace.rstrip('/')}/")
        if is_outside and key not in typed:
            raise UserError(
                f"{key} is {topic} in the profile, which is outside the namespace {namespace}: "
                f"make it relative there, or give --set {key}=..."
            )
