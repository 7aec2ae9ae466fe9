"""What is known of a wheeled robot: its body, its lidar and the limits that the gate enforces."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import model_validator

from bbd_controller.core.config import (
    Count,
    Settings,
    read_assignments,
    read_file,
    setting,
    validate,
)
from bbd_controller.core.errors import UserError, unknown
from bbd_controller.core.files import share_dir

SIMULATION_NAMESPACE = "/sim"
MAX_RAYS = 20_000


class Body(Settings):
    radius_m: float = setting("Radius of the footprint about the middle of the axle.", 0.01, 2)
    track_m: float = setting("Distance between the wheels.", 0.01, 2)
    wheel_radius_m: float = setting("Radius of a wheel.", 0.005, 1)
    top_speed_mps: float = setting("Speed of a wheel at a motor output of 1.", 0.001, 5)


class Lidar(Settings):
    forward_m: float = setting("How far ahead of the axle the lidar sits.", -2, 2)
    yaw_rad: float = setting("Direction of its zero angle, anticlockwise from forward.", -7, 7)
    rate_hz: float = setting("Scans a second in simulation.", 0.5, 100)
    rays: Count = setting("Rays of a simulated scan.", 8, MAX_RAYS)
    min_range_m: float = setting("Shortest range of a simulated scan.", 0, 1)
    max_range_m: float = setting("Longest range of a simulated scan.", 1, 100)


class Limits(Settings):
    linear_mps: float = setting("Fastest speed that the gate passes.", 0.001, 5)
    angular_radps: float = setting("Fastest turn that the gate passes.", 0.001, 20)
    linear_mps2: float = setting("Largest change of speed; a stop is immediate.", 0.001, 1000)
    angular_radps2: float = setting("Largest change of turn; a stop is immediate.", 0.001, 1000)
    clearance_m: float = setting("An obstacle this near the body blocks motion its way.", 0.01, 5)
    command_timeout_s: float = setting("The gate stops on a command this old.", 0.1, 2.5)
    sensor_timeout_s: float = setting("The gate stops on a reading this old.", 0.1, 5)


class Wheeled(Settings):
    body: Body
    lidar: Lidar
    limits: Limits

    @model_validator(mode="after")
    def _scans_come_in_time(self) -> "Wheeled":
        if self.lidar.rate_hz * self.limits.sensor_timeout_s < 1:
            raise ValueError("limits.sensor_timeout_s is shorter than a scan at lidar.rate_hz")
        return self


class Profile(Wheeled):
    """A real robot."""

    summary: str = setting("One line for `bbd list`.")
    namespace: str = setting("The namespace of the robot's topics.")

    @model_validator(mode="after")
    def _outside_simulation(self) -> "Profile":
        names = self.namespace.strip("/").split("/")
        valid = all(name.isidentifier() and name.isascii() for name in names) or names == [""]
        if not valid or f"/{names[0]}" == SIMULATION_NAMESPACE:
            raise ValueError(
                f"namespace should be a ROS name outside {SIMULATION_NAMESPACE}, such as /robot1, "
                f"not {self.namespace!r}"
            )
        return self

    @property
    def absolute_namespace(self) -> str:
        return "/" + self.namespace.strip("/")


def is_simulated(robot: str) -> bool:
    return robot == "sim" or robot.startswith("sim:")


def shipped_robots() -> list[str]:
    return sorted(path.stem for path in (share_dir() / "config" / "robots").glob("*.yaml"))


def load_profile(robot: str, assignments: Sequence[str] = ()) -> Profile:
    """`robot` is a shipped name or a file."""
    if robot in shipped_robots():
        path = share_dir() / "config" / "robots" / f"{robot}.yaml"
    elif is_simulated(robot):
        raise UserError(f"{robot} is a simulation, and this needs a real robot's profile")
    elif Path(robot).suffix or "/" in robot:
        path = Path(robot).expanduser()
    else:
        raise unknown("robot", robot, ["sim", *shipped_robots()])
    return validate(read_file(path, Profile) | read_assignments(assignments, Profile), Profile)
