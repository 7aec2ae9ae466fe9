"""The settings that every experiment on a wheeled robot has."""

from bbd_controller.core.config import setting
from bbd_controller.core.robot import Wheeled
from bbd_controller.core.signals import NS_PER_S


class Ticking(Wheeled):
    rate_hz: float = setting("Ticks a second.", 1, 200)

    @property
    def period_ns(self) -> int:
        return round(NS_PER_S / self.rate_hz)

    @property
    def dt_s(self) -> float:
        return self.period_ns / NS_PER_S

    @property
    def ticks_per_scan(self) -> int:
        """In simulation a scan comes with every tick that is a multiple of this."""
        return max(1, int(self.rate_hz / self.lidar.rate_hz))


class RunConfig(Ticking):
    brain: str = setting("The brain file; in a config file, relative to that file.")
    duration_s: float = setting("A run or trial ends after this long at the latest.", 0.01, 36_000)

    @property
    def ticks(self) -> int:
        return max(1, round(self.duration_s * self.rate_hz))
