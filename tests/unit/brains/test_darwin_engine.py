"""The Darwin kernels against a NumPy reference, and saving and restoring a subject."""

from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest

from bbd_controller.brains import make_brain
from bbd_controller.core.brain_file import read_brain
from bbd_controller.core.errors import UserError
from tests.support import DATA
from tests.support.darwin import bcm, random_inputs, run, run_digest, shipped, subject


def darwin7(seed):
    return shipped("darwin7", seed)


def reference_cycle(network, inputs):
    """Return the next rates, before the threshold, and the next weights."""
    anatomy = network.anatomy
    rates = {name: area.ravel().astype(float) for name, area in network.rates.items()}
    for channel, names in anatomy.inputs.items():
        rates |= zip(names, inputs[channel].reshape(len(names), -1), strict=True)
    drive, weights = {}, {}
    for pathway, (name, synapses) in zip(anatomy.pathways(), network.synapses.items(), strict=True):
        sent, weight = np.append(rates[pathway.source], 0)[synapses.sources], network.weights(name)
        drive[pathway.target] = drive.get(pathway.target, 0) + (weight * sent).sum(axis=1)
        if rule := anatomy.rules.get(pathway.projection.rule):
            change = rule.rate * bcm(rates[pathway.target], rule)[:, None]
            change *= rates[rule.gate].mean() if rule.gate else 1
            cost = np.maximum(change, 0) * rule.competition * weight
            weight = weight + rule.decay * (synapses.weights - weight) + change * sent - cost
            weight = weight.clip(0, rule.max_weight)
        weights[name] = weight
    areas = anatomy.areas
    fired = {
        name: np.tanh(areas[name].gain * (total + areas[name].persistence * rates[name]))
        for name, total in drive.items()
    }
    return fired, weights


@pytest.mark.parametrize(("make", "cycles"), [(subject, 200), (darwin7, 20)])
def test_each_cycle_follows_the_equations(make, cycles):
    brain = make(3)
    network = brain.network
    for inputs in random_inputs(brain, cycles):
        rates, weights = reference_cycle(network, inputs)
        brain.step(inputs)
        for name, rate in rates.items():
            threshold = brain.anatomy.areas[name].threshold
            clear = abs(rate - threshold) > 1e-5
            expected = np.where(rate < threshold, 0, rate)[clear]
            np.testing.assert_allclose(network.rates[name].ravel()[clear], expected, atol=1e-5)
        for name, weight in weights.items():
            np.testing.assert_allclose(network.weights(name), weight, atol=1e-6)
    for name in network.plastic_pathways:
        assert abs(network.weights(name) - network.synapses[name].weights).max() > 1e-4


def test_a_kernel_is_a_correlation_with_zero_padding():
    brain, eye = subject(0), np.random.default_rng(0).random((6, 7))
    outputs = brain.step({"eye": eye, "ears": np.zeros((2, 3))})
    padded = np.pad(eye, 1)
    drive = 0.5 * padded[1:-1, :-2] + eye - 0.25 * padded[1:-1, 2:]
    rate = np.tanh(2 * (drive - padded[:-2, 1:-1] + 0.1 * padded[2:, 1:-1]))
    rate[rate < 0.1] = 0
    np.testing.assert_allclose(brain.network.rates["Edges"], rate, atol=1e-5)
    down, right = np.meshgrid((np.arange(6) - 2.5) / 3, (np.arange(7) - 3) / 3.5, indexing="ij")
    centre = [np.average(right, weights=rate), np.average(down, weights=rate), rate.mean()]
    np.testing.assert_allclose(outputs["gaze"], centre, atol=1e-5)


def test_drawn_sources_are_distinct_and_a_surround_keeps_to_its_ring():
    synapses = subject(5).network.synapses
    for name in ("Inner->Inner", "Inner->Motor"):
        assert all(len(set(row)) == len(row) for row in synapses[name].sources)
    sources = synapses["Inner->Inner"].sources.astype(int)
    steps = abs(np.array(np.divmod(sources, 5)) - np.divmod(np.arange(25)[:, None], 5))
    distance = np.hypot(*np.minimum(steps, 5 - steps))
    assert 1.5 <= distance.min() <= distance.max() <= 2.5


