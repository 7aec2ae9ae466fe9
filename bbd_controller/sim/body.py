"""The interface of simulated bodies. A body knows nothing of tasks or brains."""

import cmath
import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from bbd_controller.core.run_config import Physics, TickConfig
from bbd_controller.core.scene import Handle
from bbd_controller.core.signals import Odometry, Twist
from bbd_controller.kernels.compiler import do_nothing
from bbd_controller.kernels.population import Layout, Population, Values, scalars
from bbd_controller.sim.settings import Conditions


class Body(ABC):
    """The base class of simulated robots. A subclass sets `odometry`, and can sense and drive.

    Attributes:
        odometry: The true pose and velocity.
        effectors (dict[str, float]): The latest target of each joint or gripper, by name.
    """

    odometry: Odometry
    physics: ClassVar[Physics] = "kinematic"

    def __init__(self) -> None:
        self.effectors: dict[str, float] = {}

    @abstractmethod
    def sense(self) -> dict[str, Any]:
        """Return the readings of the body's own sensors, by topic. Called once a tick."""

    @abstractmethod
    def drive(self, command: Twist) -> None:
        """Move for one tick, at this velocity and towards the effectors' targets."""

    def aim(self, targets: Mapping[str, float]) -> None:
        """Set targets of joints and other effectors. Those that are not named keep theirs."""
        self.effectors.update(targets)

    def arrange(self, objects: Sequence[Handle]) -> None:
        """Take the scene's objects, before sensing or driving. A kinematic body gets none."""
        return

    @property
    def place_m(self) -> complex:
        return complex(self.odometry.x_m, self.odometry.y_m)

    @property
    def facing(self) -> complex:
        return cmath.rect(1, self.odometry.heading_rad)

    def camera_frame(self, forward_m: float, height_m: float, down_rad: float = 0.0) -> np.ndarray:
        """Return the 4 x 4 pose of a camera that is mounted there. It looks along its x."""
        lens_m = self.place_m + forward_m * (facing := self.facing)
        cos, sin, cos_down, sin_down = (
            facing.real,
            facing.imag,
            math.cos(down_rad),
            math.sin(down_rad),
        )
        east = cos * cos_down, -sin, cos * sin_down, lens_m.real
        north = sin * cos_down, cos, sin * sin_down, lens_m.imag
        return np.array((*east, *north, -sin_down, 0, cos_down, height_m, 0, 0, 0, 1.0)).reshape(
            4, 4
        )


class CompiledBody(Body):
    """A body that is written as equations of a `world` block. An instance is a population of one.

    A task's equations may share the block: `shared` adds their fields.
    """

    effector_names: ClassVar[tuple[str, ...]] = ()  # Fields of `world.command`.
    measure: ClassVar[Any] = do_nothing  # Updates its sensor readings.
    find_obstacles: ClassVar[Any] = do_nothing  # The gate's obstacle check, for fused rollouts.
    move: ClassVar[Any]  # Follows `world.command` for one tick.

    @classmethod
    def layout(cls, config: Any, conditions: Conditions) -> Layout:
        names = " ".join((*Twist._fields, "halted", *cls.effector_names))
        return {"tick": int, "command": scalars(names)}

    @classmethod
    @abstractmethod
    def values(cls, config: Any, conditions: Conditions, seeds: ArrayLike) -> Values: ...

    @classmethod
    def with_horizon(cls, config: Any, conditions: Conditions, horizon_m: float) -> Values:
        """Return changes to `values` for a fusion, whose adapters read scans only this far out."""
        return {}

    def __init__(
        self, config: TickConfig, conditions: Conditions, seed: int, shared: Layout | None = None
    ) -> None:
        super().__init__()
        self._config = config
        self.state = state = Population({**self.layout(config, conditions), **(shared or {})})
        state.fill(self.values(config, conditions, seed))
        self._tick, self._move = state.numbers("tick"), state.bind(type(self).move)
        self._command = [state.numbers(f"command.{name}") for name in Twist._fields]
        self._targets = {name: state.numbers(f"command.{name}") for name in self.effector_names}

    def aim(self, targets: Mapping[str, float]) -> None:
        super().aim(targets)
        for name in self._targets.keys() & targets.keys():
            self._targets[name][0] = targets[name]

    def drive(self, command: Twist) -> None:
        linear, angular, sideways = self._command
        linear[0], angular[0], sideways[0] = command
        self._move()
        self._tick[0] += 1
        self.locate()

    def pushed(self, objects: Sequence[Handle]) -> list[Handle]:
        """Return those loose objects that the last `drive` has moved, where they are now."""
        moved, place_m, radius_m = [], self.place_m, self._config.body.radius_m
        for each in objects:
            if each.contact != "loose":
                continue
            offset_m, touching_m = complex(each.x_m, each.y_m) - place_m, radius_m + each.size_m / 2
            if abs(offset_m) < touching_m:
                at_m = place_m + cmath.rect(touching_m, cmath.phase(offset_m))
                moved.append(each._replace(x_m=at_m.real, y_m=at_m.imag))
        return moved

    @abstractmethod
    def locate(self) -> None:
        """Update `odometry` from the state."""
