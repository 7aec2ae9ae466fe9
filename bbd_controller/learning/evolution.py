"""The evolution loop."""

import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bbd_controller.core.errors import UserError
from bbd_controller.core.seeds import training_seeds
from bbd_controller.learning.evolution_log import Entry, EvolutionLog, read_entries
from bbd_controller.learning.optimisers import CmaEs, GeneticAlgorithm
from bbd_controller.learning.settings import Evolution

WORST_FITNESS = -1e30  # Finite, so that it can be written as JSON.


class Problem(NamedTuple):
    genes: int
    # Maps (individuals, genes) and trial seeds to each individual's mean fitness.
    fitness: Callable[[np.ndarray, np.ndarray], np.ndarray]
    first: np.ndarray | None = None  # The initial mean of CMA-ES. Default: 0.5.


class Generation(NamedTuple):
    number: int  # From 1.
    champion: np.ndarray  # The genes that have done best on the validation trials so far.
    validation: float  # Their validation fitness.


def evolve(
    problem: Problem,
    settings: Evolution,
    seed: int,
    log: EvolutionLog | None = None,
    validate_every: int = 1,
) -> Iterator[Generation]:
    """Yield each generation. Those already in `log` are replayed to the optimiser, not rerun.

    A champion can come from the last generation, and from every `validate_every`th before it.
    """
    optimiser: GeneticAlgorithm | CmaEs
    if settings.optimiser == "ga":
        optimiser = GeneticAlgorithm(problem.genes, settings, seed)
    else:
        optimiser = CmaEs(problem.genes, settings, seed, problem.first)
    validation_seeds = training_seeds(seed, "validation", settings.validation_trials)
    champion, best = np.empty(0), -np.inf
    for index in range(settings.generations):
        genes = optimiser.ask()
        genes_crc = zlib.crc32(genes.tobytes())
        if log and index < len(log.entries):
            entry = log.entries[index]
            if entry.genes_crc != genes_crc or len(entry.fitness) != len(genes):
                raise UserError(
                    f"generation {index + 1} of {log.path} does not repeat here; resume on "
                    "the machine and with the library versions that began it"
                )
            candidate = optimiser.tell(np.array(entry.fitness))
        else:
            seeds = training_seeds(seed, f"generation {index}", settings.trials)
            fitness = _finite(problem.fitness(genes, seeds))
            candidate = optimiser.tell(fitness)
            validation = WORST_FITNESS
            if (settings.generations - 1 - index) % validate_every == 0:
                validation = _finite(problem.fitness(candidate[None], validation_seeds)).item()
            entry = Entry(genes_crc=genes_crc, fitness=fitness.tolist(), validation=validation)
            if log:
                log.append(entry)
        if entry.validation > best:
            champion, best = candidate, entry.validation
        yield Generation(index + 1, champion, best)


def fitness_history(log: Path) -> dict[str, np.ndarray]:
    """Return the columns of an evolution's fitness curve. Where brains diverged it is NaN."""
    rows = [(max(e.fitness), np.median(e.fitness), e.validation) for e in read_entries(log)]
    best, median, validation = np.reshape(rows, (-1, 3)).T
    columns = {"best_fitness": best, "median_fitness": median}
    columns["validation_fitness"] = np.maximum.accumulate(validation)
    # A median may be the mean of two values.
    known = {name: np.where(c > WORST_FITNESS / 4, c, np.nan) for name, c in columns.items()}
    return {"generation": np.arange(1, len(rows) + 1), **known}


def _finite(fitness: np.ndarray) -> np.ndarray:
    """Give the worst fitness to any individual whose fitness is NaN or infinite."""
    return np.where(np.isfinite(fitness), fitness, WORST_FITNESS)
