"""The CTRNN family against its equations, and the analysis of circuits against closed forms."""

import math

import numpy as np
import pytest

from bbd_controller.brains import make_brain
from bbd_controller.brains.ctrnn import network
from bbd_controller.brains.ctrnn.analysis import Circuit
from bbd_controller.brains.ctrnn.genome import Ranges, decode, free_parameters, twins
from bbd_controller.brains.gene_map import GeneMap
from bbd_controller.core.errors import UserError
from bbd_controller.kernels.compiler import equation
from bbd_controller.kernels.numerics import logistic, uniform_sample
from bbd_controller.kernels.pairing import batches, fill_by_brain
from bbd_controller.kernels.population import Population, scalars
from tests.support.helpers import random_ctrnn

DT_S = 0.05


def sigma(x):
    return 1 / (1 + np.exp(-x))


@equation
def _numerics(block):
    block.x = logistic(block.x)
    block.draw, block.generator = uniform_sample(block.generator)


def test_logistic_is_within_its_bound_and_chance_is_uniform():
    x = np.append(np.linspace(-30, 30, 60_001), [np.inf, -np.inf, np.nan]).astype(np.float32)
    bits = np.random.default_rng(0).integers(1, 2**32, len(x), np.uint32)
    state = Population(scalars("x draw generator"), len(x))
    state.fill({"x": x, "generator": bits.view(np.float32)})
    state.bind(_numerics)()
    np.testing.assert_allclose(state["x"], sigma(x.astype(float)), rtol=0, atol=3e-6)
    assert 0 <= np.nanmin(state["x"]) <= np.nanmax(state["x"]) <= 1
    shares = np.histogram(state["draw"], 10, (0, 1))[0] / len(x)
    np.testing.assert_allclose(shares, 0.1, atol=0.005)


def drive(brain, ticks, seed=0):
    inputs = np.random.default_rng(seed).normal(size=(ticks, 2)).astype(np.float32)
    return inputs, np.array([brain.step({"sense": each})["act"] for each in inputs])


@pytest.mark.parametrize("plastic", [False, True])
def test_brain_follows_the_equations(plastic):
    file = random_ctrnn(5, seed=1, plastic=plastic)
    brain, p = make_brain(file, DT_S), file.arrays
    y, w = brain.snapshot()["state"].astype(float), p["weight"]
    for sensed, output in zip(*drive(brain, 60), strict=True):
        z = sigma(p["gain"] * (y + p["bias"]))
        y = y + DT_S / p["tau_s"] * (w @ z + p["input_weight"] @ sensed - y)
        if plastic:
            push = np.where(z < 0.5, np.clip(z, 0.15, 0.4), np.clip(z, 0.6, 0.85)) - z
            w = np.clip(w + DT_S * p["learning_rate_hz"] * np.outer(push, z), -2.5, 2.5)
        total = p["readout"] @ sigma(p["gain"] * (y + p["bias"])) + p["readout_bias"]
        np.testing.assert_allclose(output, np.clip(total, -1, 1), atol=1e-4)
    np.testing.assert_allclose(brain.snapshot()["state"], y, atol=1e-4)
    np.testing.assert_allclose(brain.snapshot().get("weight", p["weight"]), w, atol=1e-4)


def test_freezing_keeps_what_was_learnt_and_a_reset_forgets_it():
    brain = make_brain(random_ctrnn(5, seed=1), DT_S)
    drive(brain, 50)
    learnt = brain.snapshot()["weight"]
    assert brain.probes()["weight_change"] > 0.01
    brain.tune({"plasticity_scale": 0})
    drive(brain, 50)
    assert np.array_equal(brain.snapshot()["weight"], learnt)
    brain.reset(0)
    assert brain.probes()["weight_change"] == 0


def test_lesion_silences_a_neuron_and_can_be_undone():
    brain = make_brain(random_ctrnn(5, seed=1), DT_S)
    before = brain.probes()["rate"]
    brain.tune({"lesion": 2})
    assert brain.probes()["rate"][1] < 1e-7
    with pytest.raises(UserError, match="there are 5 neurons"):
        brain.tune({"lesion": 6})
    brain.tune({"lesion": 0})
    assert np.array_equal(brain.probes()["rate"], before)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"tau_s": np.array([1, 1, 0.01, 1, 1])}, "too long for the smallest tau_s, 0.01 s"),
        ({"tau_s": np.zeros(5)}, "tau_s should be above zero"),
        ({"gain": np.full(5, np.nan)}, "gain is not finite"),
        ({"bias": np.full(5, 1e300)}, "bias is not finite"),
        ({"weight": np.zeros((5, 4))}, r"weight should be an array of shape \(5, 5\)"),
        ({"weight": np.full((5, 5), 3)}, "weight goes past weight_limit"),
        ({"bands": np.array([0.4, 0.1, 0.6, 0.8])}, "bands should rise"),
    ],
)
def test_bad_parameters_are_refused_by_name(given, message):
    with pytest.raises(UserError, match=message):
        make_brain(random_ctrnn(5, seed=1, **given), DT_S)


