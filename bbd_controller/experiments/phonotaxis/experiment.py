"""The phonotaxis experiment: its adapters, its genome, its scores, and the report of a run."""

import math
from typing import Any

import numpy as np

from bbd_controller.adapters.hearing.listener import START_M
from bbd_controller.adapters.range_rate import RangeRate
from bbd_controller.adapters.wheels import Wheels
from bbd_controller.brains.batch import Genome, Parameters
from bbd_controller.brains.gene_map import Free
from bbd_controller.brains.oscillator.genome import wired_genome
from bbd_controller.core.adapter import Adapters
from bbd_controller.core.signals import ODOMETRY_TOPIC, RANGE_TOPIC, Outcome, Readings, Twist
from bbd_controller.experiments.base import Channels, Experiment, RunContext, Score
from bbd_controller.experiments.phonotaxis.config import PhonotaxisConfig
from bbd_controller.experiments.phonotaxis.detour import Detour
from bbd_controller.experiments.phonotaxis.task import PhonotaxisTask, scenery
from bbd_controller.runtime.observer import Observer, Reporting, pose, velocity

_RANGE_DOUBT_M = 0.3  # A real range has noise, and includes the beacon's height.


def _adapters(config: PhonotaxisConfig, context: RunContext) -> Adapters:
    inputs = [RangeRate(config.task.max_jump_m, config.dt_s)]
    if not (config.detour and (context.on_robot or config.has_obstacles)):
        return Adapters(inputs, Wheels(config.body))
    detour = Detour(config, context.on_robot)
    if context.brain:
        detour.prepare()
    return Adapters(inputs, detour)


def _genome(config: PhonotaxisConfig, inputs: Channels, outputs: Channels) -> Genome:
    """The thesis's network (eq. 5.1): the last oscillator is driven only by the sound wave."""
    network = config.network
    is_sensor = np.arange(network.oscillators) == network.oscillators - 1
    wavenumber = Free(network.wavenumber_radpm, is_sensor[:, None])
    wired = wired_genome(network, inputs, outputs, wavenumber, ~is_sensor)

    def decode(genes: np.ndarray) -> Parameters:
        values = wired.decode(genes)
        values["input_gain"][-1] *= -2  # The wave travels there and back.
        return values

    return wired._replace(decode=decode)


def _summarise(_: PhonotaxisConfig, trials: Score) -> dict[str, Any]:
    means, metrics = trials.means(), trials.metrics
    stopped, arrived, success = metrics["stopped"] > 0, metrics["arrived"] > 0, trials.success > 0
    of_box = {}
    if "met_box" in metrics:
        met = metrics["met_box"] > 0
        with np.errstate(invalid="ignore"):  # NaN, if no trial met it.
            passed = (met & stopped & success).sum(axis=-1) / met.sum(axis=-1)
        of_box = {"met_box_rate": means["met_box"], "stopped_at_beacon_after_box_rate": passed}
    return {
        **{name: means[name] for name in ("success_rate", "fitness", "efficiency")},
        "stopped_at_beacon_rate": (stopped & success).mean(axis=-1),
        "stopped_elsewhere_rate": (stopped & ~arrived).mean(axis=-1),
        "touched_wall_rate": means["touched_wall"],
        **of_box,
        **{
            f"median_{name}": np.median(metrics[name], axis=-1)
            for name in ("arrival_s", "stop_s", "final_distance_m")
        },
        **{name: means[name] for name in ("f_d", "f_p")},
    }


def _row(_: Observer, readings: Readings, command: Twist) -> dict[str, float]:
    range_m = float(readings.get(RANGE_TOPIC, math.nan))
    return {**pose(readings), "range_m": range_m, **velocity(command)}


def _is_relative(run: Observer) -> bool:
    """A microphone gives only changes of range. It may run on the robot, outside this config."""
    return bool(run.config.listens or run.first_known.get("range_m", 0) > START_M / 2)


def _progress(run: Observer) -> tuple[float, str]:
    if not run.latest:
        return 0.0, "waiting for the first tick"
    first_m, range_m = run.first_known.get("range_m", math.nan), run.latest["range_m"]
    total_m, text = first_m - run.config.task.arrival_m, f"{range_m:5.2f} m"
    if _is_relative(run):
        total_m = run.config.task.start_distance_m[1]
        text = f"{range_m - first_m:+5.2f} m from the start"
    closed = (first_m - range_m) / total_m if total_m > 0 and math.isfinite(range_m) else 0.0
    return min(max(closed, 0.0), 1.0), f"{run.time_s:5.1f} s, beacon range {text}"


def _conclude(run: Observer, outcome: Outcome) -> Outcome:
    last_m = run.last_known.get("range_m")
    ending = "Halted" if outcome["halted"] else "Ended" if outcome["completed"] else "Interrupted"
    ending += f" at {outcome['time_s']:.1f} s"
    if "arrived" in outcome:  # Only a simulation knows.
        found = "Did not reach the beacon."
        if outcome["arrived"]:
            found = f"Reached the beacon in {outcome['arrival_s']:.1f} s."
        elif outcome["halted"]:
            found = "Failed: the brain halted away from the beacon."
        wall = " Touched a wall." if outcome["touched_wall"] else ""
        summary = f"{found} {ending}, {outcome['final_distance_m']:.2f} m from it.{wall}"
    elif last_m is None:
        summary = f"{ending}."
    elif _is_relative(run):
        change_m = last_m - run.first_known["range_m"]
        direction = "nearer to" if change_m <= 0 else "farther from"
        summary = f"{ending}, {abs(change_m):.2f} m {direction} the beacon than at the start."
    else:
        summary = f"{ending}; the last range read was {last_m:.2f} m."
        if outcome["halted"] and last_m > run.config.task.arrival_m + _RANGE_DOUBT_M:
            summary += " That is away from the beacon, unless the range has an offset."
    if run.events:
        detours = run.events[-1][1]["detour"]
        summary += f" It made {detours} detour{'s' * (detours > 1)}."
    return {"last_range_m": last_m, "summary": summary}


EXPERIMENT = Experiment(
    description="The robot should reach the beacon and stop there. Its brain senses only how the "
    "range to it changes.",
    config_type=PhonotaxisConfig,
    published_config="phonotaxis_thesis",
    task=PhonotaxisTask,
    adapters=_adapters,
    scenery=scenery,
    score=PhonotaxisTask.score,
    summarise=_summarise,
    genome=_genome,
    reporting=Reporting(
        topics=(ODOMETRY_TOPIC, RANGE_TOPIC),
        row=_row,
        progress=_progress,
        conclude=_conclude,
        figures=f"{__package__}.figures",
    ),
)
