"""The catcher experiment: its summary of scores, and the report of a run."""

import math
from typing import Any

import numpy as np

from bbd_controller.core.signals import Outcome, Readings, Twist
from bbd_controller.experiments.base import Experiment, Score
from bbd_controller.experiments.catcher.body import INSTRUCTION, RAYS, adapters
from bbd_controller.experiments.catcher.config import CatcherConfig
from bbd_controller.experiments.catcher.genome import genome
from bbd_controller.experiments.catcher.task import CatcherTask
from bbd_controller.runtime.observer import Observer, Reporting, pose


def _summarise(config: CatcherConfig, trials: Score) -> dict[str, Any]:
    means = trials.means()
    told, obeyed = means["told_diamonds"], means["told_diamonds_obeyed"]
    diamonds = means["diamonds"]
    with np.errstate(invalid="ignore"):  # NaN for a case that never occurred.
        return {
            "steps_per_trial": config.drops_per_trial * config.ticks_per_drop,
            "drops_per_trial": config.drops_per_trial,
            "success_rate": means["success_rate"],
            "fitness": means["fitness"],
            "success_told_circles": (means["success_rate"] - obeyed) / (1 - told),
            "success_told_diamonds": obeyed / told,
            "circles_caught_rate": (means["caught"] - means["diamonds_caught"]) / (1 - diamonds),
            "diamonds_caught_rate": means["diamonds_caught"] / diamonds,
        }


def _row(_: Observer, readings: Readings, command: Twist) -> dict[str, float]:
    hits = float(np.sum(readings.get(RAYS, math.nan)))
    told = float(np.sum(readings.get(INSTRUCTION.name, math.nan)))
    x_m = pose(readings)["x_m"]
    return {"x_m": x_m, "rays_hit": hits, "instruction": told, "command_mps": command.linear_mps}


def _progress(run: Observer) -> tuple[float, str]:
    number = round(run.time_s * run.config.rate_hz) // run.config.ticks_per_drop + 1
    return run.share, f"{run.time_s:5.1f} s, drop {number}"


def _conclude(_: Observer, outcome: Outcome) -> Outcome:
    drops = outcome["drops"]
    summary = f"Caught {sum(drop['caught'] for drop in drops)} of {len(drops)} objects"
    if told := [drop for drop in drops if drop["told"]]:
        right = sum(drop["caught"] == (drop["told"] == drop["shape"] + "s") for drop in told)
        summary += f", and did as it was told with {right}"
    return {"summary": f"{summary}."}


EXPERIMENT = Experiment(
    config_type=CatcherConfig,
    published_config="catcher",
    task=CatcherTask,
    adapters=adapters,
    runs_on_robots=False,
    score=CatcherTask.score,
    summarise=_summarise,
    genome=genome,
    reporting=Reporting(
        row=_row, progress=_progress, conclude=_conclude, figures=f"{__package__}.figures"
    ),
)
