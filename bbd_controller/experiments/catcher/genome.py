"""The paper's network: interneurons, then the motors towards -x and +x, then the focus."""

import numpy as np

from bbd_controller.brains.batch import Genome, Parameters
from bbd_controller.brains.ctrnn import network
from bbd_controller.brains.ctrnn.genome import decode, free_parameters, template, twins
from bbd_controller.brains.gene_map import GeneMap
from bbd_controller.experiments.base import Channels
from bbd_controller.experiments.catcher import oscillator
from bbd_controller.experiments.catcher.config import CatcherConfig


def genome(config: CatcherConfig, inputs: Channels, outputs: Channels) -> Genome:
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
