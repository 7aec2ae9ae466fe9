"""A field read from a population's tuning curves (Bastian, Riehle and Schöner, in the slides)."""

import numpy as np
from matplotlib.figure import Figure

from bbd_controller.experiments.fields.config import FieldsConfig
from bbd_controller.experiments.fields.trial_setup import build, gap, peaks
from bbd_controller.plotting.drawing import BLUE, GREY, RED, legend_above
from bbd_controller.reproduce import intervals
from bbd_controller.reproduce.claim import Claim

_MOST_SPIKES = 20  # The mean count of a neuron at its preferred direction.


def claims(config: FieldsConfig, seed: int) -> tuple[list[Claim], Figure]:
    network, random = build(config, "population", seed), np.random.default_rng(seed)
    curves = network.rates["curves"]
    (neurons, cells), errors = curves.shape, []
    for trial, direction in enumerate(random.integers(cells, size=config.trials)):
        network.reset(seed + trial)
        firing = random.poisson(_MOST_SPIKES * curves[:, direction]) / _MOST_SPIKES
        network.run(400, firing=firing)
        found = peaks(network, "choice")
        errors.append(gap(found.item(), direction, cells) if len(found) == 1 else cells / 2)
    errors_deg, spacing_deg = np.multiply(errors, 360 / cells), 360 / neurons

    figure, degrees = Figure(figsize=(7, 4), layout="constrained"), np.arange(cells) * 360 / cells
    summed, field = figure.subplots(2, sharex=True)
    summed.plot(degrees, (curves * firing[:, None]).T, color=GREY, linewidth=0.6)
    summed.plot(degrees, network.rates["distribution"], color=BLUE, label="sum of curves by rates")
    field.plot(degrees, network.u["choice"], color=BLUE)
    field.set(xlabel="direction (degrees)", ylabel="u")
    summed.set(ylabel="activation")
    for axes in (summed, field):
        axes.axvline(degrees[direction], color=RED, linestyle=":", label="true direction")
    legend_above(summed)
    error_deg = np.sqrt(np.mean(errors_deg**2))
    claim = "A field fed by tuning curves times rates peaks at the direction that they code"
    measured = (
        f"root mean square error {error_deg:.1f} degrees in {config.trials} trials, from {neurons} "
        f"Poisson neurons {spacing_deg:g} degrees apart (to be under half of that)"
    )
    holds = error_deg < spacing_deg / 2
    interval = intervals.bootstrap(lambda s: np.sqrt(s.mean()), errors_deg**2, "trials", ".1f")
    return [Claim.judge(claim, "shown, without figures", measured, holds, interval)], figure
