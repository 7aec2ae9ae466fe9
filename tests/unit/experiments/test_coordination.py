"""The HKB model against closed forms, and claims that are checked at several time steps."""

import numpy as np
import pytest
from scipy.integrate import quad

from bbd_controller.brains.oscillator.hkb import Pairs, flow_radps
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.experiments.coordination import (
    bifurcation,
)
from bbd_controller.reproduce.claim import Claim
from bbd_controller.reproduce.step_sizes import merge_across_steps


@pytest.mark.parametrize("a_radps", [0.5, 2])
def test_anti_phase_loses_stability_at_a_ratio_of_one_quarter(a_radps):
    assert bifurcation.critical_ratio(a_radps, 0.02) == pytest.approx(0.25, abs=0.002)


def test_phase_drifts_as_fast_as_the_integral_of_its_flow_says():
    period_s, _ = quad(lambda phase: 1 / flow_radps(phase, 2.5, 0.7, 0.75), 0, 2 * np.pi)
    pairs = Pairs(0, fresh_seeds(0, 2), 0.002)
    path = pairs.run(400, 0.1, detuning_radps=2.5, a_radps=0.7, b_radps=0.75)[:, 0]
    assert 400 / (np.unwrap(path)[-1] / (2 * np.pi)) == pytest.approx(period_s, rel=0.01)


@pytest.mark.parametrize("dt_s", [0.005, 0.02])
def test_noise_gives_the_stationary_density_at_any_step(dt_s):
    path = Pairs(0, fresh_seeds(0, 2048), dt_s).run(220, 1, a_radps=0.3, b_radps=0.2, q=0.8)[20:]
    phase = np.linspace(0, 2 * np.pi, 1000, endpoint=False)
    density = np.exp(2 / 0.8 * (0.3 * np.cos(phase) + 0.2 * np.cos(2 * phase)))
    for k in 1, 2:
        expected = np.average(np.cos(k * phase), weights=density)
        assert np.cos(k * path).mean() == pytest.approx(expected, abs=0.02)


def test_claim_that_holds_at_one_step_only_differs():
    yes, no = (Claim.judge("claim", "so", text, text == "yes") for text in ("yes", "no"))
    assert merge_across_steps({0.1: [yes, yes], 0.2: [yes, no]}) == [
        Claim("claim", "so", "yes", "reproduced"),
        Claim("claim", "so", "At 0.1 s: yes. At 0.2 s: no.", "differs"),
    ]
