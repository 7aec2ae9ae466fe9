"""The evolution loop."""

import zlib
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from bbd_controller.core.errors import UserError
from bbd_controller.core.seeds import training_seeds
from bbd_controller.learning.evolution_log import Entry, EvolutionLog
from bbd_controller.learning.optimisers import make_optimiser
from bbd_controller.learning.settings import Evolution

WORST_FITNESS = -1e30  # Finite, so that it can be written as JSON.


class Problem(NamedTuple):
    genes: int
    # From (individuals, genes) and trial seeds to each individual's mean fitness.
    fitness: Callable[[np.ndarray, np.ndarray], np.ndarray]
    first: np.ndarray | None = None  # Genes for CMA-ES to search from, if not the middle.


class Generation(NamedTuple):
    number: int  # From 1.
    champion: np.ndarray  # The genes that have done best on the validation trials so far.
    validation: float  # Their fitness there.


def evolve(
    problem: Problem, settings: Evolution, seed: int, journal: EvolutionLog | None = None
) -> Iterator[Generation]:
    """Yield each generation. Those already in `journal` are retold to the optimiser, not rerun."""
    optimiser = make_optimiser(problem.genes, settings, seed, problem.first)
    validation_seeds = training_seeds(seed, "validation", settings.validation_trials)
    champion, best = np.empty(0), -np.inf
    for index in range(settings.generations):
        genes = optimiser.ask()
        genes_crc = zlib.crc32(genes.tobytes())
        if journal and index < len(journal.entries):
            entry = journal.entries[index]
            if entry.genes_crc != genes_crc or len(entry.fitness) != len(genes):
                raise UserError(
                    f"generation {index + 1} of {journal.path} does not repeat here; resume on "
                    "the machine and with the library versions that began it"
                )
            guess = optimiser.tell(np.array(entry.fitness))
        else:
            seeds = training_seeds(seed, f"generation {index}", settings.trials)
            fitness = _finite(problem.fitness(genes, seeds))
            guess = optimiser.tell(fitness)
            validation = _finite(problem.fitness(guess[None], validation_seeds)).item()
            entry = Entry(genes_crc=genes_crc, fitness=fitness.tolist(), validation=validation)
            if journal:
                journal.append(entry)
        if entry.validation > best:
            champion, best = guess, entry.validation
        yield Generation(index + 1, champion, best)


def _finite(fitness: np.ndarray) -> np.ndarray:
    """An individual that diverged is the worst, and cannot poison the others."""
    return np.where(np.isfinite(fitness), fitness, WORST_FITNESS)
