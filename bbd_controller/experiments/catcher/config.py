"""The settings of the catcher."""

import math
from typing import Literal

from pydantic import model_validator

from bbd_controller.brains.ctrnn.genome import Ranges
from bbd_controller.core.config import Count, Settings, Span, setting
from bbd_controller.core.run_config import RunConfig
from bbd_controller.learning.settings import Evolution


class TaskSettings(Settings):
    instruction: Literal["circles", "diamonds", "random", "oscillator"] = setting(
        "What to catch. random: drawn at each drop. oscillator: the brain's own decides."
    )
    shape: Literal["circle", "diamond", "random"] = setting("The shape that falls.")
    size_m: Span = setting("A circle's diameter, or a diamond's side.", 0.01, 2)
    offset_m: Span = setting("Where it starts along x, from the agent.", -10, 10)
    height_m: float = setting("Where its centre starts, above the agent's.", 0.1, 20)
    fall_mps: float = setting("How fast it falls.", 0.05, 5)
    pause_s: float = setting("Time with nothing in sight before each drop.", 0, 600)


class Rays(Settings):
    count: Count = setting("Rays in the fan.", 2, 64)
    length_m: float = setting("Their length from the body's rim.", 0.1, 20)
    fan_rad: Span = setting("The fan's angle, shut and open; one number disables focus.", 0, 1.57)
    noise: float = setting("Probability that a ray's reading is inverted, at each tick.", 0, 0.5)


class Network(Ranges):
    mirror: bool = setting("Left and right share their genes.")
    interneurons: Count = setting("Fully connected; they drive two motors and the focus.", 3, 32)


class CatcherConfig(RunConfig):
    task: TaskSettings
    rays: Rays
    network: Network
    evolution: Evolution

    @property
    def pause_ticks(self) -> int:
        return round(self.task.pause_s * self.rate_hz)

    @property
    def ticks_per_drop(self) -> int:
        """The pause, and the fall until the object's centre is level with the agent's top."""
        fall_s = (self.task.height_m - self.body.radius_m) / self.task.fall_mps
        return self.pause_ticks + math.ceil(fall_s * self.rate_hz)

    @property
    def drops_per_trial(self) -> int:
        return max(1, self.ticks // self.ticks_per_drop)

    @model_validator(mode="after")
    def _is_consistent(self) -> "CatcherConfig":
        if self.task.height_m <= self.body.radius_m:
            raise ValueError("task.height_m should be above body.radius_m")
        if self.lidar.fitted:
            raise ValueError("lidar.fitted should be false: the catcher has only its own body")
        return self
