"""Transforms between retinal and body coordinates, and remapping after a saccade."""

import numpy as np
from matplotlib.figure import Figure

from bbd_controller.brains.fields.network import Network
from bbd_controller.experiments.fields.config import FieldsConfig
from bbd_controller.experiments.fields.trial_setup import build, bump, peaks
from bbd_controller.plotting.fields import draw_field
from bbd_controller.reproduce import intervals
from bbd_controller.reproduce.claim import Claim

_CELLS, _MARGIN, _WIDTH = 121, 15, 3
_SETTLE_MS, _SACCADE_MS = 400, 200
_SACCADE_CELLS = 10, 70
_CLAIMS = (
    "Retina and gaze give the place on the body, within one cell",
    "Body and gaze give the place on the retina, within one cell",
    "After a saccade, the retinal place of a vanished object is predicted within one cell",
)


def _error(network: Network, field: str, place: float) -> float:
    found = peaks(network, field)
    return abs(found.item() - place) if len(found) == 1 else np.inf


def claims(config: FieldsConfig, seed: int) -> tuple[list[Claim], Figure]:
    network, random = build(config, "transform", seed), np.random.default_rng(seed)
    low, high, errors = _MARGIN, _CELLS - 1 - _MARGIN, []
    for trial in range(config.trials):
        saccade = random.choice([-1, 1]) * random.uniform(*_SACCADE_CELLS)
        gaze = random.uniform(max(low, low - saccade), min(high, high - saccade))
        retina = random.uniform(max(low, low + saccade), min(high, high + saccade))
        body, new_gaze = retina + gaze, gaze + saccade
        looking = bump(_CELLS, gaze, _WIDTH)
        network.reset(seed + trial)
        network.run(_SETTLE_MS, known=bump(2 * _CELLS - 1, body, _WIDTH), looking=looking)
        backward = _error(network, "retina", retina)
        network.reset(seed + trial)
        network.run(_SETTLE_MS, seen=bump(_CELLS, retina, _WIDTH), looking=looking)
        forward, shown = _error(network, "body", body), {"seeing": network.u["joint"].copy()}
        network.run(_SACCADE_MS, seen=0, looking=0)
        shown["during the saccade"] = network.u["joint"].copy()
        network.run(_SETTLE_MS, looking=bump(_CELLS, new_gaze, _WIDTH))
        shown["after it, seeing nothing"] = network.u["joint"]
        errors.append([forward, backward, _error(network, "retina", body - new_gaze)])
    figure = Figure(figsize=(9, 3.2), layout="constrained")
    for axes, (title, u) in zip(figure.subplots(1, 3), shown.items(), strict=True):
        draw_field(axes, u, title, "gaze", "retina")
        axes.plot([gaze, new_gaze], [retina, body - new_gaze], "k+")
    return [
        Claim.judge(
            claim,
            "shown, without figures",
            f"off by {each.mean():.2f} cells on average and {each.max():.2f} at most, in "
            f"{config.trials} noisy trials",
            each.max() <= 1,
            intervals.wilson({"within one cell": each <= 1}, "trials"),
        )
        for claim, each in zip(_CLAIMS, np.transpose(errors), strict=True)
    ], figure