def test_the_seed_determines_the_wiring():
    inputs, reused = random_inputs(subject(1), 30), subject(2)
    other = run(reused, inputs)
    reused.reset(1)
    assert run(subject(1), inputs) == run(reused, inputs) != other
    reused.reset(1)
    assert run(subject(1), inputs) == run(reused, inputs)


def test_the_released_darwin7_gives_the_bytes_that_it_gave():
    assert run_digest("darwin7_0.3.0", DATA).startswith("fcdf1b58e8325f7c7e0ef7ea6ef4e51e")
    assert list(darwin7(0).snapshot()) == ["seed", "rates", "weights"]


def test_another_subject_continues_a_snapshot_bit_for_bit():
    original, restored, inputs = subject(1), subject(2), random_inputs(subject(1), 60)
    run(original, inputs[:30])
    restored.restore(original.snapshot())
    assert run(restored, inputs[30:]) == run(original, inputs[30:])
    with pytest.raises(ValueError, match="rates"):
        restored.restore({**original.snapshot(), "rates": np.zeros(3, np.float32)})


def test_a_saved_subject_goes_on_learning_from_zero_rates():
    original, inputs = subject(1), random_inputs(subject(1), 60)
    run(original, inputs[:30])
    saved = make_brain(read_brain(BytesIO(original.to_file().to_bytes()), "saved"), 0.2)
    original.network.all_rates[:] = 0
    expected = run(original, inputs[30:])
    for seed in (8, 9):
        saved.reset(seed)
        assert run(saved, inputs[30:]) == expected


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("1_sources", lambda array: array + np.uint16(100)),
        ("1_learned", lambda array: array[:-1]),
        ("anatomy", lambda array: array[:-5]),
    ],
)
def test_a_damaged_subject_is_refused(name, damage):
    file = subject(1).to_file()
    with pytest.raises(UserError, match="damaged"):
        make_brain(replace(file, arrays={**file.arrays, name: damage(file.arrays[name])}), 0.2)


def test_a_lesion_silences_areas_stops_gated_learning_and_can_be_lifted():
    brain = subject(1)
    network, inputs = brain.network, random_inputs(brain, 30)
    run(brain, inputs)
    gated = network.weights("Inner->Motor")
    brain.tune({"lesion": "Value, Left"})
    run(brain, inputs)
    assert not network.rates["Value"].any()
    assert not network.rates["Left"].any()
    assert (network.weights("Inner->Motor") == gated).all()
    brain.tune({"lesion": "none"})
    run(brain, inputs)
    assert (network.weights("Inner->Motor") != gated).any()


def test_with_learning_off_no_weight_changes_and_a_bad_tuning_changes_nothing():
    brain = subject(1)
    brain.tune({"learning": "off"})
    with pytest.raises(UserError, match=r"'Valve'.*'Value'"):
        brain.tune({"learning": True, "lesion": ["Inner", "Valve"]})
    before = brain.snapshot()["weights"]
    run(brain, random_inputs(brain, 30))
    assert (brain.snapshot()["weights"] == before).all()
    assert brain.probes()["Inner_mean"] > 0


def test_inputs_outside_0_to_1_are_clipped():
    unclipped, clipped = subject(1), subject(1)
    eye = np.ones((6, 7))
    given = [{"eye": eye * np.inf, "ears": np.array([[np.nan, -3, 7]] * 2)}] * 5
    assert run(unclipped, given) == run(
        clipped, [{"eye": eye, "ears": np.array([[0, 0, 1]] * 2)}] * 5
    )


def test_darwin7_has_the_papers_scale():
    brain = darwin7(0)
    assert (len(brain.anatomy.areas), brain.anatomy.units) == (18, 19_556)
    assert brain.network.count_synapses() == pytest.approx(450_000, rel=0.02)
