"""Trials of navigation. One ends when the robot arrives, touches anything, or halts."""

import math
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from bbd_controller.adapters.goal import GOAL_TOPIC
from bbd_controller.core.seeds import uniform
from bbd_controller.experiments.base import Score
from bbd_controller.experiments.navigation import course
from bbd_controller.experiments.navigation.config import NavigationConfig
from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.lanes import Mask, any_lane, fma, sqrt, where
from bbd_controller.kernels.numerics import smaller
from bbd_controller.kernels.population import Layout, Population, Values, scalars
from bbd_controller.runtime.vector_task import VectorTask
from bbd_controller.sim import drive, segments
from bbd_controller.sim.placement import space_of
from bbd_controller.sim.settings import Conditions


@equation
def _sense(world: Block) -> None:
    to_goal, body = world.to_goal, world.body
    to_goal[0], to_goal[1] = world.goal_m[0] - body.x_m, world.goal_m[1] - body.y_m
    to_goal[2] = body.heading_turn


@equation
def _step(world: Block) -> None:
    """A robot whose trial has ended drives on beside the others, but its score stays."""
    score, body = world.score, world.body
    is_on_way = score.ended == 0
    x_m, y_m = world.goal_m[0] - body.x_m, world.goal_m[1] - body.y_m
    distance_m = sqrt(fma(x_m, x_m, y_m * y_m))
    step_m = 2 * drive.speed_mps(body) * body.half_dt_s
    backing_m = smaller((body.left_mps + body.right_mps) * body.half_dt_s, 0)
    touches = world.room.touching + world.segments.touching > 0
    score.x_m, score.y_m = (
        where(is_on_way, body.x_m, score.x_m),
        where(is_on_way, body.y_m, score.y_m),
    )
    score.distance_m = where(is_on_way, distance_m, score.distance_m)
    score.path_m = where(is_on_way, score.path_m + step_m, score.path_m)
    # Travel sideways counts as forwards: only backing costs fitness.
    score.forward_m = where(is_on_way, score.forward_m + (step_m + 2 * backing_m), score.forward_m)
    score.ticks = where(is_on_way, score.ticks + 1, score.ticks)
    score.touched = where(is_on_way & touches, 1, score.touched)
    ends = touches | (distance_m < score.arrival_m) | (world.command.halted > 0)
    score.ended = where(ends, 1, score.ended)


@equation
def _ended(world: Block) -> Mask:
    return world.score.ended > 0


@equation
def _all_ended(world: Block) -> bool:
    return not any_lane(~_ended(world))


class NavigationTrials(VectorTask):
    sense, step, ended, is_over = _sense, _step, _ended, _all_ended
    reads_tick = False

    @staticmethod
    def finished(state: Population) -> np.ndarray:
        return state["score.ended"] > 0

    @classmethod
    def conditions(cls, config: NavigationConfig) -> Conditions:
        return Conditions(config.arena, config.disturbances, seen_segments=4 * config.pieces)

    @classmethod
    def readings(cls, config: NavigationConfig) -> Mapping[str, str]:
        return {GOAL_TOPIC: "goal_m"}

    @classmethod
    def layout(cls, config: NavigationConfig) -> Layout:
        names = "x_m y_m start_m distance_m arrival_m path_m forward_m ticks touched ended"
        return {"goal_m": (2,), "to_goal": (3,), "score": scalars(names)}

    @classmethod
    def draw(cls, config: NavigationConfig, seeds: ArrayLike) -> course.Course:
        return course.draw(config, seeds)

    @classmethod
    def values(cls, config: NavigationConfig, seeds: ArrayLike) -> Values:
        start_m, goal_m, *furniture = cls.draw(config, seeds)
        heading_rad = config.task.start_heading_rad
        heading_turn: ArrayLike = uniform(seeds, "heading", (-0.5, 0.5))[0]
        if not isinstance(heading_rad, str):
            heading_turn = math.remainder(heading_rad / math.tau, 1)
        place = {"x_m": start_m.real, "y_m": start_m.imag}
        distance_m = abs(goal_m - start_m)
        first_m = _route_m(config, start_m) if _has_route(config) else distance_m
        score = {"start_m": first_m, "distance_m": distance_m, "arrival_m": config.task.arrival_m}
        return {
            "body": {**place, "heading_turn": heading_turn},
            "segments": segments.rectangles(*furniture),
            "goal_m": np.array([goal_m.real, goal_m.imag]),
            "score": {**place, **score},
        }

    def progress(self) -> np.ndarray:
        """Return the share of the way that has been covered."""
        state = self.state
        if _has_route(self.config):
            left_m = _route_m(self.config, state["score.x_m"] + 1j * state["score.y_m"])
        else:
            left_m = state["score.distance_m"].astype(float)
        return np.asarray(
            1 - left_m / np.maximum(state["score.start_m"], self.config.task.arrival_m)
        )

    def score(self) -> Score:
        """A trial succeeds if it reaches the goal, and has touched nothing."""
        config, state = self.config, self.state
        distance_m, path_m, forward_m, ticks = (
            state[f"score.{name}"].astype(float)
            for name in ("distance_m", "path_m", "forward_m", "ticks")
        )
        touched = state["score.touched"] > 0
        success = (distance_m < state["score.arrival_m"]) & ~touched
        # Backwards may do as well in simulation, but many real bases limit reversing.
        backwards = (path_m - forward_m) / np.maximum(2 * path_m, 1e-9)
        fitness = self.progress() + success * (2 - ticks / (2 * config.ticks) - backwards) - touched
        metrics = {
            "touched": touched,
            "time_s": ticks * config.dt_s,
            "path_m": path_m,
            "final_distance_m": distance_m,
        }
        return Score(success, fitness, metrics)


class TrainingTrials(NavigationTrials):
    @classmethod
    def draw(cls, config: NavigationConfig, seeds: ArrayLike) -> course.Course:
        return course.draw(config, seeds, config.training.cluttered_share)


def _has_route(config: NavigationConfig) -> bool:
    """To a fixed goal among the arena's own walls, the distance is counted round them."""
    return bool(config.goal_m and config.arena.has_own_walls)


def _route_m(config: NavigationConfig, places_m: np.ndarray) -> np.ndarray:
    assert config.goal_m
    return space_of(config, config.start_m).route_m(places_m, complex(*config.goal_m))
