"""Transforms between retinal and body coordinates, and remapping after a saccade."""

from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from bbd_controller.brains.fields.ablation import Ablation
from bbd_controller.brains.fields.network import Network
from bbd_controller.experiments.fields.config import FieldsConfig
from bbd_controller.experiments.fields.trial_setup import bump, peaks
from bbd_controller.experiments.fields.trials import Trials, restart
from bbd_controller.plotting.fields import draw_field
from bbd_controller.reproduce import intervals
from bbd_controller.reproduce.claim import Claim
from bbd_controller.reproduce.shares import falls_short

_CELLS, _MARGIN, _WIDTH = 121, 15, 3
_SETTLE_MS, _SACCADE_MS = 400, 200
_SACCADE_CELLS = 10, 70
_FIXED_GAZE = Ablation(
    "No transform: the joint field takes the gaze to be straight ahead",
    cut=[("gaze", "joint")],
    added={"weights": {"straight_ahead": {"over": ["eye"], "shape": {"bump": 60, "width": 3}}}},
    couplings=[{"from": "straight_ahead", "to": "joint", "gain": 5.5}],
)
_CLAIMS = {
    "Retina and gaze give the place on the body, within one cell": _FIXED_GAZE,
    "Body and gaze give the place on the retina, within one cell": Ablation(
        "No coupling from the body to the joint field", cut=[("body", "joint")]
    ),
    "After a saccade, the retinal place of a vanished object is predicted within one cell": (
        Ablation(
            "No memory: the body field has the weak excitation of the others",
            {"body": {"beta": 2, "excite": {"gain": 8, "width": 3}, "everywhere": -0.4}},
        )
    ),
}


class _Record(NamedTuple):
    errors: list[float]  # In cells, for each claim.
    joint: dict[str, np.ndarray]
    gazes: list[float]  # Before and after the saccade.
    retinal: list[float]


def _error(network: Network, field: str, place: float) -> float:
    found = peaks(network, field)
    return abs(found.item() - place) if len(found) == 1 else np.inf


def _record(network: Network, random: np.random.Generator) -> _Record:
    low, high = _MARGIN, _CELLS - 1 - _MARGIN
    saccade = random.choice([-1, 1]) * random.uniform(*_SACCADE_CELLS)
    gaze = random.uniform(max(low, low - saccade), min(high, high - saccade))
    retina = random.uniform(max(low, low + saccade), min(high, high + saccade))
    body, new_gaze = retina + gaze, gaze + saccade
    looking = bump(_CELLS, gaze, _WIDTH)
    network.run(_SETTLE_MS, known=bump(2 * _CELLS - 1, body, _WIDTH), looking=looking)
    backward = _error(network, "retina", retina)
    restart(network, random)
    network.run(_SETTLE_MS, seen=bump(_CELLS, retina, _WIDTH), looking=looking)
    forward, joint = _error(network, "body", body), {"seeing": network.u["joint"].copy()}
    network.run(_SACCADE_MS, seen=0, looking=0)
    joint["during the saccade"] = network.u["joint"].copy()
    network.run(_SETTLE_MS, looking=bump(_CELLS, new_gaze, _WIDTH))
    joint["after it, seeing nothing"] = network.u["joint"]
    errors = [forward, backward, _error(network, "retina", body - new_gaze)]
    return _Record(errors, joint, [gaze, new_gaze], [retina, body - new_gaze])


def _errors(network: Network, random: np.random.Generator) -> list[float]:
    return _record(network, random).errors


def _figure(record: _Record) -> Figure:
    figure = Figure(figsize=(9, 3.2), layout="constrained")
    for axes, (title, u) in zip(figure.subplots(1, 3), record.joint.items(), strict=True):
        draw_field(axes, u, title, "gaze", "retina")
        axes.plot(record.gazes, record.retinal, "k+")
    return figure


def claims(config: FieldsConfig, seed: int) -> tuple[list[Claim], Figure]:
    trials, found = Trials(config, "transform", seed), []
    errors = np.transpose(trials.run(_errors))
    for number, (claim, ablation) in enumerate(_CLAIMS.items()):
        each, in_control = errors[number], np.transpose(trials.run(_errors, ablation))[number]
        found.append(
            Claim.judge(
                claim,
                "shown, without figures",
                f"off by {each.mean():.2f} cells on average and {each.max():.2f} at most, in "
                f"{config.trials} noisy trials",
                each.max() <= 1,
                intervals.wilson({"within one cell": each <= 1}, "trials"),
                control=falls_short(ablation.text, in_control <= 1),
                fitted=trials.fitted,
            )
        )
    return found, _figure(trials.example(_record))
