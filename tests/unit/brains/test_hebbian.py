import numpy as np
import pytest

from bbd_controller.brains import make_brain
from tests.support.helpers import random_kuramoto

DT_S, RATE_HZ, ALPHA = 0.02, 0.5, 1.5
LEARNING = {"hebbian_rate_hz": RATE_HZ, "hebbian_strength_radps": ALPHA}
INPUTS = np.random.default_rng(0).normal(size=(100, 2))


def learner(seed=0):
    brain = make_brain(random_kuramoto(4, seed=3), DT_S)
    brain.reset(seed)
    brain.tune(LEARNING)
    return brain


def run(brain):
    return np.array([brain.step({"sense": sense})["act"] for sense in INPUTS]).tobytes()


def test_every_step_agrees_with_equation_3_4_in_float64():
    brain, arrays = learner(), random_kuramoto(4, seed=3).arrays
    k, pairs = arrays["coupling_radps"].copy(), ~np.eye(4, dtype=bool)
    for sense in INPUTS:
        theta = brain.probes()["phase_rad"]
        lag = theta - theta[:, None]
        rate = arrays["frequency_radps"] + arrays["input_gain"] @ sense + (k * np.sin(lag)).sum(1)
        k += DT_S * RATE_HZ / (1 + DT_S * RATE_HZ) * (ALPHA * np.cos(lag) - k)
        brain.step({"sense": sense})
        assert brain.probes()["frequency_radps"] == pytest.approx(rate, abs=3e-4)
        assert brain.probes()["coupling_radps"][pairs] == pytest.approx(k[pairs], abs=1e-4)
    assert np.abs(k - arrays["coupling_radps"])[pairs].max() > 1


def test_snapshot_has_learnt_couplings_only_after_learning_and_keeps_them_when_it_stops():
    brain, other = learner(), learner(seed=1)
    initial = brain.snapshot()
    assert list(initial) == ["phase_turn", "halt_level", "halted"]  # As released bags have it.
    first = run(brain)
    for each in brain, other:
        each.tune({"hebbian_rate_hz": 0})
    other.restore(brain.snapshot())
    assert run(other) == run(brain)
    other.tune(LEARNING)
    other.restore(initial)
    assert run(other) == first
    other.reset(0)
    assert run(other) == first


def test_lesion_and_scale_act_on_learnt_couplings_too():
    brain = learner()
    run(brain)
    learnt = brain.probes()["coupling_radps"]
    brain.tune({"lesion": 2, "coupling_scale": 0.5})
    learnt[1] = learnt[:, 1] = 0
    assert brain.probes()["coupling_radps"] == pytest.approx(learnt / 2, abs=1e-5)
