"""The instabilities of one field: detection, selection, memory, and detection by a boost."""

import numpy as np
from matplotlib.figure import Figure

from bbd_controller.brains.fields.network import Network
from bbd_controller.experiments.fields.config import FieldsConfig
from bbd_controller.experiments.fields.trial_setup import are_at, build, bump, peaks
from bbd_controller.plotting.drawing import BLUE, GREY, RED, legend_above
from bbd_controller.reproduce import intervals
from bbd_controller.reproduce.claim import DETERMINISTIC, Claim

# The inputs at which a peak forms and dies, and which of two inputs get one. No source prints the
# thresholds: they were computed from cosivina's presets, independently of this code.
EXPECTED = {
    "detection": (4.25, 1.95, [[25.0], [75.0]]),
    "selection": (4.4, 3.95, [[25.0]]),
    "memory": (4.1, None, [[25.0], [75.0]]),
}
TOLERANCE, REMEMBERED_U = 0.1, 4.9
_CELLS, _HOLD_MS = 100, 600
_LEVELS = np.arange(121) * 0.05
_WEAK, _BOOST = 2.0, 3.0  # Neither makes a peak alone.


def _stimulus(place: float) -> np.ndarray:
    return bump(_CELLS, place, 5, circular=True)


def _sweep(network: Network, levels: np.ndarray) -> dict[str, np.ndarray]:
    tops = []
    for level in levels:
        network.run(_HOLD_MS, stimulus=level * _stimulus(50))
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


def claims(config: FieldsConfig, seed: int) -> tuple[list[Claim], Figure]:
    network, found = build(config, "regimes", seed), []
    network.set_tuning((), 0)
    rising, falling = _sweep(network, _LEVELS), _sweep(network, _LEVELS[::-1])
    network.reset(seed)
    network.run(3 * _HOLD_MS, stimulus=(pair := 6 * _stimulus(25) + 5.9 * _stimulus(75)))
    panels = (figure := Figure(figsize=(9, 5), layout="constrained")).subplots(2, 3, sharey="row")
    for (name, (forms, dies, places)), (loop, both) in zip(EXPECTED.items(), panels.T, strict=True):
        formed, died = _first(_LEVELS, rising[name] > 0), _first(_LEVELS[::-1], falling[name] < 0)
        holds = _agree(formed, forms) and _agree(died, dies)
        holds &= are_at(peaks(network, name), places)
        expected = _describe(forms, dies, len(places))
        measured = _describe(formed, died, len(peaks(network, name)))
        if dies is None:
            holds &= _agree(falling[name][-1], REMEMBERED_U)
            expected += f"; u = {REMEMBERED_U} with no input"
            measured += f"; u = {falling[name][-1]:.2f} with no input"
        claim = f"The {name} regime, within {TOLERANCE}"
        published = f"computed from cosivina's presets: {expected}"
        found.append(Claim.judge(claim, published, measured, holds, DETERMINISTIC))
        loop.plot(_LEVELS, rising[name], color=BLUE, label="rising")
        loop.plot(_LEVELS[::-1], falling[name], "--", color=RED, label="falling")
        loop.set(xlabel=f"input to the {name} field")
        both.plot(pair, color=GREY, linewidth=1, label="input")
        both.plot(network.u[name], color=BLUE, label="u")
        both.set(xlabel="cell")
    for row, label in zip(panels, ("highest u", "u, with two inputs"), strict=True):
        row[0].set_ylabel(label)
        legend_above(row[1])
    for axes in panels.flat:
        axes.axhline(0, color=GREY, linewidth=0.5)
    return [*found, _boost(config, seed)], figure


def _boost(config: FieldsConfig, seed: int) -> Claim:
    network, random = build(config, "regimes", seed), np.random.default_rng(seed)
    right = []
    for trial, place in enumerate(random.uniform(10, 90, config.trials)):
        counts = []
        for weak, boost in ((0, _BOOST), (_WEAK, 0), (_WEAK, _BOOST)):
            network.reset(seed + trial)
            network.run(_HOLD_MS, stimulus=weak * _stimulus(place), boost=boost)
            counts.append(len(peaks(network, "detection")))
        right.append(counts == [0, 0, 1] and are_at(peaks(network, "detection"), [[place]], 2))
    claim = "A uniform boost raises a peak at a weak input, though neither does alone"
    measured = f"within 2 cells in {sum(right)} of {config.trials} noisy trials"
    holds, interval = sum(right) >= 0.95 * config.trials, intervals.wilson(right, "trials")
    return Claim.judge(claim, "shown, without figures", measured, holds, interval)
