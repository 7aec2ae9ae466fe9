"""Binding in a joint field, with its false conjunctions; and search, which binds through space."""

import itertools
from typing import Any

import numpy as np
from matplotlib.colors import hsv_to_rgb
from matplotlib.figure import Figure

from bbd_controller.brains.fields.network import Network
from bbd_controller.experiments.fields.config import FieldsConfig
from bbd_controller.experiments.fields.trial_setup import are_at, build, bump, peaks
from bbd_controller.plotting.fields import draw_field
from bbd_controller.reproduce import intervals
from bbd_controller.reproduce.claim import Claim

_PUBLISHED = "shown, without figures"
_PLACES = list(itertools.product(range(4, 32, 8), repeat=2))
_FEATURES = 12


def _present(network: Network, objects: np.ndarray) -> np.ndarray:
    """Show some (hue, x) and then nothing. Return the joint field while they were shown."""
    colours = sum(bump(48, hue, 2, circular=True) for hue, _ in objects)
    network.run(300, colours=colours, places=sum(bump(64, x, 2) for _, x in objects))
    joint = network.u["joint"].copy()
    network.run(200, colours=0, places=0)
    return joint


def _judge(claim: str, right: list[bool]) -> Claim:
    measured, holds = f"{sum(right)} of {len(right)} trials", sum(right) >= 0.95 * len(right)
    return Claim.judge(claim, _PUBLISHED, measured, holds, intervals.wilson(right, "trials"))


def binding(config: FieldsConfig, seed: int) -> tuple[list[Claim], Figure]:
    network, random = build(config, "binding", seed), np.random.default_rng(seed)
    confused, bound = [], []
    for trial in range(config.trials):
        hues, places = random.uniform((6, 30), (16, 40)), random.uniform((8, 40), (24, 56))
        objects = np.column_stack([hues, random.permutation(places)])
        network.reset(seed + trial)
        shown = {"both at once": _present(network, objects)}
        crossings = [list(each) for each in itertools.product(hues, places)]
        confused.append(are_at(peaks(network, "memory"), crossings))
        network.reset(seed + trial)
        shown["the first alone"] = _present(network, objects[:1])
        shown["then the second"] = _present(network, objects[1:])
        bound.append(are_at(peaks(network, "memory"), objects))
    shown["remembered"] = network.u["memory"]
    figure = Figure(figsize=(10, 2.5), layout="constrained")
    for axes, (title, u) in zip(figure.subplots(1, 4), shown.items(), strict=True):
        draw_field(axes, u, title, "place", "hue")
        axes.plot(*objects.T[::-1], "k+")
    return [
        _judge("Two colours and two places at once give four peaks, two of them false", confused),
        _judge("Taken one at a time, the two objects alone are remembered", bound),
    ], figure


def _search(network: Network, random: np.random.Generator, is_present: bool) -> Any:
    """Run a search, and return its objects as (hue, tilt, y, x). Only the first can match."""
    cue = random.integers(_FEATURES, size=2)
    count = int(random.integers(5, len(_PLACES) + 1))
    features = np.tile(cue, (count, 1))
    for n in range(is_present, count):
        features[n, n % 2] += random.integers(3, _FEATURES - 2)
    places = random.permutation(_PLACES)[:count] + random.uniform(-1, 1, (count, 2))
    blobs = [np.outer(bump(32, y, 1.5), bump(32, x, 1.5)) for y, x in places]
    tuned = np.array([bump(_FEATURES, value, 0.8, circular=True) for value in range(_FEATURES)])
    hues, tilts = (np.tensordot(tuned[each % _FEATURES].T, blobs, 1) for each in features.T)
    network.run(600, hues=hues, tilts=tilts, hue_cue=tuned[cue[0]], tilt_cue=tuned[cue[1]])
    return np.hstack([features % _FEATURES, places])


def search(config: FieldsConfig, seed: int) -> tuple[list[Claim], Figure]:
    network, random = build(config, "search", seed), np.random.default_rng(seed)
    right = np.zeros((2, config.trials), bool)
    for trial, is_present in itertools.product(range(config.trials), (False, True)):
        network.reset(seed + trial)
        objects = _search(network, random, is_present)
        wanted = objects[: int(is_present), 2:]
        right[int(is_present), trial] = are_at(peaks(network, "attention"), wanted)
    scene, *panels = (figure := Figure(figsize=(10, 2.8), layout="constrained")).subplots(1, 4)
    for hue, tilt, y, x in objects:
        ends = complex(x, y) + np.array([-2, 2]) * np.exp(1j * np.pi * tilt / _FEATURES)
        scene.plot(ends.real, ends.imag, color=hsv_to_rgb((hue / _FEATURES, 1, 0.85)), linewidth=4)
    scene.set(xlim=(0, 31), ylim=(31, 0), aspect=1, title="the scene", xlabel="x", ylabel="y")
    titles = {"hue_found": "the cued colour", "tilt_found": "the cued tilt", "attention": "both"}
    for axes, (name, title) in zip(panels, titles.items(), strict=True):
        draw_field(axes, network.u[name], title, "x", "y")
    absent, present = right.sum(axis=1)
    measured = (
        f"found in {present} of {config.trials} scenes of 5 to {len(_PLACES)} bars; no peak in "
        f"{absent} of {config.trials} without it"
    )
    claim = "Search finds a colour and a tilt together, among bars that each have one of them"
    holds = min(absent, present) >= 0.95 * config.trials
    interval = intervals.wilson({"found": right[1], "no peak": right[0]}, "scenes")
    return [Claim.judge(claim, _PUBLISHED, measured, holds, interval)], figure
