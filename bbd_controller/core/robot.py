"""A robot's settings: its body, lidar and joints, and the limits that the gate enforces."""

from typing import Literal

from pydantic import model_validator

from bbd_controller.core.config import Count, Settings, setting
from bbd_controller.core.joint_model import JointModel
from bbd_controller.core.joint_settings import Joints, joint_model
from bbd_controller.core.signals import LidarMount

MAX_RAYS = 20_000
_UNLIMITED_REVERSE_M = 1000


class BodySettings(Settings):
    radius_m: float = setting("Radius of the footprint about the middle of the axle.", 0.01, 2)
    track_m: float = setting("Distance between the wheels.", 0.01, 2)
    wheel_radius_m: float = setting("Radius of a wheel.", 0.005, 1)
    top_speed_mps: float = setting("Speed of a wheel at a motor output of 1.", 0.001, 5)
    kinematics: Literal["differential", "holonomic", "fixed"] = setting(
        "How the base moves. holonomic: also sideways. fixed: an arm with no base.",
        default="differential",
    )

    @property
    def is_holonomic(self) -> bool:
        return self.kinematics == "holonomic"


class Lidar(Settings):
    fitted: bool = setting(
        "The gate requires scans. If false, it uses them only once one has arrived.", default=True
    )
    forward_m: float = setting("How far ahead of the axle the lidar sits.", -2, 2)
    left_m: float = setting("How far left of the robot's centre line the lidar sits.", -2, 2, 0.0)
    yaw_rad: float = setting("Direction of a scan's zero angle, anticlockwise from forward.", -7, 7)
    upside_down: bool = setting("A scan's angles run clockwise, seen from above.", default=False)
    mount_known: bool = setting(
        "forward_m, left_m, yaw_rad and upside_down describe the real robot's lidar.", default=True
    )
    open_space: bool = setting(
        "Accept a real scan with no return at all, as in a large open space.", default=False
    )
    rate_hz: float = setting("Scans a second in simulation.", 0.5, 100)
    rays: Count = setting("Rays of a simulated scan.", 8, MAX_RAYS)
    min_range_m: float = setting("Shortest range of a simulated scan.", 0, 1)
    max_range_m: float = setting("Longest range of a simulated scan.", 1, 100)

    @property
    def mount(self) -> LidarMount:
        return LidarMount(self.forward_m, self.left_m, self.yaw_rad, self.upside_down)


class Limits(Settings):
    linear_mps: float = setting("Fastest speed that the gate passes.", 0.001, 5)
    angular_radps: float = setting("Fastest turn that the gate passes.", 0.001, 20)
    linear_mps2: float = setting("Largest linear acceleration. A stop is immediate.", 0.001, 1000)
    angular_radps2: float = setting(
        "Largest angular acceleration. A stop is immediate.", 0.001, 1000
    )
    reverse_m: float = setting(
        "How far the robot may reverse over its own track; 1000 is no limit.",
        0,
        _UNLIMITED_REVERSE_M,
        1000.0,
    )
    joint_radps: float = setting("Fastest joint motion that the gate passes.", 0.01, 25, 3.0)
    approach_radps: float = setting(
        "Fastest joint motion until the joint first reaches its target.", 0.01, 2, 0.5
    )
    joint_mps: float = setting("Fastest motion of a prismatic joint.", 0.001, 5, 0.05)
    following_error_rad: float = setting(
        "The gate stops if a joint lags this far behind its command; 7 is no limit.", 0.01, 7, 7.0
    )
    clearance_m: float = setting(
        "An obstacle this near the body blocks motion towards it.", 0.01, 5
    )
    command_timeout_s: float = setting("The gate stops on a command this old.", 0.1, 2.5)
    sensor_timeout_s: float = setting("The gate stops on a reading this old.", 0.1, 5)

    @property
    def limits_reversing(self) -> bool:
        return self.reverse_m < _UNLIMITED_REVERSE_M


def stricter(key: str, one: float, other: float) -> float:
    """Return the stricter of two values of a key of `limits`."""
    return max(one, other) if key.endswith("clearance_m") else min(one, other)


class RobotSettings(Settings):
    """A walking robot is modelled as a wheeled base with joints."""

    body: BodySettings
    joints: Joints
    lidar: Lidar
    limits: Limits

    @model_validator(mode="after")
    def _scans_come_in_time(self) -> "RobotSettings":
        if self.lidar.rate_hz * self.limits.sensor_timeout_s < 1:
            raise ValueError("limits.sensor_timeout_s is shorter than a scan at lidar.rate_hz")
        if not self.has_base and (self.lidar.fitted or not self.joints.urdf):
            raise ValueError("body.kinematics: fixed is for an arm with joints.urdf and no lidar")
        return self

    @model_validator(mode="after")
    def _only_wheels_are_holonomic(self) -> "RobotSettings":
        if self.body.is_holonomic and "wheels" not in self.offers:
            raise ValueError("body.kinematics can be holonomic only for a robot on wheels")
        return self

    @property
    def lidar_mount(self) -> LidarMount | None:
        """A simulated lidar is where the settings put it. A real one's place may be unknown."""
        return self.lidar.mount

    @property
    def has_open_space(self) -> bool:
        """Whether a scan with no return is valid. A simulated lidar cannot fail."""
        return True

    @property
    def sonar_reach_m(self) -> float:
        """An echo this near is an obstacle. Older sonars read 0.25 m for all that is nearer."""
        return max(self.body.radius_m + self.limits.clearance_m, 0.3)

    @property
    def offers(self) -> frozenset[str]:
        """Return the body parts that a task may need."""
        if self.joints.model == "nao":
            return frozenset({"base", "legs", "head", "arms"})
        return frozenset([*("base", "wheels") * self.has_base, *["arms"] * bool(self.joints.urdf)])

    @property
    def has_base(self) -> bool:
        return self.body.kinematics != "fixed"

    @property
    def joint_model(self) -> JointModel:
        return joint_model(self.joints)

    def joint_speed(self, name: str, is_approaching: bool = False) -> float:
        """Return the stricter of the URDF's and the gate's limit, in rad/s or m/s."""
        joint, limits = self.joint_model.joints[name], self.limits
        speed = limits.joint_mps if joint.unit == "m" else limits.joint_radps
        approach = limits.approach_radps * joint.per_rad if is_approaching else speed
        return min(joint.velocity, speed, approach)

    @property
    def has_joints(self) -> bool:
        return "arms" in self.offers

    @property
    def walks(self) -> bool:
        return "legs" in self.offers


def is_simulated(robot: str) -> bool:
    return robot == "sim" or robot.startswith("sim:")


def as_simulated(robot: str) -> str:
    """Return the simulation of a robot, for a command that needs only its body."""
    return robot if is_simulated(robot) else f"sim:{robot}"
