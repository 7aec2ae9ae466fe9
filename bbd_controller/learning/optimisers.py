"""Ask/tell optimisers over genes in [0, 1]. Higher fitness is better.

`ask` returns a generation as (individuals, genes). `tell` takes its fitness, and returns the best
estimate so far. Both depend only on the seed and the fitness history, so a run can be resumed.
"""

import sys
import warnings
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from bbd_controller.learning.settings import Evolution


class GeneticAlgorithm:
    """The elitist algorithm of Aguilera (2011), section 5.2.

    The thesis does not say how parents recombine. Here each bit comes from either, at random.
    """

    def __init__(self, genes: int, settings: Evolution, seed: int) -> None:
        self._settings = settings.ga
        self._random = np.random.default_rng(seed)
        self._bits = self._random.random((settings.population, genes, settings.ga.bits)) < 0.5

    def ask(self) -> np.ndarray:
        place_values = 2 ** np.arange(self._settings.bits, dtype=np.int64)
        return np.asarray(self._bits @ place_values / place_values.sum())

    def tell(self, fitness: np.ndarray) -> np.ndarray:
        kept = self._bits[np.argsort(-fitness, kind="stable")[: self._settings.kept]]
        parents = self._random.integers(len(kept), size=(2, len(fitness) - len(kept)))
        mothers, fathers = kept[parents]
        children = np.where(self._random.random(mothers.shape) < 0.5, mothers, fathers)
        children ^= self._random.random(children.shape) < self._settings.mutation
        self._bits = np.concatenate([kept, children])
        return np.asarray(self.ask()[0])


class CmaEs:
    def __init__(
        self, genes: int, settings: Evolution, seed: int, first: np.ndarray | None = None
    ) -> None:
        cma = _import_cma()
        random = np.random.default_rng(seed)
        options = {
            "popsize": settings.population,
            "randn": lambda *shape: random.standard_normal(shape),
            "seed": np.nan,  # Leaves NumPy's global generator alone.
            "CMA_mirrors": 0,  # Mirrored sampling draws from that generator.
            "verbose": -9,
        }
        mean = np.full(genes, 0.5) if first is None else first
        self._strategy = cma.CMAEvolutionStrategy(mean, settings.sigma, options)
        self._asked: list[np.ndarray] = []
        # BLAS results depend on the thread count, and idle threads take CPU time from the trials.
        self._one_thread = partial(ThreadpoolController().limit, limits=1, user_api="blas")

    def ask(self) -> np.ndarray:
        with self._one_thread():
            self._asked = self._strategy.ask()
        return _reflect(np.array(self._asked))

    def tell(self, fitness: np.ndarray) -> np.ndarray:
        ranks = np.argsort(np.argsort(-fitness, kind="stable"))  # Finite for any fitness.
        with self._one_thread():
            self._strategy.tell(self._asked, ranks.astype(float).tolist())
        return _reflect(np.array(self._strategy.mean))


def _import_cma() -> Any:
    """Import pycma without the optional packages of its plots and models, which take a second."""
    hidden: dict[str, Any] = dict.fromkeys({"matplotlib.pyplot", "scipy.stats"} - {*sys.modules})
    sys.modules.update(hidden)  # None there makes an import fail.
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return import_module("cma")
    finally:
        for name in hidden:
            del sys.modules[name]


def _reflect(genes: np.ndarray) -> np.ndarray:
    """Reflect any real value into [0, 1], so that the search is unbounded."""
    return np.asarray(1 - np.abs(genes % 2 - 1))
