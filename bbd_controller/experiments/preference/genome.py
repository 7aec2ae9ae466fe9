"""The paper's plastic network, plus our symmetries and inhibition between the lights' neurons."""

import numpy as np

from bbd_controller.brains.batch import Genome, Parameters
from bbd_controller.brains.ctrnn import network
from bbd_controller.brains.ctrnn.genome import decode, free_parameters, template, twins
from bbd_controller.brains.gene_map import Free, GeneMap
from bbd_controller.experiments.base import Channels
from bbd_controller.experiments.preference.config import PreferenceConfig
from bbd_controller.experiments.preference.homeostasis import is_high_for

_WEIGHT_LIMIT_SCALE = 2  # Plasticity may take a weight to this many times the largest initial one.


def genome(config: PreferenceConfig, inputs: Channels, outputs: Channels) -> Genome:
    settings = config.network
    n = settings.neurons
    mirror = twins(n, pairs=2), twins(4, pairs=2)
    other_light = np.arange(n) ^ 2, np.arange(4) ^ 2
    free = free_parameters(
        settings, [mirror] * settings.mirror + [other_light] * settings.impartial
    )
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
