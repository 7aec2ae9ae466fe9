"""Generates synapses from an anatomy and a seed. Sources are chosen by integer arithmetic."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bbd_controller.brains.darwin.anatomy import Anatomy, Pathway
from bbd_controller.core.seeds import random_bits, uniform


class Synapses(NamedTuple):
    """The synapses of one pathway. Each array is (target unit, synapse)."""

    sources: np.ndarray  # uint16. An absent synapse holds the source area's size.
    weights: np.ndarray  # float32, and 0 where there is no synapse.


def _offsets(anatomy: Anatomy, pathway: Pathway) -> tuple[np.ndarray, np.ndarray]:
    """Return the (rows, columns) from a unit's place to each possible source, and its factor."""
    projection = pathway.projection
    if projection.wiring == "surround":
        nearest, farthest = projection.ring
        reach = [min(int(farthest), (n - 1) // 2) for n in anatomy.areas[pathway.source].shape]
        rows, columns = np.ogrid[-reach[0] : reach[0] + 1, -reach[1] : reach[1] + 1]
        square = rows * rows + columns * columns
        patch = 1.0 * ((square >= nearest * nearest) & (square <= farthest * farthest))
    else:
        patch = np.array(projection.kernel) if projection.kernel else np.ones(projection.field)
    return np.argwhere(patch) - np.array(patch.shape) // 2, patch[patch != 0]


def candidates(anatomy: Anatomy, pathway: Pathway) -> int:
    """Return how many sources a unit may choose from."""
    if pathway.projection.wiring == "nontopographic":
        return anatomy.areas[pathway.source].units
    return len(_offsets(anatomy, pathway)[1])


def fan_in(anatomy: Anatomy, pathway: Pathway) -> int:
    return pathway.projection.fan_in or candidates(anatomy, pathway)


def named_pathways(anatomy: Anatomy) -> Iterator[tuple[str, Pathway]]:
    """Yield each pathway as "A->B"; a second one between the same areas is "A->B#2"."""
    seen: Counter[str] = Counter()
    for pathway in anatomy.pathways():
        seen[pathway.name] += 1
        yield pathway.name + (f"#{seen[pathway.name]}" if seen[pathway.name] > 1 else ""), pathway


def generate_synapses(anatomy: Anatomy, seed: int) -> dict[str, Synapses]:
    """Each pathway is seeded by its name, so adding an area leaves the other wiring unchanged."""
    return {name: _generate(anatomy, each, name, seed) for name, each in named_pathways(anatomy)}


def _generate(anatomy: Anatomy, pathway: Pathway, name: str, seed: int) -> Synapses:
    projection = pathway.projection
    source, target = anatomy.areas[pathway.source], anatomy.areas[pathway.target]
    shape = (target.units, fan_in(anatomy, pathway))
    # One source from each of fan_in equal ranges of the candidates, so none is drawn twice.
    edges = np.arange(shape[1] + 1) * candidates(anatomy, pathway) // shape[1]
    bits = random_bits(seed, f"{name} sources", shape[0] * shape[1]).reshape(shape)
    sources = edges[:-1] + (bits >> np.uint64(1)).astype(np.int64) % np.diff(edges)
    weights = uniform(seed, f"{name} weights", projection.weight, bits.size).reshape(shape)
    weights *= uniform(seed, f"{name} factors", projection.unit_factor, target.units)
    if projection.wiring != "nontopographic":
        offsets, factors = _offsets(anatomy, pathway)
        places = np.divmod(np.arange(target.units)[:, None], target.shape[1])
        row, column = (
            (2 * places[axis] + 1) * source.shape[axis] // (2 * target.shape[axis])
            + offsets[sources, axis]
            for axis in (0, 1)
        )
        rows, columns = source.shape
        if projection.wiring == "surround":  # It wraps, or units at the edge would always win.
            row, column = row % rows, column % columns
        inside = (row >= 0) & (row < rows) & (column >= 0) & (column < columns)
        weights = np.where(inside, weights * factors[sources], 0.0)
        sources = np.where(inside, row * columns + column, source.units)
    return Synapses(sources.astype(np.uint16), weights.astype(np.float32))
