"""The field equation and each kind of coupling, against direct sums in float64."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import signal

from bbd_controller.brains import make_brain
from bbd_controller.brains.fields.shapes import exp_negative
from bbd_controller.core.errors import UserError
from tests.support.architecture import network_of, small_architecture

RANDOM = np.random.default_rng(0)
AXES = st.lists(
    st.tuples(st.integers(1, 70), st.booleans(), st.sampled_from([0.4, 1.0, 2.5, 9.0])),
    min_size=1,
    max_size=3,
).filter(lambda axes: math.prod(size for size, *_ in axes) < 20_000)


def spread(values, axes, scale=1.0):
    for axis, (size, circular, width) in enumerate(axes):
        width *= scale
        gaps = np.abs(np.arange(size)[:, None] - np.arange(size))
        gaps = np.minimum(gaps, size - gaps) if circular else gaps
        weights = np.exp(-0.5 * (gaps / width) ** 2) * (gaps <= math.ceil(5 * width))
        weights /= weights[0].sum() if circular else 2 * weights[0].sum() - 1
        values = np.moveaxis(np.tensordot(weights, values, (1, axis)), 0, axis)
    return values


def coupled(dimensions, sources, target, **coupling):
    """Return random sources, and what a coupling makes of them."""
    network = network_of(
        dimensions=dimensions,
        inputs=sources,
        outputs={"out": target},
        fields={"unused": {}},
        couplings=[{"from": [*sources], "to": "out", **coupling}],
    )
    shapes = {name: network.rates[name].shape for name in sources}
    values = {name: RANDOM.normal(size=s) * (RANDOM.random(s) < 0.8) for name, s in shapes.items()}
    network.run(20, **values)
    return [*values.values()], network.rates["out"]


@settings(max_examples=60)
@given(AXES)
def test_step_is_the_field_equation_for_any_shape_bounded_or_circular(axes):
    names, widths = "xyz"[: len(axes)], [width for *_, width in axes]
    field = {"over": [*names], "tau_ms": 40, "rest": -2, "beta": 1.5, "own": 0.7}
    field["excite"] = {"gain": 9, "width": widths}
    field["inhibit"] = {"gain": 6, "width": [2 * width for width in widths]}
    network = network_of(
        dimensions={n: {"cells": a[0], "circular": a[1]} for n, a in zip(names, axes, strict=True)},
        fields={"f": field | {"everywhere": -0.001}},
    )
    network.u["f"][...] = u = RANDOM.normal(0, 3, network.u["f"].shape)
    network.refresh()
    for _ in range(3):
        g = 1 / (1 + np.exp(-1.5 * u))
        lateral = 9 * spread(g, axes) - 6 * spread(g, axes, 2) + 0.7 * g - 0.001 * g.sum()
        u = u + 10 / 40 * (-u - 2 + lateral)
    network.step(3)
    np.testing.assert_allclose(network.u["f"], u, atol=2e-4)


@pytest.mark.parametrize(
    "rule",
    [
        *("x->xy", "y->xy", "xy->xyz", "xz->xyz", "->xy"),  # Ridges, slices and a boost.
        *("xy->x", "xy->y", "xyz->xz", "xyz->y", "xy->"),  # Sums.
        *("xy->yx", "xy->yz", "xyz,x->yz", "xy,y->x", "x,yz->xyz", "x,x->", "xy,yz->xz"),
    ],
)
def test_coupling_sums_over_what_the_target_lacks_and_repeats_along_what_it_adds(rule):
    sizes, (sources, target) = {"x": 5, "y": 35, "z": 16}, rule.split("->")
    inputs = {name: [*over] for name, over in zip("ab", sources.split(","), strict=False)}
    values, out = coupled(sizes, inputs, [*target], gain=0.5)
    values = [each if over else each[0] for each, over in zip(values, inputs.values(), strict=True)]
    ones = np.ones([sizes[name] for name in target])
    expected = 0.5 * np.einsum(f"{sources},{target}->{target}", *values, ones)
    np.testing.assert_allclose(out, np.atleast_1d(expected), atol=1e-4)


def test_diagonals_add_two_coordinates_in_both_directions():
    sizes, total = {"r": 7, "e": 20, "b": 26}, np.add.outer(np.arange(7), np.arange(20))
    (joint,), out = coupled(sizes, {"a": ["r", "e"]}, ["b"], transform="diagonal")
    np.testing.assert_allclose(out, np.bincount(total.ravel(), joint.ravel()), atol=1e-5)
    (body,), out = coupled(sizes, {"a": ["b"]}, ["r", "e"], transform="diagonal")
    np.testing.assert_allclose(out, body[total], atol=1e-5)


@pytest.mark.parametrize("joint", ["rx", "xr", "ryx", "rxy", "yrx"])
@pytest.mark.parametrize("transform", ["diagonal", "antidiagonal"])
def test_diagonals_of_either_kind_keep_a_shared_dimension(joint, transform):
    sizes, (first, second) = {"r": 7, "x": 20, "d": 26, "y": 3}, joint.replace("y", "")
    one, other = np.indices((sizes[first], sizes[second]))
    cells = one + other if transform == "diagonal" else other - one + sizes[first] - 1
    links, pair = np.eye(26)[cells], first + second
    for line in ("yd", "dy") if "y" in joint else "d":
        for source, target in ((joint, line), (line, joint)):
            (values,), out = coupled(sizes, {"a": [*source]}, [*target], transform=transform)
            expected = np.einsum(f"{source},{pair}d->{target}", values, links)
            np.testing.assert_allclose(out, expected, atol=1e-5)


def test_centring_is_a_correlation_and_uncentring_a_convolution():
    sizes, plain, offsets = {"y": 6, "x": 18, "dy": 11, "dx": 35}, ["y", "x"], ["dy", "dx"]
    values, out = coupled(sizes, {"a": plain, "b": plain}, offsets, transform="centre")
    np.testing.assert_allclose(out, signal.correlate2d(*values), atol=1e-4)
    values, out = coupled(sizes, {"a": offsets, "b": plain}, plain, transform="uncentre")
    np.testing.assert_allclose(out, signal.convolve2d(*values, "valid"), atol=1e-4)


@pytest.mark.parametrize("circular", [False, True])
@pytest.mark.parametrize("shift", [-3, 1])
def test_shift_moves_the_last_axis_and_wraps_only_a_ring(circular, shift):
    sizes = {"x": {"cells": 90, "circular": circular}}
    (values,), out = coupled(sizes, {"a": ["x"]}, ["x"], shift=shift)
    expected = np.roll(values if circular else np.pad(values, (0, 3)), shift)[:90]
    np.testing.assert_allclose(out, expected, atol=1e-6)


def test_blur_spreads_each_axis_by_its_own_width():
    (values,), out = coupled({"y": 12, "x": 20}, {"a": ["y", "x"]}, ["y", "x"], blur=[2, 0.5])
    np.testing.assert_allclose(out, spread(values, [(12, False, 2), (20, False, 0.5)]), atol=1e-5)


@pytest.mark.parametrize("step_ms", [0.25, 1])
def test_noise_at_rest_has_the_deviation_of_theory_whatever_the_step(step_ms):
    field = {"over": ["y", "x"], "tau_ms": 20, "noise": 1}
    network = network_of(step_ms=step_ms, dimensions={"y": 90, "x": 90}, fields={"f": field})
    network.run(200)
    u = network.u["f"]
    assert u.std() == pytest.approx(1 / math.sqrt(2 * 20), rel=0.04)
    assert abs(np.corrcoef(u[:, :-16].ravel(), u[:, 16:].ravel())[0, 1]) < 0.05


def test_weights_follow_the_target_only_from_active_cells_and_while_their_gate_is_on():
    learn = {"from": "pre", "to": "post", "tau_ms": 100, "while": "gate"}
    network = network_of(
        dimensions={"n": 3, "x": 4},
        inputs={"a": ["n"], "b": ["x"], "gate": []},
        fields={"pre": {"over": ["n"]}, "post": {"over": ["x"]}},
        weights={"w": {"over": ["n", "x"], "learn": learn}},
        couplings=[{"from": "a", "to": "pre"}, {"from": "b", "to": "post"}],
    )
    network.run(2000, a=[0, 10, 0], b=[10, 0, 5, 0])
    assert not network.rates["w"].any()
    network.run(100, gate=1)
    expected = np.outer([0, 1, 0], [1, 0, 0.5, 0]) * (1 - 0.9**10)
    np.testing.assert_allclose(network.rates["w"], expected, atol=1e-4)
    network.reset(0)
    assert not network.rates["w"].any()


def test_portable_exponential_is_exact_enough():
    x = np.linspace(0, 40, 4001)
    np.testing.assert_allclose(exp_negative(x), np.exp(-x), atol=1e-11)


def test_restored_brain_continues_bit_for_bit_and_probing_changes_nothing():
    original, restored = (make_brain(small_architecture(), 0.02) for _ in range(2))
    original.reset(1)
    inputs = [{c.name: RANDOM.normal(size=c.shape) for c in original.inputs} for _ in range(40)]
    for each in inputs[:20]:
        original.step(each)
    restored.restore(original.snapshot())
    for each in inputs[20:]:
        assert restored.probes()["joint_u"].shape == (9, 19)
        expected, outputs = original.step(each), restored.step(each)
        assert all(outputs[name].tobytes() == expected[name].tobytes() for name in expected)
    assert expected["recalled"].any()


def test_lesion_silences_a_field_and_an_unknown_one_changes_nothing():
    brain = make_brain(small_architecture(), 0.02)
    brain.tune({"lesion": "place"})
    with pytest.raises(UserError, match="unknown field 'plaice'"):
        brain.tune({"lesion": "plaice"})
    inputs = {"seen": np.ones((9, 19)), "cue": np.ones(19)}
    assert not brain.step(inputs)["offsets"].any()
    brain.tune({"lesion": "none"})
    assert brain.step(inputs)["offsets"].all()
