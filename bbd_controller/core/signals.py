"""The data that the robot, the brain and the gate exchange, without ROS types."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

Readings: TypeAlias = Mapping[str, Any]  # Sensor readings by topic.
Outcome: TypeAlias = dict[str, Any]  # Plain JSON.

NS_PER_S = 10**9
OK, WARN, ERROR = range(3)  # The levels of diagnostic_msgs/DiagnosticStatus.

RANGE_TOPIC = "beacon/range"
SCAN_TOPIC = "scan"
ODOMETRY_TOPIC = "odom"
IMAGE_TOPIC = "camera/image_raw"  # uint8: (rows, columns) of grey, or (rows, columns, 3) of RGB.
AUDIO_TOPIC = "audio"
BUMPER_TOPIC = "bumper"  # Whether the body is touching something.
LIGHTS_TOPIC = "light_sensors"
CONDUCTIVITY_TOPIC = "conductivity"  # Between a gripper's jaws, from 0 to 1.
CONTACT_TOPIC = "gripper/contact"  # Whether the gripper has closed on something.
TASTE_TOPIC = "taste"  # From -1, bad, to 1, good.
LEADER_TOPIC = "leader/joint_states"
JOINTS_TOPIC = "joint_states"  # A dictionary of measured positions, by the joints' names.
SONAR_TOPICS = "sonar/left", "sonar/right"  # In metres; +inf is no echo, and NaN a fault.
MAY_BE_MOVING = "THE ROBOT MAY STILL BE MOVING: nothing confirms that the stop reached it"
GRIPPER = "gripper"  # An effector: 0 is open, and 1 is closed.


class Twist(NamedTuple):
    """A base's velocity in its own frame.

    Attributes:
        linear_mps: Forward: `linear.x` in ROS.
        angular_radps: Anticlockwise: `angular.z`.
        sideways_mps: To the left: `linear.y`. Only a holonomic base has any.
    """

    linear_mps: float
    angular_radps: float
    sideways_mps: float = 0.0

    @property
    def travel_mps(self) -> complex:
        """The velocity without its turn, as forward + i left."""
        return complex(self.linear_mps, self.sideways_mps)


STILL = Twist(0.0, 0.0)


class Odometry(NamedTuple):
    """A base's pose and velocity."""

    x_m: float
    y_m: float
    heading_rad: float
    twist: Twist

    def moved(self, turn_rad: float, forward_m: float = 0.0, left_m: float = 0.0) -> "Odometry":
        """Return the pose after a turn on the spot, and then a straight step."""
        heading_rad = math.remainder(self.heading_rad + turn_rad, math.tau)
        cos, sin = math.cos(heading_rad), math.sin(heading_rad)
        x_m = self.x_m + (forward_m * cos - left_m * sin)
        y_m = self.y_m + (forward_m * sin + left_m * cos)
        return Odometry(x_m, y_m, heading_rad, self.twist)


class LidarMount(NamedTuple):
    """A lidar's pose on the floor's plane, from the middle of the axle."""

    forward_m: float = 0.0
    left_m: float = 0.0
    yaw_rad: float = 0.0
    upside_down: bool = False

    def bearing_rad(self, angle_rad: Any) -> Any:
        """Return a scan's angle, or an array of them, as counted from the robot's front."""
        return self.yaw_rad + (-angle_rad if self.upside_down else angle_rad)

    def __str__(self) -> str:
        numbers = (f"lidar.{key}={round(getattr(self, key), 3) + 0:g}" for key in self._fields[:3])
        return " ".join([*numbers, f"lidar.upside_down={str(self.upside_down).lower()}"])


class Scan(NamedTuple):
    """As in sensor_msgs/LaserScan: +inf is no echo, -inf is too near, NaN and 0 are no reading."""

    ranges_m: np.ndarray
    first_rad: float
    step_rad: float
    min_m: float
    max_m: float
    mount: LidarMount | None = None  # As the robot publishes it. If None, as the settings say.


class Audio(NamedTuple):
    samples: np.ndarray  # int16: (samples,) or (samples, channels), left first.
    rate_hz: int


class Mark(NamedTuple):
    """An object to draw in a simulated world.

    `colour` is red, green and blue, from 0 to 1. With a height `z_m` it is a ball in the air.
    """

    x_m: float
    y_m: float
    size_m: float
    colour: tuple[float, float, float]
    z_m: float = 0.0


class Mount(NamedTuple):
    parent: str
    child: str
    xyz_m: tuple[float, float, float]
    yaw_rad: float = 0.0
    pitch_rad: float = 0.0
    roll_rad: float = 0.0


