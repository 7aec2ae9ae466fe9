"""Search for two features that no field holds together: they are bound through space."""

import itertools
from functools import partial
from typing import Any

import numpy as np
from matplotlib.colors import hsv_to_rgb
from matplotlib.figure import Figure

from bbd_controller.brains.fields.ablation import Ablation
from bbd_controller.brains.fields.network import Network
from bbd_controller.experiments.fields.config import FieldsConfig
from bbd_controller.experiments.fields.trial_setup import are_at, bump, peaks
from bbd_controller.experiments.fields.trials import Trials
from bbd_controller.plotting.fields import draw_field
from bbd_controller.reproduce.claim import Claim
from bbd_controller.reproduce.prevalence import count
from bbd_controller.reproduce.shares import judge_share, passes

_PLACES = list(itertools.product(range(4, 32, 8), repeat=2))
_FEATURES = 12
_COLOUR_ALONE = Ablation(
    "Only the colour map reaches attention, which picks one of its peaks",
    {"attention": {"everywhere": -0.5}},
    cut=[("tilt_found", "attention")],
    couplings=[{"from": "hue_found", "to": "attention", "gain": 4, "blur": 0.7}],
)


def _search(network: Network, random: np.random.Generator, is_present: bool) -> Any:
    """Run a search, and return its objects as (hue, tilt, y, x). Only the first can match."""
    cue = random.integers(_FEATURES, size=2)
    bars = int(random.integers(5, len(_PLACES) + 1))
    features = np.tile(cue, (bars, 1))
    for n in range(is_present, bars):
        features[n, n % 2] += random.integers(3, _FEATURES - 2)
    places = random.permutation(_PLACES)[:bars] + random.uniform(-1, 1, (bars, 2))
    blobs = [np.outer(bump(32, y, 1.5), bump(32, x, 1.5)) for y, x in places]
    tuned = np.array([bump(_FEATURES, value, 0.8, circular=True) for value in range(_FEATURES)])
    hues, tilts = (np.tensordot(tuned[each % _FEATURES].T, blobs, 1) for each in features.T)
    network.run(600, hues=hues, tilts=tilts, hue_cue=tuned[cue[0]], tilt_cue=tuned[cue[1]])
    return np.hstack([features % _FEATURES, places])


def _is_right(network: Network, random: np.random.Generator, is_present: bool = True) -> bool:
    objects = _search(network, random, is_present)
    return are_at(peaks(network, "attention"), objects[: int(is_present), 2:])


def _figure(network: Network, random: np.random.Generator) -> Figure:
    objects = _search(network, random, is_present=True)
    scene, *panels = (figure := Figure(figsize=(10, 2.8), layout="constrained")).subplots(1, 4)
    for hue, tilt, y, x in objects:
        ends = complex(x, y) + np.array([-2, 2]) * np.exp(1j * np.pi * tilt / _FEATURES)
        scene.plot(ends.real, ends.imag, color=hsv_to_rgb((hue / _FEATURES, 1, 0.85)), linewidth=4)
    scene.set(xlim=(0, 31), ylim=(31, 0), aspect=1, title="the scene", xlabel="x", ylabel="y")
    titles = {"hue_found": "the cued colour", "tilt_found": "the cued tilt", "attention": "both"}
    for axes, (name, title) in zip(panels, titles.items(), strict=True):
        draw_field(axes, network.u[name], title, "x", "y")
    return figure


def claims(config: FieldsConfig, seed: int) -> tuple[list[Claim], Figure]:
    trials = Trials(config, "search", seed)
    absent = trials.run(partial(_is_right, is_present=False))
    claim = judge_share(
        "Search finds a colour and a tilt together, among bars that each have one of them",
        trials.run(_is_right),
        "scenes",
        trials.control(_is_right, _COLOUR_ALONE),
        more=f" of 5 to {len(_PLACES)} bars; no peak in {count(absent)} without it",
        holds=passes(absent),
        fitted=trials.fitted,
    )
    return [claim], trials.example(_figure)
