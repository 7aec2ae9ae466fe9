"""Evolution of the papers' CTRNNs, for the catcher and the preference agent."""

import numpy as np
import pytest

from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.runtime.configure import configure
from bbd_controller.runtime.evolve import Evolution
from tests.support.own import invoke

pytestmark = pytest.mark.parametrize("name", ["catcher", "preference"])


def test_diverged_individual_has_nan_fitness_and_does_not_affect_the_others(name):
    problem = Evolution(configure(name)).problem
    genes = np.random.default_rng(0).random((4, problem.genes))
    fitness, seeds = problem.fitness, fresh_seeds(0, 3)
    finite = fitness(genes, seeds)
    genes[1, 0] = np.nan
    np.testing.assert_array_equal(fitness(genes, seeds), [finite[0], np.nan, *finite[2:]])


def test_evolved_brain_can_be_evaluated(name):
    evolved = invoke("evolve", name, "--set", "evolution.generations=2", "--workers", 1)
    result = invoke("evaluate", name, "--brain", evolved["brain"], "--trials", 70)
    assert result["trials"] == 70
    assert 0 <= result["success_rate"] < 0.85
