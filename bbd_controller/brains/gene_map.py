"""Maps genes in [0, 1] to the entries of a network's parameter arrays."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class Free(NamedTuple):
    """The entries of a parameter that evolve."""

    span: tuple[float, float]
    where: ArrayLike = True  # Broadcasts against the parameter. The others are zero.
    # Each symmetry gives, for each axis, every index's twin. Twins share a gene.
    symmetries: Sequence[Sequence[np.ndarray]] = ()
    by_ratio: bool = False  # Genes are spread evenly over the logarithm of the span.


class GeneMap:
    """Each parameter of `shapes` is `free`, or has a `fixed` value, or is zero."""

    def __init__(
        self,
        shapes: Mapping[str, tuple[int, ...]],
        free: Mapping[str, Free],
        fixed: Mapping[str, ArrayLike],
    ) -> None:
        self._free = free
        self._fixed = {
            name: np.broadcast_to(fixed.get(name, 0), shape)
            for name, shape in shapes.items()
            if name not in free
        }
        self._gene_of: dict[str, np.ndarray] = {}
        self.genes = 0
        for name, (span, where, symmetries, _) in free.items():
            entry = np.arange(np.prod(shapes[name], dtype=int)).reshape(shapes[name])
            for symmetry in symmetries:
                entry = np.minimum(entry, entry[np.ix_(*symmetry)])
            evolves = np.broadcast_to(where, entry.shape) & (span[0] < span[1])
            distinct, gene = np.unique(entry[evolves], return_inverse=True)
            self._gene_of[name] = np.zeros_like(entry)
            self._gene_of[name][evolves] = self.genes + gene
            self.genes += len(distinct)

    def decode(self, genes: np.ndarray) -> dict[str, np.ndarray]:
        """Return parameters, brains last, from (brains, genes)."""
        values = {
            name: np.repeat(value[..., None].astype(float), len(genes), axis=-1)
            for name, value in self._fixed.items()
        }
        for name, ((low, high), where, _, by_ratio) in self._free.items():
            share = genes.T[self._gene_of[name]]
            value = low * (high / low) ** share if by_ratio else low + (high - low) * share
            values[name] = np.where(np.asarray(where)[..., None], value, 0.0)
        return values
