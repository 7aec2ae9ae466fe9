"""The settings that every experiment on a robot has."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from bbd_controller.core.config import setting
from bbd_controller.core.equipment import Equipment
from bbd_controller.core.robot import RobotSettings
from bbd_controller.core.room import Room
from bbd_controller.core.signals import NS_PER_S

Physics: TypeAlias = Literal["kinematic", "mujoco"]


class TickConfig(RobotSettings):
    rate_hz: float = setting("Ticks a second. The brain steps once a tick.", 1, 200)

    @property
    def period_ns(self) -> int:
        return round(NS_PER_S / self.rate_hz)

    @property
    def dt_s(self) -> float:
        return self.period_ns / NS_PER_S

    @property
    def ticks_per_scan(self) -> int:
        return max(1, int(self.rate_hz / self.lidar.rate_hz))

    def latest_scan_ns(self, now_ns: int) -> int:
        """Return when a simulation's latest scan was taken, or -1 if it has no lidar."""
        return now_ns - now_ns % (self.ticks_per_scan * self.period_ns) if self.lidar.fitted else -1


class RunConfig(Equipment, TickConfig):
    brain: str = setting("The brain file; in a config file, relative to that file.")
    duration_s: float = setting("A run or trial ends after this long at the latest.", 0.01, 36_000)
    check_pictures: bool = setting(
        "A real camera that stays black, saturated or grey stops the robot.", default=True
    )
    physics: Physics = setting(
        "The simulator. mujoco adds contact forces, and renders with OpenGL.", default="kinematic"
    )
    room: Room

    if TYPE_CHECKING:
        tuning: Any  # The brain's family supplies this section: see runtime/config_types.py.

    def for_evolution(self, given: Collection[str]) -> "RunConfig":
        """Return the settings under which to evolve, knowing which keys the user has set."""
        return self

    def notes(self) -> list[str]:
        """Return what the user should be told of these settings, before a command uses them."""
        return []

    @property
    def ticks(self) -> int:
        return max(1, round(self.duration_s * self.rate_hz))
