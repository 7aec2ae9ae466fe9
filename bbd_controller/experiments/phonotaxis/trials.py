"""Trials of phonotaxis: reach a beacon, knowing only the range to it, and halt there."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bbd_controller.core.seeds import uniform
from bbd_controller.core.signals import RANGE_TOPIC
from bbd_controller.experiments.base import Score
from bbd_controller.experiments.phonotaxis import box
from bbd_controller.experiments.phonotaxis.config import PhonotaxisConfig
from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.lanes import any_lane, where
from bbd_controller.kernels.numerics import smaller
from bbd_controller.kernels.population import Layout, Population, Values, is_on, scalars, switch
from bbd_controller.runtime.vector_task import VectorTask
from bbd_controller.sim import beacon, drive, placement
from bbd_controller.sim.settings import Conditions

NEVER = np.inf


@equation
def _begin(world: Block) -> None:
    beacon.measure_distance(world.beacon, world.body)
    beacon.begin_history(world.beacon)
    world.score.start_m = world.beacon.distance_m


@equation
def _sense(world: Block) -> None:
    world.range_m[0] = beacon.read_range(world.beacon, world.tick)


@equation
def _step(world: Block) -> None:
    motion, score = world.goal_motion, world.score
    if is_on(motion.is_moving):
        speed_scale = where(motion.slows_at_tick >= world.tick, 1, motion.slows_to)
        speed_scale = where(score.stop_tick < NEVER, 0, speed_scale)  # That trial is over.
        world.beacon.x_m += speed_scale * motion.step_x_m
        world.beacon.y_m += speed_scale * motion.step_y_m
    beacon.measure_distance(world.beacon, world.body)
    near = world.beacon.distance_m < score.arrival_m
    score.arrival_tick = where(near, smaller(score.arrival_tick, world.tick), score.arrival_tick)
    score.near_ticks += where(near & (score.stop_tick == NEVER), 1, 0)
    if is_on(world.segments.x_m):
        box.note_meeting(world)
    if is_on(score.has_odometer):
        score.forward_m += (world.body.left_mps + world.body.right_mps) * world.body.half_dt_s


@equation
def _all_stopped(world: Block) -> bool:
    """A trial is over once its brain has halted and its wheels are at rest."""
    score = world.score
    stopped = (world.command.halted > 0) & drive.is_at_rest(world.body)
    score.stop_tick = where(stopped, smaller(score.stop_tick, world.tick), score.stop_tick)
    return not any_lane(~stopped)


class PhonotaxisTrials(VectorTask):
    lane_keys = "disturbances.", "task.goal_"
    begin, sense, step = _begin, _sense, _step
    is_over = _all_stopped

    @staticmethod
    def finished(state: Population) -> np.ndarray:
        return state["score.stop_tick"] < NEVER

    @classmethod
    def conditions(cls, config: PhonotaxisConfig) -> Conditions:
        sides = box.SIDES * (config.task.box_m > 0)
        seen = sides * box.is_seen(config)
        return Conditions(
            config.arena, config.disturbances, seen_segments=seen, low_segments=sides - seen
        )

    @classmethod
    def readings(cls, config: PhonotaxisConfig) -> Mapping[str, str]:
        return {RANGE_TOPIC: "range_m"}

    @classmethod
    def layout(cls, config: PhonotaxisConfig) -> Layout:
        return {
            "range_m": (1,),
            "box": box.LAYOUT,
            "beacon": beacon.layout(config.disturbances, config.dt_s),
            "score": {
                **scalars("start_m arrival_m arrival_tick stop_tick near_ticks forward_m"),
                "has_odometer": switch(config.task.fitness == "arrival"),
            },
            "goal_motion": {
                "is_moving": switch(config.task.goal_speed_mps > 0),
                **scalars("step_x_m step_y_m slows_at_tick slows_to"),
            },
        }

    @classmethod
    def values(cls, config: PhonotaxisConfig, seeds: ArrayLike) -> Values:
        task = config.task
        ends_m = placement.start_and_goal_m(config, task.start_distance_m, seeds)
        start_m, goal_m = (np.array([end_m.real, end_m.imag]) for end_m in ends_m)
        step_m = (goal_m - start_m) / np.hypot(*(goal_m - start_m))
        step_m *= task.goal_speed_mps * config.dt_s
        heading_turn = uniform(seeds, "heading", (-0.5, 0.5))[0]
        return {
            "body": {"x_m": start_m[0], "y_m": start_m[1], "heading_turn": heading_turn},
            "beacon": {
                **beacon.constants(config.disturbances, seeds, config.dt_s),
                "x_m": goal_m[0],
                "y_m": goal_m[1],
            },
            "goal_motion": {
                "step_x_m": step_m[0],
                "step_y_m": step_m[1],
                "slows_at_tick": round(task.goal_slows_at_s * config.rate_hz),
                "slows_to": task.goal_slows_to,
            },
            "score": {"arrival_m": task.arrival_m, "arrival_tick": NEVER, "stop_tick": NEVER},
            **(box.values(config, seeds) if task.box_m else {}),
        }

    @property
    def duration_s(self) -> float:
        return float(self.config.duration_s)

    @property
    def ticks(self) -> int:
        return max(1, round(self.duration_s * self.config.rate_hz))

    def score(self) -> Score:
        """A trial succeeds if it ends at the beacon, and has touched no wall."""
        config, state = self.config, self.state
        start_m, arrival_tick, stop_tick, near_ticks = (
            state[f"score.{name}"].astype(float)
            for name in ("start_m", "arrival_tick", "stop_tick", "near_ticks")
        )
        final_m = state["beacon.distance_m"].astype(float)
        arrived = state["beacon.distance_m"] < state["score.arrival_m"]
        stopped, touched = np.isfinite(stop_tick), state["room.touched"] > 0
        success, arrival_s = arrived & ~touched, arrival_tick * config.dt_s
        straight_s = (start_m - config.task.arrival_m) / config.body.top_speed_mps
        # A trial ends once its robot has stopped; it would have stayed there.
        resting_ticks = np.where(arrived, np.maximum(self.ticks - stop_tick, 0), 0)
        metrics = {
            "arrived": arrived,
            "stopped": stopped,
            "touched_wall": touched,
            "start_distance_m": start_m,
            "final_distance_m": final_m,
            "arrival_s": arrival_s,  # Infinite if it never came within the arrival distance.
            "stop_s": stop_tick * config.dt_s,
            "efficiency": np.where(success, straight_s / arrival_s, 0.0),
            "f_d": np.maximum(1 - final_m / start_m, 0.0),
            "f_p": (near_ticks + resting_ticks) / self.ticks,
        }
        if config.task.box_m:
            metrics["met_box"] = state["box.met"] > 0
        return Score(success, self._fitness(success, metrics), metrics)

    def _fitness(self, success: np.ndarray, metrics: Mapping[str, np.ndarray]) -> np.ndarray:
        config, state = self.config, self.state
        total = metrics["f_d"] + metrics["f_p"]
        if config.task.fitness == "thesis":
            return np.asarray(total)
        # F_D and F_P guide the search until some arrive. Then ending close and early counts too.
        total += 1 / (1 + (metrics["final_distance_m"] / config.task.arrival_m) ** 2)
        total += success + metrics["efficiency"]
        # Backwards would do as well in simulation, but many real bases limit reversing.
        total += np.clip(state["score.forward_m"] / metrics["start_distance_m"], -1, 1)
        nearly_halted: Any = 0.0
        if self.mode == "evolve" and "brain.halt_level" in state:  # A gradient towards halting.
            nearly_halted = 0.5 / (1 + np.maximum(1 - state["brain.halt_level"].max(axis=0), 0))
        halted = 2 - metrics["stop_s"] / self.duration_s
        return np.asarray(total + success * np.where(metrics["stopped"], halted, nearly_halted))