def test_genome_is_mirrored_and_starts_centre_crossing():
    spans = dict.fromkeys(("weight", "input_weight", "bias"), (-5, 5))
    ranges = Ranges(centre_crossing=True, gain=(1, 4), tau_s=(0.1, 1), **spans)
    twin, shapes = twins(5, pairs=2), network.parameter_shapes(5, 2, 0, plastic=False)
    genome = GeneMap(shapes, free_parameters(ranges, [(twin, twins(2, 1))]), {})
    assert genome.genes == 13 + 5 + 3 * 3
    genes = np.random.default_rng(0).random((1, genome.genes))
    genes[0, 18:21] = 0.5  # The biases.
    p = {name: value[..., 0] for name, value in decode(genome, ranges, genes).items()}
    circuit, mirrored = (
        Circuit(p["weight"], p["bias"], p["gain"], p["tau_s"], p["input_weight"] @ sensed)
        for sensed in ([1, 0], [0, 1])
    )
    state = np.arange(5.0) - 2
    np.testing.assert_allclose(mirrored.flow(state[twin]), circuit.flow(state)[twin])
    np.testing.assert_allclose(circuit.flow(-p["bias"]) * p["tau_s"], circuit.drive)


@pytest.mark.parametrize(("brains", "trials"), [(1, 1), (3, 5), (7, 48), (2, 128), (3, 5000)])
def test_batches_hold_every_pair_of_brain_and_trial_once(brains, trials):
    count, values = np.zeros((brains, trials)), np.arange(2.0 * brains).reshape(2, brains)
    for some, own in batches(brains, trials):
        count[some, own] += 1
        state = Population({"brain": {"x": (2,)}}, count[some, own].size)
        fill_by_brain(state, {"brain": {"x": values[:, some]}}, count[some, own].shape[1])
        assert np.array_equal(state["brain.x"], values[:, some].repeat(count[0, own].size, axis=1))
    assert (count == 1).all()


def centred(weight, drive=0.0):
    weight, ones = np.array(weight, float), np.ones(len(weight))
    return Circuit(weight, network.centre_crossing_bias(weight), ones, ones, drive * ones)


@pytest.mark.parametrize("weight", [4.5, 6, 12])
def test_one_neuron_is_bistable_exactly_between_its_folds(weight):
    root = math.sqrt(1 - 4 / weight)  # At a fold, w z (1 - z) = 1.
    fold = weight * root / 2 - 2 * math.atanh(root)
    for side in (-1, 1):
        inside, outside = (centred([[weight]], side * fold * k).equilibria() for k in (0.99, 1.01))
        assert [each.stability for each in inside] == ["stable", "unstable", "stable"]
        assert [each.stability for each in outside] == ["stable"]


@pytest.mark.parametrize(("own", "kind"), [(3.5, "stable"), (4, "marginal"), (4.5, "unstable")])
def test_centre_of_a_pair_loses_stability_at_the_hopf_point(own, kind):
    circuit = centred([[own, 1], [-1, own]])
    (centre,) = circuit.equilibria()
    np.testing.assert_allclose(centre.state, -circuit.bias)
    expected = own / 4 - 1 + np.array([-0.25j, 0.25j])
    np.testing.assert_allclose(np.sort_complex(centre.eigenvalues_hz), expected, atol=1e-9)
    assert centre.stability == kind
    if kind != "marginal":
        late = circuit.paths(centre.state + 0.1, 300)[-500:]
        assert (np.ptp(late, axis=0).min() > 1) == (kind == "unstable")


@pytest.mark.parametrize("n", [2, 3])
def test_weakly_coupled_switches_have_three_to_the_n_equilibria(n):
    kinds = [each.stability for each in centred(8 * np.eye(n) + 0.1).equilibria()]
    assert (len(kinds), kinds.count("stable"), kinds.count("unstable")) == (3**n, 2**n, 1)


@pytest.mark.parametrize("cross", [0, 2])
def test_a_neuron_is_at_rest_all_along_its_nullcline(cross):
    circuit = centred([[6, cross], [-2, 6]])
    for neuron in (0, 1):
        curve = circuit.nullcline(neuron)
        curve = curve[np.isfinite(curve).all(axis=1)]
        assert len(curve) > 1000
        np.testing.assert_allclose(circuit.flow(curve)[:, neuron], 0, atol=1e-9)


def test_live_brain_settles_where_its_circuit_is_stable():
    file = random_ctrnn(5, seed=2, plastic=False)
    brain, (rest,) = make_brain(file, DT_S), Circuit.of(file, [1, -1]).equilibria()
    for _ in range(1000):
        brain.step({"sense": np.array([1, -1])})
    np.testing.assert_allclose(brain.probes()["state"], rest.state, atol=1e-4)
