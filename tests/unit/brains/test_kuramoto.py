import numpy as np
import pytest

from bbd_controller.brains import make_brain
from bbd_controller.brains.oscillator.kuramoto import order_parameter
from tests.support.helpers import random_kuramoto

DT_S = 0.02
NO_INPUT = {"sense": np.zeros(2)}


def angle_between(a_rad, b_rad):
    return np.abs(np.angle(np.exp(1j * (a_rad - b_rad))))


@pytest.mark.parametrize("oscillators", [2, 4, 7, 40])
def test_every_step_agrees_with_equation_3_8_in_float64(oscillators):
    file = random_kuramoto(oscillators, seed=oscillators)
    omega, k, z, readout = (
        file.arrays[name] for name in ("frequency_radps", "coupling_radps", "input_gain", "readout")
    )
    brain = make_brain(file, DT_S)
    for sense in np.random.default_rng(0).normal(size=(200, 2)):
        theta = brain.probes()["phase_rad"]
        rate = omega + z @ sense + (k * np.sin(theta[None, :] - theta[:, None])).sum(axis=1)
        theta = theta + DT_S * rate
        act = brain.step({"sense": sense})["act"]
        probes = brain.probes()
        assert angle_between(probes["phase_rad"], theta).max() < 5e-6
        assert probes["frequency_radps"] == pytest.approx(rate, abs=2e-4)
        assert act == pytest.approx(readout @ np.sin(theta[1:] - theta[0]), abs=5e-5)
        assert probes["order_parameter"] == pytest.approx(abs(np.exp(1j * theta).mean()), abs=1e-5)


def test_two_oscillators_lock_at_the_phase_that_theory_gives():
    file = random_kuramoto(2, seed=0)
    file.arrays["frequency_radps"][:] = 1.0, 2.0
    file.arrays["coupling_radps"][:] = 1.0
    brain = make_brain(file, DT_S)
    for _ in range(1000):
        brain.step(NO_INPUT)
    assert brain.probes()["relative_phase_rad"] == pytest.approx([np.arcsin(1 / 2)], abs=1e-4)
    assert brain.probes()["frequency_radps"] == pytest.approx([1.5, 1.5], abs=1e-4)


def test_order_parameter_is_one_in_phase_and_zero_when_spread():
    assert order_parameter(np.full(5, 0.3)) == pytest.approx(np.exp(0.3j))
    assert order_parameter(np.arange(5) * 2 * np.pi / 5) == pytest.approx(0, abs=1e-12)


def test_halting_unit_follows_its_equation_and_stays_halted():
    file = random_kuramoto(5, seed=1, halting_units=1)
    arrays = file.arrays
    arrays["halt_bias"][:], arrays["halt_tau_s"][:] = 0.5, 0.3
    brain, level, levels, halted = make_brain(file, DT_S), 0.0, [], []
    for sense in 5 * np.sin(np.arange(2000)[:, None] * [0.011, 0.007]):
        outputs = brain.step({"sense": sense})
        phi = brain.probes()["relative_phase_rad"]
        drive = 0.5 + arrays["halt_sin"][0] @ np.sin(phi) + arrays["halt_cos"][0] @ np.cos(phi)
        level += DT_S / (0.3 + DT_S) * (drive - level)
        levels.append(level)
        halted.append(outputs["halted"].item())
        assert brain.probes()["halt_level"] == pytest.approx([level], abs=1e-4)
        assert outputs["act"].any() != bool(halted[-1])
    first = halted.index(1)
    assert first == np.argmax(np.array(levels) > 1) > 0
    assert all(halted[first:])
    assert min(levels[first:]) < 1


def test_reset_repeats_a_run_and_outputs_are_not_shared():
    brain = make_brain(random_kuramoto(4, seed=4), DT_S)

    def run(seed):
        brain.reset(seed)
        return np.array([brain.step(NO_INPUT)["act"] for _ in range(20)])

    first = run(1)
    assert len(np.unique(first, axis=0)) == 20
    assert run(2).tobytes() != first.tobytes() == run(1).tobytes()
