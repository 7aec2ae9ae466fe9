"""The settings that every experiment on a robot has."""

from typing import ClassVar

from pydantic import model_validator

from bbd_controller.core.config import setting
from bbd_controller.core.equipment import Equipment
from bbd_controller.core.robot import RobotSettings
from bbd_controller.core.signals import NS_PER_S


class TickConfig(RobotSettings):
    rate_hz: float = setting("Ticks a second.", 1, 200)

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
    models: ClassVar[tuple[str, ...]] = ("none",)  # The values of `joints.model` that it runs on.
    moves_joints: ClassVar[bool] = False

    brain: str = setting("The brain file; in a config file, relative to that file.")
    duration_s: float = setting("A run or trial ends after this long at the latest.", 0.01, 36_000)

    @model_validator(mode="after")
    def _fits_the_body(self) -> "RunConfig":
        if self.joints.model not in self.models:
            needed = "a wheeled robot, not a NAO" if self.has_joints else "a NAO: try --robot nao"
            raise ValueError(f"this experiment needs {needed}")
        if self.moves_joints and not self.joints.movable:
            raise ValueError("this robot's joints cannot be commanded: joints.movable is false")
        return self

    @property
    def ticks(self) -> int:
        return max(1, round(self.duration_s * self.rate_hz))
