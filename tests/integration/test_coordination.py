"""The coordination studies: networks against theory."""

import numpy as np
import pytest

from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.experiments.coordination import networks, transition
from bbd_controller.runtime.configure import configure


def settings(*assignments):
    return configure("coordination", None, assignments).config


def test_mean_field_network_equals_the_general_network_with_equal_couplings():
    seeds, n = fresh_seeds(0, 4), networks.OSCILLATORS
    natural, totals = networks.gaussian(seeds, n), np.array([0, 1, 2, 3.0])
    general = networks.run(natural, totals[None, None] / n, seeds, (6, 0.02, 0.02))
    order = np.abs(np.exp(1j * general.phase_rad).mean(axis=1))[149:-1].mean(axis=0)
    assert networks.mean_field_order(natural, totals, seeds, 6, 0.02) == pytest.approx(
        order, abs=1e-3
    )


def test_a_thousand_oscillators_synchronise_within_5_percent_of_the_critical_coupling():
    crowd = settings("crowd.spread_radps=2").crowd
    totals_radps, orders = transition.orders(crowd, 0.025, seed=3)
    found = transition.critical_coupling(totals_radps, orders.mean(axis=0))
    assert found == pytest.approx(2 * np.sqrt(8 / np.pi), rel=0.05)
