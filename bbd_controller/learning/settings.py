"""Settings of an evolution."""

from typing import Literal

from pydantic import model_validator

from bbd_controller.core.config import Count, Settings, setting


class Genetic(Settings):
    bits: Count = setting("Bits of each gene.", 1, 32)
    kept: Count = setting("The fittest individuals that survive and breed.", 1, 10_000)
    mutation: float = setting("Chance that a child's bit flips.", 0, 1)


class Evolution(Settings):
    optimiser: Literal["ga", "cmaes"] = setting("ga: the thesis's genetic algorithm. Or cmaes.")
    generations: Count = setting("Generations to run.", 1, 100_000)
    population: Count = setting("Individuals in a generation.", 4, 10_000)
    trials: Count = setting("Trials per individual, redrawn in every generation.", 1, 1000)
    validation_trials: Count = setting("Fixed trials that pick the brain to keep.", 2, 100_000)
    sigma: float = setting("Initial CMA-ES step size, as a fraction of a gene's range.", 0.001, 1)
    ga: Genetic

    @model_validator(mode="after")
    def _leaves_room_for_children(self) -> "Evolution":
        if self.optimiser == "ga" and self.ga.kept >= self.population:
            raise ValueError("evolution.ga.kept should be less than evolution.population")
        return self
