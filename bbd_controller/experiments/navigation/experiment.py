"""The navigation experiment: its adapters, its scores, and the report of a run."""

import cmath
import math
from typing import Any

import numpy as np

from bbd_controller.adapters.goal import GOAL_TOPIC, GoalSensor, WheelsToldGoal, WheelsUntilGoal
from bbd_controller.adapters.lidar_sectors import LidarSectors
from bbd_controller.core.adapter import Adapters
from bbd_controller.core.errors import UserError
from bbd_controller.core.signals import ODOMETRY_TOPIC, Outcome, Readings, Twist
from bbd_controller.experiments.base import Experiment, RunContext, Score
from bbd_controller.experiments.navigation.config import NavigationConfig
from bbd_controller.experiments.navigation.task import NavigationTask, scenery
from bbd_controller.runtime.observer import Observer, Reporting, pose, velocity


def _goal_from_start_m(config: NavigationConfig) -> complex:
    """A real robot is taken to stand at `start_m`; without that, at the origin and facing x."""
    heading_rad = config.task.start_heading_rad
    if config.goal_m is None:
        raise UserError("a real robot needs a goal: --set task.goal_m=[2,0] is 2 m ahead of it")
    if config.start_m and isinstance(heading_rad, str):
        raise UserError(
            "a real robot at task.start_m also needs task.start_heading_rad, the way that it faces"
        )
    way_m = complex(*config.goal_m) - complex(*config.start_m or (0, 0))
    return way_m if isinstance(heading_rad, str) else way_m * cmath.rect(1, -heading_rad)


def _adapters(config: NavigationConfig, context: RunContext) -> Adapters:
    sectors = config.sectors
    lidar = LidarSectors(config, sectors.count, sectors.view_rad, sectors.reach_m)
    if context.on_robot:
        goal = GoalSensor(_goal_from_start_m(config))
        return Adapters([lidar, goal], WheelsUntilGoal(config.body, goal, config.task.arrival_m))
    if context.evolving:  # Refuse ends that cannot work, before the evolution makes its folder.
        scenery(config, context.seed)
    return Adapters([lidar, goal := GoalSensor()], WheelsToldGoal(config.body, goal))


def _summarise(_: NavigationConfig, trials: Score) -> dict[str, Any]:
    means = trials.means()
    return {
        **{name: means[name] for name in ("success_rate", "fitness")},
        "touched_rate": means["touched"],
        **{
            f"median_{name}": np.median(trials.metrics[name], axis=-1)
            for name in ("time_s", "path_m", "final_distance_m")
        },
    }


def _row(run: Observer, readings: Readings, command: Twist) -> dict[str, float]:
    """A real robot's goal comes with the output adapter's events."""
    goal_m = run.events[-1][1]["goal_m"] if run.events else readings.get(GOAL_TOPIC, [math.nan] * 2)
    place = pose(readings)
    distance_m = math.dist(goal_m, (place["x_m"], place["y_m"]))
    return {**place, "distance_m": distance_m, **velocity(command)}


def _progress(run: Observer) -> tuple[float, str]:
    if "distance_m" not in run.last_known:
        return 0.0, "waiting for the first tick"
    distance_m = run.last_known["distance_m"]
    covered = 1 - distance_m / max(run.first_known["distance_m"], run.config.task.arrival_m)
    return max(covered, 0.0), f"{run.time_s:5.1f} s, {distance_m:5.2f} m from the goal"


def _conclude(run: Observer, outcome: Outcome) -> Outcome:
    found, doubt = {}, ""
    if run.scenery is None:
        found, doubt = (
            {"arrived": False, **(run.events[-1][1] if run.events else {})},
            ", by odometry",
        )
        found["final_distance_m"] = run.last_known.get("distance_m")
    facts = outcome | found
    time_s, distance_m = facts["time_s"], facts["final_distance_m"]
    if facts["arrived"]:
        return found | {"summary": f"Reached the goal in {time_s:.1f} s{doubt}."}
    ending = "Halted" if facts["halted"] else "Ended" if facts["completed"] else "Interrupted"
    ending = "Touched an obstacle" if facts.get("touched") else ending
    away = "" if distance_m is None else f", {distance_m:.2f} m from it{doubt}"
    return found | {"summary": f"Did not reach the goal. {ending} at {time_s:.1f} s{away}."}


EXPERIMENT = Experiment(
    description="The robot should reach the goal without touching anything, by lidar and odometry.",
    config_type=NavigationConfig,
    task=NavigationTask,
    adapters=_adapters,
    scenery=scenery,
    score=NavigationTask.score,
    summarise=_summarise,
    reporting=Reporting(
        topics=(ODOMETRY_TOPIC,),
        row=_row,
        progress=_progress,
        conclude=_conclude,
        figures=f"{__package__}.figures",
    ),
)
