"""The measures and verdicts of phonotaxis's claims, on synthetic data."""

import numpy as np
import pytest

from bbd_controller.experiments.phonotaxis import claims
from bbd_controller.experiments.phonotaxis.perturbed import coding, delay


@pytest.mark.parametrize(("good_runs", "verdict"), [(2, "reproduced"), (1, "differs")])
def test_verdicts_follow_the_measurements(good_runs, verdict):
    curves = np.full((10, 40, 2), [0.95, 0.9])
    curves[:good_runs, 20:] = 0.97, 0.73
    found = claims.judge(curves, arrivals_s=np.full(10, 200.0))
    assert [claim.verdict for claim in found] == [verdict, "differs", "differs"]


def test_period_of_fitness_in_the_delay_is_found_under_a_trend():
    delays_s = np.arange(4, 101.0)[:, None]
    curves = np.maximum(np.cos(2 * np.pi * delays_s / [13, 28]), 0) - delays_s / 50
    assert delay.period_s(curves) == pytest.approx([13, 28], rel=0.05)


def test_phase_explains_what_depends_on_it_and_not_what_each_trial_draws_for_itself():
    random = np.random.default_rng(0)
    phase, mask = random.uniform(-1, 1, (200, 16)), np.ones((200, 16), bool)
    assert coding.explained_variance(phase, phase**2, mask) > 0.95
    own_phase, own_value = random.normal(size=(2, 1, 16)) + 0.01 * phase
    assert coding.explained_variance(own_phase, own_value, mask) < 0.1


def test_falling_curve_gains_only_the_sampling_noise_of_the_one_that_it_is_made_from():
    truth = np.array([1.5, 0.2, 1.2, 0.1])[:, None, None]
    by_trial = truth + np.random.default_rng(0).normal(0, 0.2, (4, 2000, 16))
    null = delay.falling_with_same_noise(by_trial)
    assert null.mean(axis=1) == pytest.approx([1.5, 0.2, 0.2, 0.1], abs=0.01)
    assert null[0].std() >= by_trial[0].mean(axis=-1).std()
