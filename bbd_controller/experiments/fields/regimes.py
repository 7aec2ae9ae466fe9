"""The three regimes of one field, against thresholds that were computed by other code."""

from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from bbd_controller.brains.fields.network import Network
from bbd_controller.experiments.fields import instabilities
from bbd_controller.experiments.fields.config import FieldsConfig
from bbd_controller.experiments.fields.instabilities import FORWARD, stimulus
from bbd_controller.experiments.fields.trial_setup import are_at, peaks
from bbd_controller.experiments.fields.trials import Trials
from bbd_controller.plotting.drawing import BLUE, GREY, RED, legend_above
from bbd_controller.reproduce.claim import DETERMINISTIC, Claim, Control

# The inputs at which a peak forms and dies, and which of two inputs get one. No source prints the
# thresholds: they were computed from cosivina's presets, independently of this code.
EXPECTED = {
    "detection": (4.25, 1.95, [[25.0], [75.0]]),
    "selection": (4.4, 3.95, [[25.0]]),
    "memory": (4.1, None, [[25.0], [75.0]]),
}
TOLERANCE, REMEMBERED_U = 0.1, 4.9
_HOLD_MS = 600
_LEVELS = np.arange(121) * 0.05
_PAIR = 6 * stimulus(25) + 5.9 * stimulus(75)


class _Response(NamedTuple):
    rising: np.ndarray  # The highest u at each level.
    falling: np.ndarray
    u: np.ndarray  # With the pair of inputs.
    peaks: np.ndarray


def _sweep(network: Network, levels: np.ndarray) -> dict[str, np.ndarray]:
    tops = []
    for level in levels:
        network.run(_HOLD_MS, stimulus=level * stimulus(50))
        tops.append([network.u[name].max() for name in EXPECTED])
    return dict(zip(EXPECTED, np.transpose(tops), strict=True))


def _first(levels: np.ndarray, holds: np.ndarray) -> float | None:
    return float(levels[holds.argmax()]) if holds.any() else None


def _agree(found: float | None, expected: float | None) -> bool:
    if found is None or expected is None:
        return found is expected
    return abs(found - expected) <= TOLERANCE + 1e-9


def _describe(forms: float | None, dies: float | None, count: int) -> str:
    start = "never forms" if forms is None else f"forms at an input of {forms:.2f}"
    end = "never dies" if dies is None else f"dies at {dies:.2f}"
    return f"a peak {start} and {end}; inputs of 6.0 and 5.9 give {count} peak{'s' * (count != 1)}"


def _responses(network: Network) -> dict[str, _Response]:
    network.set_tuning((), 0)
    rising, falling = _sweep(network, _LEVELS), _sweep(network, _LEVELS[::-1])
    network.reset(0)
    network.run(3 * _HOLD_MS, stimulus=_PAIR)
    return {n: _Response(rising[n], falling[n], network.u[n], peaks(network, n)) for n in EXPECTED}


def _compare(name: str, response: _Response) -> tuple[str, bool]:
    """Return what was measured, and whether it is as expected."""
    forms, dies, places = EXPECTED[name]
    formed, died = _first(_LEVELS, response.rising > 0), _first(_LEVELS[::-1], response.falling < 0)
    holds = _agree(formed, forms) and _agree(died, dies) and are_at(response.peaks, places)
    measured = _describe(formed, died, len(response.peaks))
    if dies is None:
        holds &= _agree(response.falling[-1], REMEMBERED_U)
        measured += f"; u = {response.falling[-1]:.2f} with no input"
    return measured, holds


def _judge(name: str, response: _Response, in_control: _Response) -> Claim:
    forms, dies, places = EXPECTED[name]
    expected = _describe(forms, dies, len(places))
    expected += f"; u = {REMEMBERED_U} with no input" * (dies is None)
    measured, holds = _compare(name, in_control)
    return Claim.judge(
        f"The {name} regime, within {TOLERANCE}",
        f"computed from cosivina's presets: {expected}",
        *_compare(name, response),
        DETERMINISTIC,
        source="ours",
        control=Control(f"{FORWARD.text}: {measured}", not holds),
    )


def _figure(responses: dict[str, _Response]) -> Figure:
    panels = (figure := Figure(figsize=(9, 5), layout="constrained")).subplots(2, 3, sharey="row")
    for (name, response), (loop, both) in zip(responses.items(), panels.T, strict=True):
        loop.plot(_LEVELS, response.rising, color=BLUE, label="rising")
        loop.plot(_LEVELS[::-1], response.falling, "--", color=RED, label="falling")
        loop.set(xlabel=f"input to the {name} field")
        both.plot(_PAIR, color=GREY, linewidth=1, label="input")
        both.plot(response.u, color=BLUE, label="u")
        both.set(xlabel="cell")
    for row, label in zip(panels, ("highest u", "u, with two inputs"), strict=True):
        row[0].set_ylabel(label)
        legend_above(row[1])
    for axes in panels.flat:
        axes.axhline(0, color=GREY, linewidth=0.5)
    return figure


def claims(config: FieldsConfig, seed: int) -> tuple[list[Claim], Figure]:
    trials = Trials(config, "regimes", seed)
    responses, forward = _responses(trials.network()), _responses(trials.network(FORWARD))
    checks = [_judge(name, responses[name], forward[name]) for name in EXPECTED]
    return [*instabilities.claims(trials), *checks], _figure(responses)