class Scenery(NamedTuple):
    """The goal and the walls of a simulated world, for drawing.

    Attributes:
        goal_m: The goal's x and y, or None.
        goal_radius_m: The radius within which the robot has arrived.
        walls_m: The corners of a closed line; none on an open floor.
        segments_m: More walls, each as x0, y0, x1, y1.
        objects_m: The corners of each solid object at the start, for figures.
        goal_name: What figures call the goal.
    """

    goal_m: tuple[float, float] | None
    goal_radius_m: float
    walls_m: list[tuple[float, float]]
    segments_m: tuple[tuple[float, float, float, float], ...] = ()
    objects_m: tuple[tuple[tuple[float, float], ...], ...] = ()
    goal_name: str = "beacon"

    @property
    def ends_m(self) -> np.ndarray:
        """Every wall, as (walls, its two ends, x and y)."""
        sides_m = np.reshape(list(pairwise(self.walls_m)), (-1, 2, 2))
        return np.vstack([sides_m, np.reshape(self.segments_m, (-1, 2, 2))])


@dataclass(slots=True)  # A frozen one takes five times as long to make.
class Request:
    """The message from the brain to the gate, once a tick. It is never changed in place."""

    session: str  # Identifies the brain's process.
    token_ns: int  # The gate's own clock, as the brain last received it.
    twist: Twist
    # Topic to age at the tick. A topic that has never been received has None.
    input_ages_ns: dict[str, int | None] = field(default_factory=dict)
    invalid_inputs: tuple[str, ...] = ()
    ticks: int = 0  # Steps that the brain has taken.
    overruns: int = 0
    halted: bool = False  # The brain has stopped by its own decision.
    finished: bool = False  # The run is over: this is the last request.
    effectors: dict[str, float] = field(default_factory=dict)  # Positions, of joints too.
    # What happened last, for the observer, and how many such events there have been. Every request
    # repeats it, so none needs to arrive.
    event: dict[str, Any] = field(default_factory=dict)
    events: int = 0
    # Each key of the brain's tuning that a user has changed: its value at the start, and now.
    tuning_changes: dict[str, tuple[Any, Any]] = field(default_factory=dict)
    # Topic to why its readings are unusable, as words that follow the topic's name.
    input_flaws: dict[str, str] = field(default_factory=dict)
    joints: tuple[str, ...] = ()  # Those that it will move, for the gate to check before arming.


Delivery = Literal["confirmed", "pending", "unconfirmed"]


@dataclass(frozen=True)
class GateState:
    """The gate's status, for the brain, the guard and the operator."""

    token_ns: int
    command: Twist  # What it last sent to the wheels.
    armed: bool
    reason: str  # Why motion is withheld; empty if it is not.
    faulted: bool  # A fault set the latch, and not an operator or the end of a run.
    problem: str  # What would refuse `resume` now; empty if nothing would.
    operator_stops: int
    session: str = ""  # Identifies the gate's process.
    is_starting: bool = False  # A node beside the gate has yet to come up, or to calibrate.
    is_preparing: bool = False  # The robot is not on its feet: once armed, it gets up first.
    delivery: Delivery = "confirmed"  # While latched: whether its stop has reached the base.
    blockage: str = ""  # What has blocked travel for more than a moment, and where.
    lidar_mount: LidarMount | None = None  # As the robot publishes it.
    limits: dict[str, float] = field(default_factory=dict)  # A real robot's, while latched.
    joint_limits: str = ""  # Likewise: its joints.ranges, and its hand's box.

    @property
    def stop_text(self) -> str:
        """Describe a latched gate, without claiming a stop that the base has not confirmed."""
        return {
            "confirmed": f"Stopped: {self.reason}.",
            "pending": f"Stopping: {self.reason}.",
            "unconfirmed": f"{MAY_BE_MOVING} ({self.reason}).",
        }[self.delivery]

    @property
    def lets_move(self) -> bool:
        return self.armed and not self.is_preparing

    @property
    def diagnosis(self) -> tuple[int, str]:
        return ERROR if self.faulted else WARN if self.reason else OK, self.reason or "armed"


@dataclass(frozen=True)
class DriverState:
    """A driver's status, for the gate and the guard."""

    problem: str  # Why the base would not obey; empty if it would.
    obstacle: str  # What is in the way ahead; empty if nothing is.
    is_preparing: bool = False  # It is not awake and in posture.
    # The base answers, so what the driver sends reaches it. Otherwise no stop can be confirmed.
    is_connected: bool = False
