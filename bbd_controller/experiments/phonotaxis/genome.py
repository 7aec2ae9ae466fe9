"""The thesis's network (eq. 5.1): the last oscillator is driven only by the sound wave."""

import numpy as np

from bbd_controller.brains.batch import Genome, Parameters
from bbd_controller.brains.gene_map import Free
from bbd_controller.brains.oscillator.genome import wired_genome
from bbd_controller.experiments.base import Channels
from bbd_controller.experiments.phonotaxis.config import PhonotaxisConfig


def genome(config: PhonotaxisConfig, inputs: Channels, outputs: Channels) -> Genome:
    network = config.network
    is_sensor = np.arange(network.oscillators) == network.oscillators - 1
    wavenumber = Free(network.wavenumber_radpm, is_sensor[:, None])
    wired = wired_genome(network, inputs, outputs, wavenumber, ~is_sensor)

    def decode(genes: np.ndarray) -> Parameters:
        values = wired.decode(genes)
        values["input_gain"][-1] *= -2  # The wave travels there and back.
        return values

    return wired._replace(decode=decode)
