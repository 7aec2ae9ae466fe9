"""The settings of phonotaxis."""

from typing import Literal

from pydantic import model_validator

from bbd_controller.brains.oscillator.genome import Ranges
from bbd_controller.core.config import Count, Settings, Span, setting
from bbd_controller.core.run_config import RunConfig
from bbd_controller.learning.settings import Evolution
from bbd_controller.sim.acoustics import Acoustics
from bbd_controller.sim.settings import Arena, Disturbances


class TaskSettings(Settings):
    start_distance_m: Span = setting("Distance to the beacon at the start of a trial.", 0.1, 100)
    arrival_m: float = setting("Within this distance the robot has arrived.", 0.01, 10)
    max_jump_m: float = setting("A larger change of range in a tick is a new offset.", 0.01, 100)
    fitness: Literal["thesis", "arrival"] = setting(
        "What evolution raises. thesis: F_D + F_P. arrival: halting at the beacon, and soon."
    )
    goal_speed_mps: float = setting("A simulated beacon moves away from the start.", 0, 5, 0.0)
    goal_slows_at_s: float = setting("When it changes its speed.", 0, 36_000, 0.0)
    goal_slows_to: float = setting("The share of its speed that it keeps from then.", 0, 1, 1.0)


class Network(Ranges):
    oscillators: Count = setting("The last one follows the sensor; 2 and 3 drive wheels.", 4, 32)
    wavenumber_radpm: Span = setting("k = 2 pi / wavelength of the sensed wave.", 0, 1000)


class Perturbation(Settings):
    agents: Count = setting("Evolved agents that `bbd reproduce` perturbs.", 1, 200, 20)


class PhonotaxisConfig(RunConfig):
    task: TaskSettings
    arena: Arena
    disturbances: Disturbances
    acoustics: Acoustics
    network: Network
    evolution: Evolution
    perturbation: Perturbation

    @model_validator(mode="after")
    def _trials_can_be_placed(self) -> "PhonotaxisConfig":
        arena, (nearest_m, farthest_m) = self.arena, self.task.start_distance_m
        if nearest_m <= self.task.arrival_m:
            raise ValueError("task.start_distance_m should begin beyond task.arrival_m")
        room_m = min(arena.length_m, arena.width_m) - 2 * arena.margin_m
        if arena.walls and farthest_m > room_m:
            raise ValueError(
                f"task.start_distance_m reaches {farthest_m:g} m, but the room leaves "
                f"{room_m:g} m between its margins"
            )
        if arena.walls and arena.margin_m < self.body.radius_m:
            raise ValueError("arena.margin_m should be at least body.radius_m")
        if self.task.goal_speed_mps and (arena.walls or self.listens):
            raise ValueError("task.goal_speed_mps needs arena.walls=false and beacon=topic")
        return self
