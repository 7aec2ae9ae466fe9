"""Two nodes that inhibit each other: selection, and the two attractors that hold it."""

import numpy as np
from matplotlib.figure import Figure

from bbd_controller.brains.fields.ablation import Ablation
from bbd_controller.brains.fields.network import Network
from bbd_controller.experiments.fields.config import FieldsConfig
from bbd_controller.experiments.fields.trials import Trials, restart
from bbd_controller.plotting.drawing import BLUE, GREY, RED, legend_above
from bbd_controller.reproduce.claim import Claim

_NODES = "first", "second"
_MUTUAL = ("first", "second"), ("second", "first")
# Each node is on if its input is the stronger: the best that a forward network can do.
_FORWARD = Ablation(
    "Each input inhibits the other node, in place of mutual inhibition",
    {name: {"rest": 0} for name in _NODES},
    cut=_MUTUAL,
    couplings=[{"from": f"{source}_input", "to": target, "gain": -1} for source, target in _MUTUAL],
)
_INPUTS, _ADVANTAGE = (7, 9), 0.5


def _show(network: Network, inputs: np.ndarray, duration_ms: int = 400) -> np.ndarray:
    """Return both activations at every 10 ms."""
    u = []
    for _ in range(duration_ms // 10):
        network.run(10, first_input=inputs[0], second_input=inputs[1])
        u.append([network.u[name].item() for name in _NODES])
    return np.array(u)


def _winners(u: np.ndarray) -> list[int]:
    """Return the nodes that were on at any time in the last 100 ms."""
    return list(np.flatnonzero((u[-10:] > 0).any(axis=0)))


def _selects(network: Network, random: np.random.Generator) -> bool:
    level = random.uniform(*_INPUTS)
    return len(_winners(_show(network, np.full(2, level)))) == 1


def _lead(network: Network, level: float, leader: int) -> np.ndarray:
    is_leader = np.arange(2) == leader
    early = _show(network, level * is_leader, duration_ms=100)
    return np.vstack([early, _show(network, level + _ADVANTAGE * ~is_leader)])


def _holds_either(network: Network, random: np.random.Generator) -> bool:
    level, winners = random.uniform(*_INPUTS), []
    for leader in range(2):
        restart(network, random)
        winners.append(_winners(_lead(network, level, leader)))
    return winners == [[0], [1]]


def _figure(trials: Trials) -> Figure:
    plane, course = (figure := Figure(figsize=(9, 3.6), layout="constrained")).subplots(1, 2)
    network = trials.network()
    for seed in range(12):
        network.reset(seed)
        u = _show(network, np.full(2, 8))
        plane.plot(*u.T, color=BLUE if u[-1, 0] > u[-1, 1] else RED, linewidth=0.8)
    plane.set(xlabel="u of the first", ylabel="u of the second", title="12 trials, equal inputs")
    plane.axvline(0, color=GREY, linewidth=0.5)
    network.reset(0)
    u = _lead(network, 8, 0)
    labels = "first: input 8 from 0 ms", f"second: {8 + _ADVANTAGE:g} from 100 ms"
    for each, colour, label in zip(u.T, (BLUE, RED), labels, strict=True):
        course.plot(10 * np.arange(1, len(u) + 1), each, color=colour, label=label)
    course.set(xlabel="time (ms)", ylabel="u")
    legend_above(course)
    for axes in (plane, course):
        axes.axhline(0, color=GREY, linewidth=0.5)
    return figure


def claims(config: FieldsConfig, seed: int) -> tuple[list[Claim], Figure]:
    trials = Trials(config, "competition", seed)
    return [
        trials.claim(
            "Of two nodes that inhibit each other, equal inputs switch exactly one on",
            _selects,
            _FORWARD,
        ),
        trials.claim(
            "Either node's win is an attractor: the first on stays on, against a stronger input",
            _holds_either,
            _FORWARD,
        ),
    ], _figure(trials)
