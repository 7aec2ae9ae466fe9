"""The genome of a Kuramoto network, wired as in eq. 5.1 of Aguilera (2011) for any channels."""

import numpy as np

from bbd_controller.brains.batch import Genome
from bbd_controller.brains.gene_map import Free, GeneMap
from bbd_controller.brains.oscillator.kuramoto import parameter_shapes
from bbd_controller.core.brain import HALTED, Channel, count_numbers
from bbd_controller.core.brain_file import BrainFile, Header
from bbd_controller.core.config import Count, Settings, Span, setting
from bbd_controller.core.errors import UserError

_HALTING = {
    "halt_sin": Free((-8.0, 8.0)),
    "halt_cos": Free((-8.0, 8.0)),
    "halt_bias": Free((-12.0, 4.0)),  # Mostly low: a network that halts at once shows nothing else.
    "halt_tau_s": Free((0.2, 10.0)),
}


class Ranges(Settings):
    """What evolution may choose. A brain file brings its own network."""

    oscillators: Count = setting(
        "Oscillators. The phases of the first few set the outputs.", 2, 32, 4
    )
    frequency_radps: Span = setting("Natural frequencies.", -100, 100, (-5.0, 5.0))
    coupling_radps: Span = setting("Couplings between oscillators.", -100, 100, (-4.0, 8.0))
    halting_units: Count = setting(
        "Leaky integrators that set `halted`. Only phonotaxis has one by default.", 0, 8, 1
    )


class Network(Ranges):
    input_gain: Span = setting(
        "Change of frequency, in rad/s, for an input of 1.", -1000, 1000, (-20.0, 20.0)
    )


def wired_genome(
    settings: Ranges,
    inputs: tuple[Channel, ...],
    outputs: tuple[Channel, ...],
    input_gain: Free,
    receives_couplings: np.ndarray,
) -> Genome:
    """Each output is the sine of one phase relative to the first. The last output has phase 2."""
    n, motors = settings.oscillators, count_numbers(outputs) - (HALTED in outputs)
    if n < (least := motors + 1):
        raise UserError(f"network.oscillators should be at least {least}, for {motors} outputs")
    units = settings.halting_units * (HALTED in outputs)
    coupled = ~np.eye(n, dtype=bool) & receives_couplings[:, None]
    free = {
        "frequency_radps": Free(settings.frequency_radps),
        "coupling_radps": Free(settings.coupling_radps, coupled),
        "input_gain": input_gain,
        **_HALTING,
    }
    shapes = parameter_shapes(n, count_numbers(inputs), motors, units)
    gene_map = GeneMap(shapes, free, {"readout": np.eye(motors, n - 1)[::-1]})
    header = Header(family="kuramoto", inputs=inputs, outputs=outputs)
    return Genome(BrainFile(header, {}), gene_map.genes, gene_map.decode)


def general_genome(
    settings: Network, inputs: tuple[Channel, ...], outputs: tuple[Channel, ...], dt_s: float
) -> Genome:
    """Every oscillator senses every input, and is coupled to every other."""
    everyone = np.ones(settings.oscillators, bool)
    return wired_genome(settings, inputs, outputs, Free(settings.input_gain), everyone)
