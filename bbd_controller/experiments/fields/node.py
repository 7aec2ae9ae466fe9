"""One node that excites itself: bistability, its two instabilities, and noise near them."""

from functools import partial

import numpy as np
from matplotlib.figure import Figure

from bbd_controller.brains.fields.ablation import Ablation
from bbd_controller.brains.fields.network import Network
from bbd_controller.experiments.fields.config import FieldsConfig
from bbd_controller.experiments.fields.trials import Trials, restart
from bbd_controller.plotting.drawing import BLUE, GREEN, GREY, RED, legend_above
from bbd_controller.reproduce.claim import Claim

_FORWARD = Ablation("No self-excitation", {"node": {"own": 0}})
_QUIET = Ablation("No noise", {"node": {"noise": 0}})
_RAMP = 7 - np.abs(np.linspace(-7, 7, 281))  # Up and down again.
_RAMP_STEP_MS, _LEAST_HYSTERESIS = 20, 1
_LEVELS = np.arange(701) * 0.01
_NEAR, _FAR = 0.05, 1.0  # Below the input of the detection instability.


def _trace(network: Network, levels: np.ndarray, each_ms: float) -> np.ndarray:
    u = []
    for level in levels:
        network.run(each_ms, stimulus=level)
        u.append(network.u["node"].item())
    return np.array(u)


def _detection_input(network: Network) -> float:
    """Return the highest input at which the node stays off, without noise."""
    network.set_tuning((), 0)
    return float(_LEVELS[_trace(network, _LEVELS, 300) < 0].max(initial=0))


def _ends_on(network: Network, start_u: float, level: float) -> bool:
    network.u["node"][...] = start_u
    network.refresh()
    network.run(500, stimulus=level)
    return bool(network.u["node"].item() > 0)


def _is_bistable(network: Network, random: np.random.Generator) -> bool:
    levels = random.uniform((0, 2.5, 5.5), (1.5, 3.5, 7))
    ends = [[_ends_on(network, start_u, level) for start_u in (-10, 10)] for level in levels]
    return ends == [[False, False], [False, True], [True, True]]


def _has_two_events(network: Network, _: np.random.Generator) -> bool:
    levels = _RAMP[np.flatnonzero(np.diff(_trace(network, _RAMP, _RAMP_STEP_MS) > 0))]
    return len(levels) == 2 and levels[0] - levels[1] >= _LEAST_HYSTERESIS


def _needs_to_be_near(detection: float, network: Network, random: np.random.Generator) -> bool:
    switched = []
    for below in (_NEAR, _FAR):
        restart(network, random)
        switched.append(_trace(network, np.full(6, detection - below), 500).max() > 0)
    return switched == [True, False]


def _figure(trials: Trials) -> Figure:
    phase, course = (figure := Figure(figsize=(9, 3.4), layout="constrained")).subplots(1, 2)
    node, u = trials.network().spec.field("node"), np.linspace(-6, 6, 400)
    for level, colour in ((1, BLUE), (3, GREEN), (5, RED)):
        rate = node.rest + level - u + node.own * (1 + np.tanh(node.beta * u / 2)) / 2
        phase.plot(u, rate, color=colour, label=f"input {level}")
        for at in np.flatnonzero(np.diff(rate > 0)):  # Attractors are filled.
            phase.plot(u[at], 0, "o", color=colour, mfc=colour if rate[at] > 0 else "white")
    phase.set(xlabel="u", ylabel="tau du/dt", ylim=(-4, 4))
    times_s = np.arange(len(_RAMP)) * _RAMP_STEP_MS / 1000
    course.plot(times_s, _RAMP, color=GREY, linewidth=1, label="input")
    for ablation, colour, label in ((None, BLUE, "u"), (_FORWARD, RED, "u, no self-excitation")):
        trace = _trace(trials.network(ablation), _RAMP, _RAMP_STEP_MS)
        course.plot(times_s, trace, color=colour, label=label)
    course.set(xlabel="time (s)")
    for axes in (phase, course):
        axes.axhline(0, color=GREY, linewidth=0.5)
        legend_above(axes)
    return figure


def claims(config: FieldsConfig, seed: int) -> tuple[list[Claim], Figure]:
    trials = Trials(config, "node", seed)
    detection = _detection_input(trials.network())
    return [
        trials.claim(
            "A node that excites itself is off at a low input, on at a high one, and bistable "
            "between",
            _is_bistable,
            _FORWARD,
        ),
        trials.claim(
            "A smooth rise and fall of input gives two events: detection, and its reverse at a "
            "lower input",
            _has_two_events,
            _FORWARD,
        ),
        trials.claim(
            f"Noise switches a node on near its instability ({_NEAR:g} below it), and not far "
            f"from it ({_FAR:g} below)",
            partial(_needs_to_be_near, detection),
            _QUIET,
        ),
    ], _figure(trials)
