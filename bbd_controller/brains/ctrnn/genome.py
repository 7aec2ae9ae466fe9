"""Genomes of CTRNNs: the general one, and the parts from which a paper's is built."""

from collections.abc import Sequence

import numpy as np

from bbd_controller.brains.batch import Genome
from bbd_controller.brains.ctrnn import network
from bbd_controller.brains.gene_map import Free, GeneMap
from bbd_controller.core.brain import HALTED, Channel, count_numbers
from bbd_controller.core.brain_file import BrainFile, Header
from bbd_controller.core.config import Count, Settings, Span, setting

_HALT_BIAS = -6.0  # Added to the halting output: a network that halts at once shows nothing else.


class Ranges(Settings):
    """What evolution may choose. A brain file brings its own network."""

    centre_crossing: bool = setting(
        "Count biases from -sum_j w_ij / 2, where neurons are most sensitive.", default=True
    )
    weight: Span = setting("Weights between neurons.", -100, 100, (-10.0, 10.0))
    input_weight: Span = setting("Weights from the sensors.", -100, 100, (-10.0, 10.0))
    bias: Span = setting("Biases of the neurons.", -100, 100, (-5.0, 5.0))
    gain: Span = setting("Gains of the neurons.", 0.01, 100, (1.0, 1.0))
    tau_s: Span = setting(
        "Time constants; none may be shorter than a tick.", 0.005, 1000, (0.1, 5.0)
    )


class Network(Ranges):
    neurons: Count = setting(
        "Fully connected neurons. Each senses, and each is read out.", 1, 32, 5
    )
    readout: Span = setting("Weights from the rates to the outputs.", -100, 100, (-4.0, 4.0))
    halts: bool = setting(
        "Add the output `halted`, if the task has it. It stops the brain for good.", default=False
    )


def twins(count: int, pairs: int) -> np.ndarray:
    """Return each neuron's mirror image: 0 and 1 are a pair, and so on; the rest are central."""
    index = np.arange(count)
    return np.where(index < 2 * pairs, index ^ 1, index)


def free_parameters(
    ranges: Ranges, symmetries: Sequence[tuple[np.ndarray, np.ndarray]]
) -> dict[str, Free]:
    """Return a fully connected network in which every neuron senses.

    Each symmetry is the neurons' twins and the inputs' twins. They must commute.
    """
    by_axis: dict[str, Sequence[Sequence[np.ndarray]]] = {
        "weight": [(neurons, neurons) for neurons, _ in symmetries],
        "input_weight": symmetries,
        **{name: [each[:1] for each in symmetries] for name in ("bias", "gain", "tau_s")},
    }
    return {
        name: Free(getattr(ranges, name), True, own, by_ratio=name in ("gain", "tau_s"))
        for name, own in by_axis.items()
    }


def decode(gene_map: GeneMap, ranges: Ranges, genes: np.ndarray) -> dict[str, np.ndarray]:
    values = gene_map.decode(genes)
    if ranges.centre_crossing:
        values["bias"] += network.centre_crossing_bias(values["weight"])
    return values


def template(
    ranges: Ranges, inputs: Sequence[Channel], outputs: Sequence[Channel], dt_s: float
) -> BrainFile:
    network.check_step("network.tau_s", ranges.tau_s[0], dt_s)
    return BrainFile(Header(family="ctrnn", inputs=tuple(inputs), outputs=tuple(outputs)), {})


def general_genome(
    settings: Network, inputs: tuple[Channel, ...], outputs: tuple[Channel, ...], dt_s: float
) -> Genome:
    outputs = tuple(each for each in outputs if each != HALTED or settings.halts)
    sizes = count_numbers(inputs), count_numbers(outputs)
    free = free_parameters(settings, [])
    free |= {"readout": Free(settings.readout), "readout_bias": Free((-1, 1))}
    gene_map = GeneMap(network.parameter_shapes(settings.neurons, *sizes, False), free, {})

    def parameters(genes: np.ndarray) -> dict[str, np.ndarray]:
        values = decode(gene_map, settings, genes)
        # Counted from the outputs at rates of one half.
        values["readout_bias"] += network.centre_crossing_bias(values["readout"])
        values["readout_bias"][-1] += _HALT_BIAS * (HALTED in outputs)
        return values

    return Genome(template(settings, inputs, outputs, dt_s), gene_map.genes, parameters)
