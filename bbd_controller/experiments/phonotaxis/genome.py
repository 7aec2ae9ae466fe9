"""From genes in [0, 1] to a network wired as in eq. 5.1 of the thesis."""

import numpy as np

from bbd_controller.brains.oscillator.kuramoto import parameter_shapes
from bbd_controller.experiments.phonotaxis.config import Network

_HALT_WEIGHT = (-8.0, 8.0)
_HALT_BIAS = (-12.0, 4.0)  # Low on average: a newborn that halts at once shows nothing else.
_HALT_TAU_S = (0.2, 10.0)


def _gene_spans(network: Network) -> dict[str, tuple[tuple[int, ...], tuple[float, float]]]:
    n, units = network.oscillators, network.halting_units
    return {
        "frequency_radps": ((n,), network.frequency_radps),
        "couplings": (((n - 1) ** 2,), network.coupling_radps),
        "wavenumber": ((), network.wavenumber_radpm),
        "halt_sin": ((units, n - 1), _HALT_WEIGHT),
        "halt_cos": ((units, n - 1), _HALT_WEIGHT),
        "halt_bias": ((units,), _HALT_BIAS),
        "halt_tau_s": ((units,), _HALT_TAU_S),
    }


def gene_count(network: Network) -> int:
    return sum(int(np.prod(shape)) for shape, _ in _gene_spans(network).values())


def decode(genes: np.ndarray, network: Network) -> dict[str, np.ndarray]:
    """Return Kuramoto parameters, agents last, from (agents, genes)."""
    n, agents = network.oscillators, len(genes)
    shapes = parameter_shapes(n, inputs=1, outputs=2, halting_units=network.halting_units)
    values = {name: np.zeros((*shape, agents)) for name, shape in shapes.items()}
    first = 0
    for name, (shape, (low, high)) in _gene_spans(network).items():
        last = first + int(np.prod(shape))
        values[name] = (low + (high - low) * genes[:, first:last].T).reshape(*shape, agents)
        first = last
    coupled = ~np.eye(n, dtype=bool)
    coupled[-1] = False  # The sensor's oscillator follows the wave alone.
    values["coupling_radps"][coupled] = values.pop("couplings")
    values["input_gain"][-1, 0] = -2 * values.pop("wavenumber")  # There and back again.
    values["readout"][0, 1] = values["readout"][1, 0] = 1  # Left: phi_13. Right: phi_12.
    return values
