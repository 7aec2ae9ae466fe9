"""Units with phases, against a NumPy reference of their equations."""

from collections import defaultdict
from io import BytesIO

import numpy as np
import pytest

from bbd_controller.brains import make_brain
from bbd_controller.core.brain_file import read_brain
from bbd_controller.core.errors import UserError
from tests.support.anatomy import phased_anatomy
from tests.support.darwin import bcm, random_inputs, run, shipped, subject

PHASED = phased_anatomy()


def reference_cycle(brain, inputs):
    """Return each phased area's input as (unit, bin), and the next weights of phased pathways."""
    network, anatomy = brain.network, brain.anatomy
    rates = {name: area.ravel().astype(float) for name, area in network.rates.items()}
    for channel, names in anatomy.inputs.items():
        rates |= zip(names, inputs[channel].reshape(len(names), -1), strict=True)
    bins = {name: area.ravel().astype(int) for name, area in network.phases.bins.items()}
    drive, gain, weights = defaultdict(float), defaultdict(float), {}
    for pathway, (name, synapses) in zip(anatomy.pathways(), network.synapses.items(), strict=True):
        source, target, projection = pathway
        if target not in bins or (projection.reentrant and not brain.tuning["reentry"]):
            continue
        sent, weight = np.append(rates[source], 0)[synapses.sources], network.weights(name)
        if projection.coupling == "rate":
            drive[target] += (weight * sent).sum(axis=1, keepdims=True)
            continue
        lead = np.append(bins[source], 0)[synapses.sources, None] - np.arange(32)
        felt = sent[..., None] * (np.cos(np.pi * lead / 32) ** 2) ** anatomy.sharpness
        total = gain if projection.coupling == "voltage" else drive
        total[target] = total[target] + (weight[..., None] * felt).sum(axis=1)
        if rule := anatomy.rules.get(projection.rule):
            change = rule.rate * bcm(rates[target], rule)[:, None]
            change *= rates[rule.gate].mean() if rule.gate else 1
            own = felt[np.arange(len(felt)), :, bins[target]]
            cost = np.maximum(change, 0) * rule.competition * weight
            weight = weight + rule.decay * (synapses.weights - weight) + change * own - cost
            weights[name] = weight.clip(0, rule.max_weight)
    return {n: drive[n] + np.maximum(drive[n], 0) * gain[n] for n in bins}, weights


@pytest.mark.parametrize("reentry", [True, False])
def test_each_cycle_follows_the_equations(reentry):
    brain = subject(3, PHASED)
    brain.tune({"reentry": reentry})
    network = brain.network
    for inputs in random_inputs(brain, 150):
        posts, weights = reference_cycle(brain, inputs)
        before = {name: network.rates[name].flatten() for name in posts}
        brain.step(inputs)
        for name, post in posts.items():
            area, best = brain.anatomy.areas[name], post.max(axis=1)
            chosen = post[np.arange(len(post)), network.phases.bins[name].ravel()]
            assert (chosen > best * (1 - area.jitter) - 1e-4)[best > 1e-4].all()
            drive = np.where(best > 0, chosen, best) + area.persistence * before[name]
            rate = np.tanh(area.gain * drive)
            clear = (abs(rate - area.threshold) > 1e-4) & ((abs(best) > 1e-4) | (best == 0))
            expected = np.where(rate < area.threshold, 0, rate)[clear]
            np.testing.assert_allclose(network.rates[name].ravel()[clear], expected, atol=1e-4)
        for name, weight in weights.items():
            np.testing.assert_allclose(network.weights(name), weight, atol=1e-5)
    assert len(weights) == 3
    for name in weights:
        assert abs(network.weights(name) - network.synapses[name].weights).max() > 1e-4


def test_a_unit_with_no_phase_to_follow_draws_each_bin_evenly():
    brain, counts = subject(0, PHASED), np.zeros(32)
    for _ in range(200):
        brain.network.all_rates[:] = 0
        brain.step({"eye": np.ones((6, 7)), "ears": np.zeros((2, 3))})
        firing = brain.network.rates["Edges"] > 0
        counts += np.bincount(brain.network.phases.bins["Edges"][firing], minlength=32)
    np.testing.assert_allclose(counts, 200 * firing.sum() / 32, rtol=0.25)


def test_voltage_dependent_synapses_cannot_fire_an_undriven_unit():
    brain = subject(0, PHASED)
    brain.step({"eye": np.ones((6, 7)), "ears": np.zeros((2, 3))})
    assert brain.network.rates["Edges"][:, 1:].all()
    brain.step({"eye": np.zeros((6, 7)), "ears": np.zeros((2, 3))})
    assert not brain.network.rates["Edges"].any()


def test_scrambling_changes_the_area_named_and_nothing_before_it():
    intact, scrambled = subject(1, PHASED), subject(1, PHASED)
    scrambled.tune({"scramble": "Motor"})
    with pytest.raises(UserError, match=r"tuning\.scramble.*phased area 'Value'"):
        scrambled.tune({"scramble": "Value", "reentry": False})
    gaps = []
    for inputs in random_inputs(intact, 200):
        assert intact.step(inputs)["inner"].tobytes() == scrambled.step(inputs)["inner"].tobytes()
        own, usual = (brain.probes()["Motor_phases"][0, 0] for brain in (scrambled, intact))
        gaps.append(np.exp(1j * (own - usual)))
    assert abs(np.mean(gaps)) < 0.25


def test_snapshots_and_saved_subjects_keep_their_phases_in_step():
    original, restored = subject(1, PHASED), subject(2, PHASED)
    inputs = random_inputs(original, 60)
    run(original, inputs[:30])
    saved = make_brain(read_brain(BytesIO(original.to_file().to_bytes()), "saved"), 0.1)
    restored.restore(original.snapshot())
    assert run(restored, inputs[30:]) == run(original, inputs[30:])
    results = [saved.reset(seed) or run(saved, inputs) for seed in (5, 6, 5)]
    assert results[0] == results[2] != results[1]


def test_every_phased_area_is_plotted_by_its_phase():
    brain = shipped("darwin8", 0)
    probes, plots = brain.probes(), [plot for plot in brain.plots if plot.kind == "phase_map"]
    assert [plot.label for plot in plots] == brain.anatomy.phased
    assert all(probes[plot.probe].shape == probes[plot.brightness].shape for plot in plots)
    assert 20_000 < brain.anatomy.units < 100_000
