"""The bimanual experiment: its adapters, its summary of scores, and the report of a run."""

import math
from typing import Any

import numpy as np

from bbd_controller.adapters.joints import JointAngles, JointTargets
from bbd_controller.core.adapter import Adapters
from bbd_controller.core.signals import JOINTS_TOPIC, Outcome, Readings, Twist
from bbd_controller.experiments.base import Experiment, RunContext, Score
from bbd_controller.experiments.bimanual.config import BimanualConfig
from bbd_controller.experiments.bimanual.cycles import find_cycles
from bbd_controller.experiments.bimanual.task import SHOULDERS, BimanualTask
from bbd_controller.runtime.observer import Observer, Reporting

_ARM_CLEARANCE_RAD = {"LShoulderRoll": 0.3, "RShoulderRoll": -0.3}


def _adapters(config: BimanualConfig, _: RunContext) -> Adapters:
    return Adapters([JointAngles(SHOULDERS)], JointTargets(SHOULDERS, _ARM_CLEARANCE_RAD))


def _summarise(_: BimanualConfig, trials: Score) -> dict[str, Any]:
    tempos_hz = trials.metrics["switch_hz"][np.isfinite(trials.metrics["switch_hz"])]
    median_hz = np.median(tempos_hz) if len(tempos_hz) else math.inf
    means = {"success_rate": trials.success.mean(), "fitness": trials.fitness.mean()}
    return means | {"median_switch_hz": median_hz}


def _row(_: Observer, readings: Readings, command: Twist) -> dict[str, float]:
    left_rad, right_rad = (readings.get(JOINTS_TOPIC, {}).get(name, math.nan) for name in SHOULDERS)
    return {"left_rad": left_rad, "right_rad": right_rad}


def _conclude(run: Observer, _: Outcome) -> Outcome:
    cycles = find_cycles(*run.series(decimated=False).values())
    at, pattern = cycles.switch, None
    if len(cycles.time_s):
        pattern = "in phase" if cycles.is_in_phase[-1] else "out of step"
        pattern = "in anti-phase" if cycles.is_anti_phase[-1] else pattern
    switch_hz = None if at is None else cycles.tempo_hz[at].item()
    fell = f"fell into phase at {switch_hz:.2f} Hz, and " if switch_hz else ""
    summary = f"The arms {fell}ended {pattern}." if pattern else "No whole swing was measured."
    count = len(cycles.time_s)
    return {"cycles": count, "switch_hz": switch_hz, "ended": pattern, "summary": summary}


EXPERIMENT = Experiment(
    config_type=BimanualConfig,
    published_config="bimanual",
    task=BimanualTask,
    adapters=_adapters,
    score=BimanualTask.score,
    summarise=_summarise,
    reporting=Reporting(
        topics=(JOINTS_TOPIC,),
        row=_row,
        progress=lambda run: (run.share, f"{run.time_s:5.1f} s"),
        conclude=_conclude,
        figures=f"{__package__}.figures",
    ),
)
