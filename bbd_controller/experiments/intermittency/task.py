"""The chase: catch a randomly moving lamp, with sensors that read zero while the robot drives."""

import math
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from bbd_controller.core.scene import Handle
from bbd_controller.core.seeds import generator_state, uniform
from bbd_controller.core.signals import LIGHTS_TOPIC, Outcome, Twist
from bbd_controller.experiments.base import Score
from bbd_controller.experiments.intermittency.config import IntermittencyConfig
from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.lanes import Lanes, Mask, fma, sqrt, where
from bbd_controller.kernels.numerics import larger, sin_cos, uniform_sample
from bbd_controller.kernels.population import Layout, Values, scalars, switch
from bbd_controller.runtime.vector_task import CompiledTask, Mode, VectorTask
from bbd_controller.sim import drive, placement
from bbd_controller.sim.light_sensors import add_dark_level
from bbd_controller.sim.settings import Conditions

_DIAGONAL = math.sqrt(0.5)
_PREY_SIZE_M, _PREY_COLOUR = 0.08, (0.9, 0.6, 0.0)
_MAX_OFFSET_M = 1000
_MAX_CATCHES_LISTED = 200


@equation
def _prey_offset(world: Block) -> tuple[Lanes, Lanes, Lanes]:
    """Return how far the prey is ahead, to the left, and away."""
    sin, cos = sin_cos(world.body.heading_turn)
    east_m, north_m = world.prey.x_m - world.body.x_m, world.prey.y_m - world.body.y_m
    ahead_m, left_m = fma(east_m, cos, north_m * sin), fma(north_m, cos, -east_m * sin)
    return ahead_m, left_m, sqrt(fma(ahead_m, ahead_m, fma(left_m, left_m, 1e-12)))


@equation
def _is_driving(world: Block) -> Mask:
    return drive.speed_mps(world.body) > world.sensors.blurred_mps


@equation
def _sense(world: Block) -> None:
    """Four light sensors face along the diagonals, and each sees half the plane."""
    ahead_m, left_m, distance_m = _prey_offset(world)
    half_m2 = world.sensors.half_m2
    scale = _DIAGONAL * half_m2 / (fma(distance_m, distance_m, half_m2) * distance_m)
    scale = where(_is_driving(world), 0, scale)
    world.lights[0] = larger(ahead_m + left_m, 0) * scale
    world.lights[1] = larger(ahead_m - left_m, 0) * scale
    world.lights[2] = larger(left_m - ahead_m, 0) * scale
    world.lights[3] = larger(-ahead_m - left_m, 0) * scale
    add_dark_level(world.lights, world.sensors.dark_level)


@equation
def _step(world: Block) -> None:
    """Move the prey, count the tick, and replace a prey that is caught."""
    prey, score = world.prey, world.score
    dart, prey.generator = uniform_sample(prey.generator)
    direction, prey.generator = uniform_sample(prey.generator)
    sin, cos = sin_cos(prey.heading_turn)
    x_m, y_m = prey.x_m - world.home_m[0], prey.y_m - world.home_m[1]
    is_out = fma(x_m, x_m, y_m * y_m) > prey.range_m * prey.range_m
    is_leaving = is_out & (fma(x_m, cos, y_m * sin) > 0)
    step_m = where(is_leaving, 0, prey.step_m)
    prey.x_m, prey.y_m = fma(step_m, cos, prey.x_m), fma(step_m, sin, prey.y_m)
    darts = is_leaving | (dart < prey.dart_chance)
    prey.heading_turn = where(darts, direction - 0.5, prey.heading_turn)

    ahead_m, _, distance_m = _prey_offset(world)
    driving, caught = _is_driving(world), distance_m < prey.caught_m
    score.driving_ticks += where(driving, 1, 0)
    score.aim_sum += where(driving, ahead_m / distance_m, 0)
    speed_share = (world.body.left_mps + world.body.right_mps) / (2 * score.top_speed_mps)
    score.approach_sum += speed_share * (ahead_m / distance_m)
    score.catches += where(caught, 1, 0)
    sin, cos = sin_cos(direction - 0.5)
    prey.x_m = where(caught, world.home_m[0] + prey.range_m * cos, prey.x_m)
    prey.y_m = where(caught, world.home_m[1] + prey.range_m * sin, prey.y_m)


