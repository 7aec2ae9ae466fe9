"""The phonotaxis task: reach a beacon, knowing only the range to it, and halt there."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bbd_controller.adapters.hearing import CALIBRATION_S
from bbd_controller.core.scene import GOAL, Handle
from bbd_controller.core.seeds import uniform
from bbd_controller.core.signals import AUDIO_TOPIC, RANGE_TOPIC, Audio, Outcome, Scenery
from bbd_controller.experiments.base import Score
from bbd_controller.experiments.phonotaxis.config import PhonotaxisConfig
from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.lanes import any_lane, where
from bbd_controller.kernels.numerics import smaller
from bbd_controller.kernels.population import Layout, Values, is_on, scalars, switch
from bbd_controller.runtime.vector_task import CompiledTask, Mode, VectorTask
from bbd_controller.sim import arena, beacon
from bbd_controller.sim.acoustics import SoundField
from bbd_controller.sim.settings import Conditions

_NEVER = np.inf
_BEACON_M, _BEACON_COLOUR = 0.2, (0.84, 0.37, 0.0)


def scenery(config: PhonotaxisConfig, seed: int) -> Scenery:
    _, goal_m = arena.place(config.arena, config.task.start_distance_m, seed)
    x_m, y_m = goal_m.astype(np.float32).ravel().tolist()  # Rounded as in the kernels.
    fixed_goal_m = None if config.task.goal_speed_mps else (x_m, y_m)
    return Scenery(fixed_goal_m, config.task.arrival_m, arena.corners(config.arena))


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
        speed_scale = where(score.stop_tick < _NEVER, 0, speed_scale)  # That trial is over.
        world.beacon.x_m += speed_scale * motion.step_x_m
        world.beacon.y_m += speed_scale * motion.step_y_m
    beacon.measure_distance(world.beacon, world.body)
    near = world.beacon.distance_m < score.arrival_m
    score.arrival_tick = where(near, smaller(score.arrival_tick, world.tick), score.arrival_tick)
    score.near_ticks = where(near, score.near_ticks + 1, score.near_ticks)
    if is_on(score.has_odometer):
        score.forward_m += (world.body.left_mps + world.body.right_mps) * world.body.half_dt_s


@equation
def _all_stopped(world: Block) -> bool:
    """A trial is over once its brain has halted and its wheels are at rest."""
    score = world.score
    stopped = (world.command.halted > 0) & (world.body.left_mps == 0) & (world.body.right_mps == 0)
    score.stop_tick = where(stopped, smaller(score.stop_tick, world.tick), score.stop_tick)
    return not any_lane(~stopped)


class PhonotaxisTrials(VectorTask):
    lane_keys = "disturbances.", "task.goal_"
    begin, sense, step = _begin, _sense, _step
    is_over = _all_stopped

    @classmethod
    def conditions(cls, config: PhonotaxisConfig) -> Conditions:
        return Conditions(config.arena, config.disturbances)

    @classmethod
    def readings(cls, config: PhonotaxisConfig) -> Mapping[str, str]:
        return {RANGE_TOPIC: "range_m"}

    @classmethod
    def layout(cls, config: PhonotaxisConfig) -> Layout:
        return {
            "range_m": (1,),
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
        start_m, goal_m = arena.place(config.arena, task.start_distance_m, seeds)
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
            "score": {"arrival_m": task.arrival_m, "arrival_tick": _NEVER, "stop_tick": _NEVER},
        }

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
        # A block ends early once all its robots have stopped; they would have stayed there.
        resting_ticks = np.where(arrived & stopped, np.maximum(config.ticks - state["tick"], 0), 0)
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
            "f_p": (near_ticks + resting_ticks) / config.ticks,
        }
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
        halted = 2 - metrics["stop_s"] / config.duration_s
        return np.asarray(total + success * np.where(metrics["stopped"], halted, nearly_halted))


class PhonotaxisTask(CompiledTask):
    needs, vector_type = frozenset({"base"}), PhonotaxisTrials

    def __init__(
        self, config: PhonotaxisConfig, seed: int, mode: Mode = "run", variant: int = 0
    ) -> None:
        super().__init__(config, seed, mode, variant)
        self._beacon_m = self.state.view("beacon.x_m"), self.state.view("beacon.y_m")
        self._wheels_mps = self.state.view("body.left_mps"), self.state.view("body.right_mps")
        self._sound = None
        if config.listens:
            room_m = (config.arena.length_m, config.arena.width_m) if config.arena.walls else None
            beacon_m = scenery(config, seed).goal_m
            assert beacon_m is not None
            self._sound = SoundField(config.hearing, config.acoustics, room_m, beacon_m, seed)

    def sense(self) -> dict[str, Any]:
        readings = super().sense()
        readings[RANGE_TOPIC] = readings[RANGE_TOPIC].item()
        if self._sound is None:
            return readings
        del readings[RANGE_TOPIC]  # The hearing adapter derives it from the audio.
        speed_mps = max(abs(wheel.item()) for wheel in self._wheels_mps)
        duration_s = self.config.dt_s if self.trial.tick else CALIBRATION_S
        x_m, y_m, *_ = self.body.odometry
        samples = self._sound.render(x_m, y_m, speed_mps, duration_s)
        return {AUDIO_TOPIC: Audio(samples, self.config.acoustics.rate_hz), **readings}

    def handles(self) -> list[Handle]:
        x_m, y_m = (value.item() for value in self._beacon_m)
        return [Handle(GOAL, x_m, y_m, _BEACON_M, _BEACON_COLOUR)]

    def move(self, name: str, x_m: float, y_m: float, z_m: float) -> None:
        room = self.config.arena
        if room.walls:
            half_m = np.array([room.length_m, room.width_m]) / 2 - room.margin_m
            x_m, y_m = np.clip((x_m, y_m), -half_m, half_m)
        self._beacon_m[0][0], self._beacon_m[1][0] = x_m, y_m
        if self._sound:
            self._sound.move_beacon((x_m, y_m))

    def outcome(self) -> Outcome:
        metrics = {k: v for k, v in self.score().metrics.items() if k not in ("stopped", "stop_s")}
        return metrics | ({"arrival_s": None} if metrics["arrival_s"] == _NEVER else {})
