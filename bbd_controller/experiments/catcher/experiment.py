"""The catcher experiment: its genome, its scores, and the report of a run."""

import math
from typing import Any

import numpy as np

from bbd_controller.brains.batch import Genome, Parameters
from bbd_controller.brains.ctrnn import network
from bbd_controller.brains.ctrnn.genome import decode, free_parameters, template, twins
from bbd_controller.brains.gene_map import GeneMap
from bbd_controller.core.signals import Outcome, Readings, Twist
from bbd_controller.experiments.base import Channels, Experiment, Score
from bbd_controller.experiments.catcher import oscillator
from bbd_controller.experiments.catcher.body import INSTRUCTION, RAYS, adapters
from bbd_controller.experiments.catcher.config import CatcherConfig
from bbd_controller.experiments.catcher.task import CatcherTask
from bbd_controller.runtime.observer import Observer, Reporting, pose


def _genome(config: CatcherConfig, inputs: Channels, outputs: Channels) -> Genome:
    """The paper's network: interneurons, then the motors towards -x and +x, then the focus."""
    settings, rays = config.network, config.rays.count
    inner = settings.interneurons
    neuron_twin = np.append(twins(inner, inner // 3), inner + twins(3, 1))
    input_twin = np.append(np.arange(rays)[::-1], rays)  # The instruction has no side.
    free = free_parameters(settings, [(neuron_twin, input_twin)] * settings.mirror)
    is_inner = np.arange(inner + 3) < inner
    free["weight"] = free["weight"]._replace(where=is_inner)
    free["input_weight"] = free["input_weight"]._replace(where=is_inner[:, None])
    readout = np.hstack([np.zeros((2, inner)), [[-1, 1, 0], [0, 0, 1]]])
    shapes = network.parameter_shapes(inner + 3, rays + 1, 2, plastic=False)
    gene_map = GeneMap(shapes, free, {"readout": readout})

    def parameters(genes: np.ndarray) -> Parameters:
        values = decode(gene_map, settings, genes)
        if settings.centre_crossing:  # Midway between the two instructions.
            values["bias"] -= values["input_weight"][:, -1] / 2
        return values

    found = Genome(template(settings, inputs, outputs, config.dt_s), gene_map.genes, parameters)
    is_instructed = config.task.instruction != "oscillator"
    return found if is_instructed else found._replace(finish=oscillator.attach)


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
    told: dict[float, str] = {0: ", told to catch circles", 1: ", told to catch diamonds"}
    return (
        run.share,
        f"{run.time_s:5.1f} s, drop {number}{told.get(run.latest.get('instruction', -1), '')}",
    )


def _conclude(_: Observer, outcome: Outcome) -> Outcome:
    drops = outcome["drops"]
    summary = f"Caught {sum(drop['caught'] for drop in drops)} of {len(drops)} objects"
    if told := [drop for drop in drops if drop["told"]]:
        right = sum(drop["caught"] == (drop["told"] == drop["shape"] + "s") for drop in told)
        summary += f", and did as it was told with {right}"
    return {"summary": f"{summary}."}


EXPERIMENT = Experiment(
    description="The robot feels for falling shapes with a fan of rays, and should catch only the"
    " shape that it is told to.",
    config_type=CatcherConfig,
    published_config="catcher",
    task=CatcherTask,
    adapters=adapters,
    runs_on_robots=False,
    score=CatcherTask.score,
    summarise=_summarise,
    genome=_genome,
    reporting=Reporting(
        row=_row, progress=_progress, conclude=_conclude, figures=f"{__package__}.figures"
    ),
)
