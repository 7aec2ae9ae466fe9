"""The preference experiment: its adapters, its genome, its scores, and the report of a run."""

from typing import Any

import numpy as np

from bbd_controller.adapters.colours import Colours
from bbd_controller.adapters.light_sensors import LightSensors
from bbd_controller.adapters.wheels import Wheels
from bbd_controller.brains.batch import Genome, Parameters
from bbd_controller.brains.ctrnn import network
from bbd_controller.brains.ctrnn.genome import decode, free_parameters, template, twins
from bbd_controller.brains.gene_map import Free, GeneMap
from bbd_controller.core.adapter import Adapters
from bbd_controller.core.signals import Outcome
from bbd_controller.experiments.base import Channels, Experiment, RunContext, Score
from bbd_controller.experiments.preference.config import PreferenceConfig
from bbd_controller.experiments.preference.homeostasis import is_high_for
from bbd_controller.experiments.preference.task import PreferenceTask
from bbd_controller.runtime.observer import Observer, Reporting
from bbd_controller.sim.arena import scenery

_WEIGHT_LIMIT_SCALE = 2  # Plasticity may take a weight to this many times the largest initial one.


def _adapters(config: PreferenceConfig, _: RunContext) -> Adapters:
    if config.sensing.kind == "camera":
        return Adapters([Colours(config.sensing.hues_deg)], Wheels(config.body))
    return Adapters([LightSensors(config.sensing.dark_level)], Wheels(config.body))


def _genome(config: PreferenceConfig, inputs: Channels, outputs: Channels) -> Genome:
    """The paper's plastic network, with our symmetries, and any `rivalry` that is asked for."""
    settings = config.network
    n = settings.neurons
    mirror = twins(n, pairs=2), twins(4, pairs=2)
    other_light = np.arange(n) ^ 2, np.arange(4) ^ 2
    symmetries = [mirror] * settings.mirror + [other_light] * settings.impartial
    free = free_parameters(settings, symmetries)
    free["learning_rate_hz"] = free["weight"]._replace(span=settings.learning_rate_hz)
    # Never mirrored: a symmetric agent that sees nothing could not turn to search.
    for_either_light = [(np.arange(2), other_light[0])] * settings.impartial
    free["readout"] = Free(settings.readout, symmetries=for_either_light)
    free["readout_bias"] = Free((-1, 1))
    fixed = {
        "bands": np.array([*settings.low_band, *settings.high_band]),
        "weight_limit": _WEIGHT_LIMIT_SCALE * (np.abs(settings.weight).max() + settings.rivalry),
    }
    gene_map = GeneMap(network.parameter_shapes(n, 4, 2, True), free, fixed)

    def parameters(genes: np.ndarray) -> Parameters:
        values = decode(gene_map, settings, genes)
        side = np.where(is_high_for(0, np.arange(settings.neurons)), 1, -1)
        # Rows of this sum to zero, so centre-crossing biases stay as they are.
        values["weight"] += settings.rivalry * np.outer(side, side)[..., None]
        # The genes are for driving and for turning, each about the middle of the rates.
        values["readout_bias"] += network.centre_crossing_bias(values["readout"])
        for name in ("readout", "readout_bias"):
            drive, turn = values[name]
            values[name] = np.array([drive - turn, drive + turn])
        return values

    return Genome(template(settings, inputs, outputs, config.dt_s), gene_map.genes, parameters)


def _summarise(config: PreferenceConfig, trials: Score) -> dict[str, Any]:
    means, pairs = trials.means(), config.presentations_per_trial
    for name in means.keys() & {"in_chosen_bands", "in_other_bands"}:  # Of pairs with a choice.
        means[name] = means[name] / np.maximum(means["success_rate"], 1e-9)
    steps = pairs * config.ticks_per_presentation
    return {"steps_per_trial": steps, "presentations_per_trial": pairs, **means}


def _conclude(_: Observer, outcome: Outcome) -> Outcome:
    summary = f"Ran for {outcome['time_s']:.1f} s."
    if choices := [each["chose"] for each in outcome.get("presentations", [])]:
        summary += (
            f" Of {len(choices)} pairs of lights, ended at A in {choices.count('A')}, "
            f"at B in {choices.count('B')} and at neither in {choices.count(None)}."
        )
    return {"summary": summary}


EXPERIMENT = Experiment(
    description="The robot is offered two lights again and again, and should go to one. It may "
    "come to prefer either.",
    config_type=PreferenceConfig,
    published_config="preference",
    task=PreferenceTask,
    adapters=_adapters,
    scenery=lambda config, _: scenery(config.arena),
    score=PreferenceTask.score,
    summarise=_summarise,
    genome=_genome,
    reporting=Reporting(conclude=_conclude, figures=f"{__package__}.figures"),
)
