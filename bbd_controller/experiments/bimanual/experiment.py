"""The bimanual experiment: its summary of scores, and the report of a run."""

import math
from typing import Any

import numpy as np

from bbd_controller.core.signals import JOINTS_TOPIC, Outcome, Readings, Twist
from bbd_controller.experiments.base import Experiment, Score
from bbd_controller.experiments.bimanual.adapters import adapters
from bbd_controller.experiments.bimanual.config import BimanualConfig
from bbd_controller.experiments.bimanual.cycles import cycles_of
from bbd_controller.experiments.bimanual.fused import run_fused
from bbd_controller.experiments.bimanual.task import BimanualTask
from bbd_controller.runtime.observer import Observer, Reporting


def _summarise(_: BimanualConfig, trials: Score) -> dict[str, Any]:
    tempos_hz = trials.metrics["switch_hz"][np.isfinite(trials.metrics["switch_hz"])]
    median_hz = np.median(tempos_hz) if len(tempos_hz) else math.inf
    means = {"success_rate": trials.success.mean(), "fitness": trials.fitness.mean()}
    return means | {"median_switch_hz": median_hz}


def _row(run: Observer, readings: Readings, command: Twist) -> dict[str, float]:
    names, joints = run.config.swung, run.config.joint_model.joints
    return {
        f"{side}_{joints[name].unit}": readings.get(JOINTS_TOPIC, {}).get(name, math.nan)
        for side, name in zip(("left", "right"), names, strict=True)
    }


def _conclude(run: Observer, _: Outcome) -> Outcome:
    cycles = cycles_of(run.config.gains, *run.series(decimated=False).values())
    at, pattern = cycles.switch, None
    if len(cycles.time_s):
        pattern = "in phase" if cycles.is_in_phase[-1] else "out of step"
        pattern = "in anti-phase" if cycles.is_anti_phase[-1] else pattern
    switch_hz = None if at is None else cycles.tempo_hz[at].item()
    fell = f"fell into phase at {switch_hz:.2f} Hz, and " if switch_hz else ""
    limbs = "arms" if run.config.swings_shoulders else "joints"
    summary = f"The {limbs} {fell}ended {pattern}." if pattern else "No whole swing was measured."
    count = len(cycles.time_s)
    return {"cycles": count, "switch_hz": switch_hz, "ended": pattern, "summary": summary}


EXPERIMENT = Experiment(
    description="The robot swings two joints in opposition, ever faster, until they fall into "
    "phase.",
    config_type=BimanualConfig,
    published_config="bimanual",
    task=BimanualTask,
    adapters=adapters,
    score=BimanualTask.score,
    summarise=_summarise,
    run_fused=run_fused,
    reporting=Reporting(
        topics=(JOINTS_TOPIC,),
        row=_row,
        progress=lambda run: (run.share, f"{run.time_s:5.1f} s"),
        conclude=_conclude,
        figures=f"{__package__}.figures",
    ),
)
