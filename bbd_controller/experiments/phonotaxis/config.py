"""The settings of phonotaxis."""

import math
from collections.abc import Collection
from typing import Literal

from pydantic import model_validator

from bbd_controller.brains.oscillator.genome import Ranges
from bbd_controller.core.config import Count, Settings, Span, changed, setting
from bbd_controller.core.run_config import RunConfig
from bbd_controller.learning.settings import Evolution
from bbd_controller.sim.acoustics import Acoustics
from bbd_controller.sim.placement import start_and_goal_m
from bbd_controller.sim.settings import Arena, Disturbances

SENSOR_KEYS = "range_noise_m", "sensor_rate_hz", "beacon_height_m"  # In `training` too.


class TaskSettings(Settings):
    start_distance_m: Span = setting("Distance to the beacon at the start of a trial.", 0.1, 100)
    arrival_m: float = setting("Within this distance the robot has arrived.", 0.01, 10)
    max_jump_m: float = setting("A larger change of range in one tick is ignored.", 0.01, 100)
    fitness: Literal["thesis", "arrival"] = setting(
        "What evolution raises. thesis: F_D + F_P. arrival: halting at the beacon, and soon."
    )
    goal_speed_mps: float = setting(
        "A simulated beacon flees from the start, on an open floor.", 0, 5, 0.0
    )
    goal_slows_at_s: float = setting("When it changes its speed.", 0, 36_000, 0.0)
    goal_slows_to: float = setting("The share of its speed that it keeps from then.", 0, 1, 1.0)
    box_m: float = setting("Width of a simulated box in the way; 0 is none.", 0, 10, 0.0)
    box_height_m: float = setting("Its height. Up to 0.17, only a bumper finds it.", 0.05, 3, 0.3)


class Network(Ranges):
    oscillators: Count = setting(
        "Oscillators. The last follows the sensor; 2 and 3 drive the wheels.", 4, 32
    )
    wavenumber_radpm: Span = setting("k = 2 pi / wavelength of the sensed wave.", 0, 1000)


class Training(Settings):
    """The trials of evolution, in which some robots are slow or weak, and some ranges poor."""

    duration_s: float = setting(
        "Length of a trial in evolution; 0 is `duration_s`.", 0, 36_000, 0.0
    )
    false_halt_cost: float = setting("Fitness that a halt away from the beacon loses.", 0, 100, 0.0)
    hard_share: float = setting(
        "Chance that such a trial gets each of the next five, independently.", 0, 1, 0.0
    )
    speed_limit_mps: Span = setting(
        "A lower speed limit. A slower robot starts nearer.", 0.001, 5, (0.07, 0.15)
    )
    wheel_gain: Span = setting("Multiplies the gains of both wheels.", 0.01, 2, (0.45, 0.8))
    range_noise_m: Span = setting("More noise on the range.", 0, 1, (0.05, 0.12))
    sensor_rate_hz: Span = setting("Fewer range readings.", 0.1, 1000, (3.0, 8.0))
    beacon_height_m: Span = setting("A beacon above the sensor.", 0, 10, (0.2, 0.5))


class Perturbation(Settings):
    agents: Count = setting("Evolved agents that `bbd reproduce` perturbs.", 1, 200, 40)


class PhonotaxisConfig(RunConfig):
    detour: bool = setting("A reflex goes round obstacles, and holds the brain.", default=False)
    task: TaskSettings
    arena: Arena
    disturbances: Disturbances
    acoustics: Acoustics
    network: Network
    evolution: Evolution
    training: Training
    perturbation: Perturbation

    @property
    def has_obstacles(self) -> bool:
        """Whether anything can block a simulated robot."""
        return self.arena.has_walls or self.task.box_m > 0

    @property
    def box_margin_m(self) -> float:
        """From this far from the box's centre, it cannot block the robot."""
        return self.task.box_m / math.sqrt(2) + self.body.radius_m + self.limits.clearance_m

    def for_evolution(self, given: Collection[str]) -> RunConfig:
        """What the user has set for all trials holds in evolution's too."""
        same = {"duration_s": 0.0, "disturbances.wheel_gain": 1.0}
        same |= {f"disturbances.{key}": getattr(self.disturbances, key) for key in SENSOR_KEYS}
        changes = {f"training.{k.rpartition('.')[2]}": v for k, v in same.items() if k in given}
        return changed(self, {k: v for k, v in changes.items() if k not in given}, "--set")

    @model_validator(mode="after")
    def _trials_can_be_placed(self) -> "PhonotaxisConfig":
        arena, (nearest_m, farthest_m) = self.arena, self.task.start_distance_m
        if nearest_m <= self.task.arrival_m:
            raise ValueError("task.start_distance_m should begin beyond task.arrival_m")
        room_m = min(arena.length_m, arena.width_m) - 2 * arena.margin_m
        if arena.has_room and farthest_m > room_m:
            raise ValueError(
                f"task.start_distance_m reaches {farthest_m:g} m, but the room leaves "
                f"{room_m:g} m between its margins"
            )
        if arena.has_walls and arena.margin_m < self.body.radius_m:
            raise ValueError("arena.margin_m should be at least body.radius_m")
        if self.task.goal_speed_mps and (arena.has_walls or self.listens):
            raise ValueError("task.goal_speed_mps needs an arena with no walls, and beacon=topic")
        if arena.has_own_walls:
            start_and_goal_m(self, self.task.start_distance_m, 0)  # Or it says why not.
        if self.listens and self.disturbances.beacon_height_m[1]:
            raise ValueError("with beacon=microphone, the height is acoustics.beacon_height_m")
        needed_m = 2 * self.box_margin_m + self.task.arrival_m
        if self.task.box_m and nearest_m < needed_m:
            raise ValueError(
                f"task.box_m={self.task.box_m:g} needs task.start_distance_m to begin at "
                f"{math.ceil(needed_m * 100) / 100:g} or more"
            )
        return self