class ChaseTrials(VectorTask):
    lane_keys = "disturbances.", "prey."
    sense, step = _sense, _step

    @classmethod
    def conditions(cls, config: IntermittencyConfig) -> Conditions:
        return Conditions(config.arena, config.disturbances)

    @classmethod
    def readings(cls, config: IntermittencyConfig) -> Mapping[str, str]:
        return {LIGHTS_TOPIC: "lights"}

    @classmethod
    def layout(cls, config: IntermittencyConfig) -> Layout:
        return {
            "lights": (4,),
            "home_m": (2,),  # Where the robot starts: the middle of the prey's circle.
            "prey": scalars("x_m y_m heading_turn step_m dart_chance range_m caught_m generator"),
            "sensors": {
                "dark_level": switch(config.sensing.dark_level > 0),
                **scalars("half_m2 blurred_mps"),
            },
            "score": scalars("catches driving_ticks aim_sum approach_sum top_speed_mps"),
        }

    @classmethod
    def values(cls, config: IntermittencyConfig, seeds: ArrayLike) -> Values:
        prey, home_m = config.prey, placement.home_m(config)
        (bearing_rad,) = uniform(seeds, "bearing", (0, math.tau))
        return {
            "body": {"x_m": home_m.real, "y_m": home_m.imag},
            "home_m": [[home_m.real], [home_m.imag]],
            "prey": {
                "x_m": home_m.real + prey.range_m * np.cos(bearing_rad),
                "y_m": home_m.imag + prey.range_m * np.sin(bearing_rad),
                "heading_turn": uniform(seeds, "heading", (-0.5, 0.5))[0],
                "step_m": uniform(seeds, "speed", prey.speed_mps)[0] * config.dt_s,
                "dart_chance": -math.expm1(-prey.darts_hz * config.dt_s),
                "range_m": prey.range_m,
                "caught_m": prey.caught_m,
                "generator": generator_state(seeds, "prey"),
            },
            "sensors": {
                "half_m2": config.sensing.half_distance_m**2,
                "dark_level": config.sensing.dark_level,
                "blurred_mps": config.sensing.blurred_mps,
            },
            "score": {"top_speed_mps": config.body.top_speed_mps},
        }

    def score(self) -> Score:
        """A trial succeeds if any prey is caught.

        Its fitness is the mean velocity towards the prey, over the top speed. For a robot that
        drives only forwards and at top speed, that is the performance of eq. 4.3.
        """
        state = self.state
        ticks = np.maximum(state["tick"], 1)
        metrics = {
            "catches_per_minute": state["score.catches"] / (ticks * self.config.dt_s / 60),
            "performance": state["score.aim_sum"] / ticks,
            "deploying_share": state["score.driving_ticks"] / ticks,
        }
        return Score(state["score.catches"] > 0, state["score.approach_sum"] / ticks, metrics)


class ChaseTask(CompiledTask):
    vector_type = ChaseTrials

    def __init__(
        self, config: IntermittencyConfig, seed: int, mode: Mode = "run", variant: int = 0
    ) -> None:
        super().__init__(config, seed, mode, variant)
        self._catches = self.state.view("score.catches")
        self._prey_m = self.state.view("prey.x_m"), self.state.view("prey.y_m")
        self._caught: list[dict[str, float]] = []

    def advance(self, command: Twist, halted: bool) -> bool:
        is_over = super().advance(command, halted)
        if len(self._caught) < min(self._catches.item(), _MAX_CATCHES_LISTED):
            x_m, y_m, *_ = self.body.odometry
            time_s = self.trial.tick * self.config.dt_s
            self._caught.append({"time_s": time_s, "x_m": x_m, "y_m": y_m})
        return is_over

    def handles(self) -> list[Handle]:
        x_m, y_m = (value.item() for value in self._prey_m)
        return [Handle("prey", x_m, y_m, _PREY_SIZE_M, _PREY_COLOUR)]

    def move(self, name: str, x_m: float, y_m: float, z_m: float) -> None:
        self._prey_m[0][0], self._prey_m[1][0] = np.clip((x_m, y_m), -_MAX_OFFSET_M, _MAX_OFFSET_M)

    def outcome(self) -> Outcome:
        catches = int(self._catches.item())
        return {"catches": catches, **self.score().metrics, "caught": list(self._caught)}
