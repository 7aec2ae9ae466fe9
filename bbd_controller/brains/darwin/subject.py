"""Brain files of Darwin subjects: the anatomy, and for a saved one its wiring and weights."""

from typing import Any

import numpy as np

from bbd_controller.brains.darwin.anatomy import Anatomy
from bbd_controller.brains.darwin.anatomy_file import checked_anatomy
from bbd_controller.brains.darwin.network import Network
from bbd_controller.brains.darwin.wiring import Synapses, fan_in, named_pathways
from bbd_controller.core.brain_file import BrainFile, Header, text_array
from bbd_controller.core.errors import UserError

FAMILY = "darwin"
_ANATOMY = "anatomy"  # UTF-8 bytes of JSON. Other arrays are named "<pathway number>_<part>".


def naive_file(anatomy: Anatomy, origin: dict[str, Any] | None = None) -> BrainFile:
    """Return a brain file without wiring, which is generated from the seed at each reset."""
    inputs, outputs = anatomy.input_channels, anatomy.output_channels
    header = Header(family=FAMILY, inputs=inputs, outputs=outputs, origin=origin or {})
    return BrainFile(header, {_ANATOMY: text_array(anatomy.to_json())})


def saved_file(network: Network, origin: dict[str, Any] | None = None) -> BrainFile:
    naive, arrays = naive_file(network.anatomy, origin), {}
    for number, (name, synapses) in enumerate(network.synapses.items()):
        arrays[f"{number}_sources"] = synapses.sources.copy()
        arrays[f"{number}_first"] = synapses.weights.copy()
        if name in network.plastic_pathways:
            arrays[f"{number}_learned"] = network.weights(name)
    return BrainFile(naive.header, {**naive.arrays, **arrays})


def anatomy_of(file: BrainFile) -> Anatomy:
    file.require_family(FAMILY)
    anatomy = checked_anatomy(file.tree(_ANATOMY), "the brain's anatomy")
    if not file.has_channels(anatomy.input_channels, anatomy.output_channels):
        raise UserError("the brain is damaged: its channels are not those of its anatomy")
    return anatomy


def saved_network(file: BrainFile, anatomy: Anatomy) -> Network | None:
    """Return the subject in a file, or None for a naive one. Kernels trust what is checked here."""
    if set(file.arrays) == {_ANATOMY}:
        return None
    synapses, learned = {}, {}
    for number, (name, pathway) in enumerate(named_pathways(anatomy)):
        shape = (anatomy.areas[pathway.target].units, fan_in(anatomy, pathway))
        sources = _array(file, f"{number}_sources", shape, np.uint16)
        absent = anatomy.areas[pathway.source].units
        if sources.max() > absent:
            raise UserError(f"the brain is damaged: {name} starts outside {pathway.source}")
        first = _array(file, f"{number}_first", shape, np.float32)
        synapses[name] = Synapses(sources, np.where(sources == absent, np.float32(0), first))
        if pathway.projection.rule:
            learned[name] = _array(file, f"{number}_learned", shape, np.float32)
    network = Network(anatomy, synapses)
    for name, weights in learned.items():
        network.set_weights(name, weights)
    return network


def _array(file: BrainFile, name: str, shape: tuple[int, int], dtype: Any) -> np.ndarray:
    array = file.arrays.get(name)
    if array is None or (array.shape, array.dtype) != (shape, dtype):
        raise UserError(f"the brain is damaged: {name} should be {np.dtype(dtype)} of {shape}")
    return array
