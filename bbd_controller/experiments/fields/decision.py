"""Cisek and Kalaska's reach decision, read from the distribution of population activation."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure

from bbd_controller.brains.fields.ablation import NO_LATERAL, Ablation
from bbd_controller.brains.fields.network import Network
from bbd_controller.experiments.fields.config import FieldsConfig
from bbd_controller.experiments.fields.trial_setup import are_at, bump, gap, peaks
from bbd_controller.experiments.fields.trials import Trials
from bbd_controller.reproduce.claim import Claim

_NO_MEMORY = Ablation("No lateral interaction in the memory of targets", {"held": NO_LATERAL})
_NO_COMPETITION = Ablation(
    "Constant inhibition in the plan, in place of global", {"plan": {"rest": -7, "everywhere": 0}}
)
_CELLS, _SAMPLE_MS = 72, 20
_PHASES_MS = {"rest": 200, "targets": 500, "memory": 1000, "colour cue": 600, "go": 300}
_ENDS = np.cumsum([*_PHASES_MS.values()]) // _SAMPLE_MS - 1
_WITHIN_CELLS = 3
_SIGNAL, _RAISED, _SUPPRESSED = 2.0, 1.2, 0.5  # Ratios of the distribution.


class _Record(NamedTuple):
    directions: np.ndarray  # Of the cued target, and of the other, in cells.
    distribution: np.ndarray  # (time, direction)
    reaches: dict[str, np.ndarray]  # The peaks of `reach` as each phase ends.

    def at_targets(self, phase: str) -> np.ndarray:
        cells = np.rint(self.directions).astype(int) % _CELLS
        return np.asarray(self.distribution[_ENDS[[*_PHASES_MS].index(phase)], cells])


def _record(network: Network, random: np.random.Generator) -> _Record:
    """The targets are 90 to 180 degrees apart."""
    first = random.uniform(0, _CELLS)
    directions = np.array([first, first + random.uniform(0.25, 0.75) * _CELLS]) % _CELLS
    order = random.permutation(2)  # For each colour, its target.
    targets = np.array([bump(_CELLS, each, 3, circular=True) for each in directions[order]])
    changes: list[dict[str, Any]] = [
        {},
        {"targets": targets},
        {"targets": 0},
        {"cue": order == 0},
        {"go": 1},
    ]
    distribution, reaches = [], {}
    for (phase, duration_ms), inputs in zip(_PHASES_MS.items(), changes, strict=True):
        for _ in range(duration_ms // _SAMPLE_MS):
            network.run(_SAMPLE_MS, **inputs)
            distribution.append(network.rates["distribution"].copy())
        if phase in ("colour cue", "go"):
            reaches[phase] = peaks(network, "reach")
    return _Record(directions, np.array(distribution), reaches)


def _holds_both(network: Network, random: np.random.Generator) -> bool:
    """Throughout the memory period, each target has a signal and the directions far off none."""
    record = _record(network, random)
    during = record.distribution[_ENDS[1] : _ENDS[2] + 1]
    gaps = np.array([gap(np.arange(_CELLS), each, _CELLS) for each in record.directions])
    elsewhere = during[:, gaps.min(axis=0) > _CELLS / 6].max(axis=1)
    return bool((during[:, gaps.argmin(axis=1)].min(axis=1) > _SIGNAL * elsewhere).all())


def _decides(network: Network, random: np.random.Generator) -> bool:
    record = _record(network, random)
    cued, other = record.at_targets("colour cue") / record.at_targets("memory")
    misses = gap(record.reaches["go"], record.directions[0], _CELLS)
    reaches = not len(record.reaches["colour cue"]) and are_at(misses, [[0]], _WITHIN_CELLS)
    return bool(cued > _RAISED and other < _SUPPRESSED and reaches)


def _figure(record: _Record) -> Figure:
    axes = (figure := Figure(figsize=(8, 3.6), layout="constrained")).subplots()
    ends_s, half_deg = (_ENDS + 1) * _SAMPLE_MS / 1000, 180 / _CELLS
    extent = 0, ends_s[-1], -half_deg, 360 - half_deg
    image = axes.imshow(record.distribution.T, aspect="auto", origin="lower", extent=extent)
    figure.colorbar(image, label="population activation")
    for name, start_s, end_s in zip(_PHASES_MS, (0, *ends_s), ends_s, strict=False):
        axes.axvline(end_s, color="white", linewidth=0.6)
        axes.text((start_s + end_s) / 2, 366, name, ha="center")
    for name, direction in zip(("cued", "other"), record.directions, strict=True):
        axes.text(0.01, direction * 360 / _CELLS, name, color="white", va="center")
    axes.set(xlabel="time (s)", ylabel="direction (degrees)", yticks=range(0, 360, 90))
    return figure


def claims(config: FieldsConfig, seed: int) -> tuple[list[Claim], Figure]:
    trials = Trials(config, "decision", seed)
    return [
        trials.claim(
            "Before a reach decision, the population holds both targets after they have gone",
            _holds_both,
            _NO_MEMORY,
        ),
        trials.claim(
            "A colour cue raises its target's signal and suppresses the other, and the reach "
            "follows it",
            _decides,
            _NO_COMPETITION,
        ),
    ], _figure(trials.example(_record))
