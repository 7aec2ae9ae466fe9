"""A field read from a population's tuning curves (Bastian, Riehle and Schöner, in the slides)."""

from functools import partial

import numpy as np
from matplotlib.figure import Figure

from bbd_controller.brains.fields.network import Network
from bbd_controller.experiments.fields.config import FieldsConfig
from bbd_controller.experiments.fields.trial_setup import gap, peaks
from bbd_controller.experiments.fields.trials import Trials
from bbd_controller.plotting.drawing import BLUE, GREY, RED, legend_above
from bbd_controller.reproduce import intervals
from bbd_controller.reproduce.claim import Claim, Control

_MOST_SPIKES = 20  # The mean count of a neuron at its preferred direction.


def _present(network: Network, random: np.random.Generator, shuffles: bool = False) -> int:
    """Let the neurons fire for a random direction, and return its cell."""
    curves = network.rates["curves"]
    direction = int(random.integers(curves.shape[1]))
    firing = random.poisson(_MOST_SPIKES * curves[:, direction]) / _MOST_SPIKES
    network.run(400, firing=random.permutation(firing) if shuffles else firing)
    return direction


def _error_deg(network: Network, random: np.random.Generator, shuffles: bool = False) -> float:
    direction, cells = _present(network, random, shuffles), network.u["choice"].size
    found = peaks(network, "choice")
    return float(gap(found.item(), direction, cells)) * 360 / cells if len(found) == 1 else 180.0


def _figure(network: Network, random: np.random.Generator) -> Figure:
    direction = _present(network, random)
    curves, firing, cells = (
        network.rates["curves"],
        network.rates["firing"],
        network.u["choice"].size,
    )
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
    return figure


def _root_mean_square(values: np.ndarray) -> float:
    return float(np.sqrt(np.mean(np.square(values))))


def claims(config: FieldsConfig, seed: int) -> tuple[list[Claim], Figure]:
    trials = Trials(config, "population", seed)
    errors_deg, neurons = np.array(trials.run(_error_deg)), trials.network().rates["firing"].size
    error_deg, spacing_deg = _root_mean_square(errors_deg), 360 / neurons
    shuffled_deg = _root_mean_square(np.array(trials.run(partial(_error_deg, shuffles=True))))
    claim = Claim.judge(
        "A field fed by tuning curves times rates peaks at the direction that they code",
        "shown, without figures",
        f"root mean square error {error_deg:.1f} degrees in {config.trials} trials, from {neurons} "
        f"Poisson neurons {spacing_deg:g} degrees apart (to be under half of that)",
        error_deg < spacing_deg / 2,
        intervals.bootstrap(_root_mean_square, errors_deg, "trials", ".1f"),
        control=Control(
            f"Rates shuffled among the neurons: {shuffled_deg:.0f} degrees",
            shuffled_deg >= spacing_deg / 2,
        ),
        fitted=trials.fitted,
    )
    return [claim], trials.example(_figure)
