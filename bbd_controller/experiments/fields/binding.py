"""Binding in a joint field, and the false conjunctions of two objects at once."""

import itertools

import numpy as np
from matplotlib.figure import Figure

from bbd_controller.brains.fields.ablation import Ablation
from bbd_controller.brains.fields.network import Network
from bbd_controller.experiments.fields.config import FieldsConfig
from bbd_controller.experiments.fields.trial_setup import are_at, bump, peaks
from bbd_controller.experiments.fields.trials import Trials, restart
from bbd_controller.plotting.fields import draw_field
from bbd_controller.reproduce.claim import Claim
from bbd_controller.reproduce.shares import falls_short, judge_share

_BOUND_INPUT = Ablation(
    "The joint field sees the objects themselves, in place of ridges",
    cut=[("colour", "joint"), ("place", "joint")],
    added={"inputs": {"bound_objects": ["hue", "x"]}},
    couplings=[{"from": "bound_objects", "to": "joint", "gain": 7}],
)


def _objects(random: np.random.Generator) -> np.ndarray:
    hues, places = random.uniform((6, 30), (16, 40)), random.uniform((8, 40), (24, 56))
    return np.column_stack([hues, random.permutation(places)])


def _present(network: Network, objects: np.ndarray) -> np.ndarray:
    """Show some (hue, x) and then nothing. Return the joint field while they were shown."""
    colours = np.array([bump(48, hue, 2, circular=True) for hue, _ in objects])
    places = np.array([bump(64, x, 2) for _, x in objects])
    inputs = {
        "colours": colours.sum(0),
        "places": places.sum(0),
        "bound_objects": colours.T @ places,
    }
    inputs = {name: value for name, value in inputs.items() if name in network.spec.inputs}
    network.run(300, **inputs)
    joint = network.u["joint"].copy()
    network.run(200, **dict.fromkeys(inputs, 0))
    return joint


def _at_once(network: Network, random: np.random.Generator) -> tuple[bool, bool]:
    """Return whether all four crossings are remembered, and whether the two objects alone are."""
    _present(network, objects := _objects(random))
    found, crossings = peaks(network, "memory"), np.array([*itertools.product(*objects.T)])
    return are_at(found, crossings), are_at(found, objects)


def _in_turn(network: Network, random: np.random.Generator) -> bool:
    for each in (objects := _objects(random)):
        _present(network, each[None])
    return are_at(peaks(network, "memory"), objects)


def _figure(network: Network, random: np.random.Generator) -> Figure:
    shown = {"both at once": _present(network, objects := _objects(random))}
    restart(network, random)
    shown["the first alone"] = _present(network, objects[:1])
    shown["then the second"] = _present(network, objects[1:])
    shown["remembered"] = network.u["memory"]
    figure = Figure(figsize=(10, 2.5), layout="constrained")
    for axes, (title, u) in zip(figure.subplots(1, 4), shown.items(), strict=True):
        draw_field(axes, u, title, "place", "hue")
        axes.plot(*objects.T[::-1], "k+")
    return figure


def claims(config: FieldsConfig, seed: int) -> tuple[list[Claim], Figure]:
    trials = Trials(config, "binding", seed)
    confused, bound = zip(*trials.run(_at_once), strict=True)
    confused_in_control, _ = zip(*trials.run(_at_once, _BOUND_INPUT), strict=True)
    return [
        judge_share(
            "Two colours and two places at once give four peaks, two of them false",
            confused,
            "trials",
            falls_short(_BOUND_INPUT.text, confused_in_control),
            fitted=trials.fitted,
        ),
        judge_share(
            "Taken one at a time, the two objects alone are remembered",
            trials.run(_in_turn),
            "trials",
            falls_short("Both at once", bound),
            fitted=trials.fitted,
        ),
    ], trials.example(_figure)
