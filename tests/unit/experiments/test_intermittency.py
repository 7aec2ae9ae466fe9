"""The adjustment-deployment dilemma against its closed form, and the toad's brain file."""

import itertools

import numpy as np
import pytest

from bbd_controller.brains import make_brain
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.errors import UserError
from bbd_controller.experiments.intermittency import controllers, dilemma, switching
from bbd_controller.runtime.configure import configure


def test_optimum_and_deploying_share_are_within_a_hundredth_of_the_closed_form():
    tau_s, epsilon_s = np.array([1, 1, 0.25, 3]), np.array([1, 0.25, 1, 0.4])
    solution = dilemma.solve(tau_s, epsilon_s, 10, 0.01)
    for values in solution.fitness, solution.deploys:
        expected = 1 / (1 + np.sqrt(tau_s / epsilon_s))
        assert values[250:750].mean(axis=0) == pytest.approx(expected, abs=0.01)


def test_no_sequence_of_choices_beats_dynamic_programming():
    solution = dilemma.solve(np.array([1.0]), np.array([0.6]), 2.4, 0.2)
    fitness = earned = 0
    for gamma in np.transpose(list(itertools.product((0, 1), repeat=12))):
        earned = earned + gamma * fitness
        fitness = fitness + 0.2 * ((1 - gamma) * (1 - fitness) - gamma * fitness / 0.6)
    assert (solution.fitness * solution.deploys).sum() == pytest.approx(earned.max(), rel=1e-3)


def test_best_cycle_reaches_the_optimum_only_if_it_may_be_short():
    tau_s, epsilon_s = np.array([1, 4.0]), np.array([1, 0.5])
    optimum = dilemma.steady_optimum(tau_s, epsilon_s) ** 2
    assert dilemma.best_cycle(tau_s, epsilon_s) == pytest.approx(optimum, rel=1e-3)
    assert (dilemma.best_cycle(tau_s, epsilon_s, least_period_s=2) < 0.99 * optimum).all()


def test_metastable_share_is_the_integral_of_the_time_in_each_state():
    curve = switching.measure(0.3, 0, switching.max_a_radps(0.3, 0), 0.02, 0)
    phase = np.linspace(0, 2 * np.pi, 4000)[:, None]
    slowness = 1 / (1 - curve.a_radps * np.sin(phase) - 0.6 * np.sin(2 * phase))
    expected = (slowness * (np.cos(phase - np.pi / 4) > 0)).sum(axis=0) / slowness.sum(axis=0)
    assert curve.share == pytest.approx(expected, abs=0.01)


def test_switch_that_deploys_for_a_share_f_finds_the_optimum_of_any_world():
    neurons = controllers.decode(np.full((3, controllers.gene_count(1)), 0.5), 1)
    tau_s, epsilon_s = np.tile([0.5, 1, 4], (2, 1)), np.ones((2, 3))
    means = controllers.run(neurons, controllers.World(tau_s, epsilon_s, 20), 0.01, is_switch=True)
    fitness, share, performance, _ = np.array(means)[:, 1]
    best = 1 / (1 + np.sqrt(tau_s[0]))
    assert np.array([fitness, share, performance**0.5]) == pytest.approx(
        np.tile(best, (3, 1)), abs=0.01
    )


@pytest.mark.parametrize("damage", [{"bout_s": np.array(0)}, {"memory_s": np.ones(2)}])
def test_damaged_brain_is_refused(damage):
    file = configure("intermittency").brain_file
    with pytest.raises(UserError, match=f"damaged: {next(iter(damage))}"):
        make_brain(BrainFile(file.header, {**file.arrays, **damage}), 0.05)
