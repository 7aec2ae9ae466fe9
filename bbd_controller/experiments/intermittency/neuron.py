"""Tests whether CTRNNs that evolved in a steady world track the optimum of a changing one."""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bbd_controller.core.seeds import training_seeds
from bbd_controller.experiments.intermittency import controllers
from bbd_controller.experiments.intermittency.config import IntermittencyConfig
from bbd_controller.experiments.intermittency.controllers import Networks, World
from bbd_controller.experiments.intermittency.dilemma import steady_optimum
from bbd_controller.plotting.drawing import BLUE, GREEN, GREY, ORANGE, RED
from bbd_controller.reproduce import intervals, prevalence
from bbd_controller.reproduce.claim import DETERMINISTIC, Claim, Control, Source

TOLERANCE = 0.05
_SAMPLE_S, _SETTLED = 0.2, slice(25, None)
_TIME_S = np.arange(0, 100, _SAMPLE_S)
_PROGRESS = _TIME_S / _TIME_S[-1]
_STEADY = World.with_optimum(np.full_like(_PROGRESS, 0.5), _SAMPLE_S)
_STEPS = np.select([_PROGRESS < 1 / 3, _PROGRESS < 2 / 3], [0.5, 0.25], 0.75)
_SINES = 1 + 0.8 * np.sin(2 * np.pi * _PROGRESS * [[2], [3]] + [[0], [np.pi]])
CHANGING = {
    "ramp": World.with_optimum(0.2 + 0.6 * _PROGRESS, _SAMPLE_S),
    "step": World.with_optimum(_STEPS, _SAMPLE_S),
    "triangle": World.with_optimum(0.2 + 1.2 * np.abs(2 * _PROGRESS % 1 - 0.5), _SAMPLE_S),
    "sine": World(_SINES[0], _SINES[1], _SAMPLE_S),
}
_HELD = np.array([0.25, 0.5, 0.75])  # As in figure 4.10.
_EVOLUTION_STEP_S = 0.001  # At 0.01, evolution exploits Euler steps that overshoot.
_POPULATION, _LONGER = 64, 5  # A changing world gets this many times the generations.
# Its rate settles at f. Only while Euler's steps overshoot does its sign alternate with that duty.
_HAND_BUILT = {"weight": -16, "bias": 0, "gain": 30, "input_weight": 16, "tau_s": 0.1}


class Group(NamedTuple):
    """Networks of one size, evolved in a world whose optimum takes these values in turn."""

    neurons: int
    optima: tuple[float, ...]


_SINGLE, _OTHER = Group(1, (0.5,)), Group(1, (0.3,))
_LARGER = Group(2, (0.5,)), Group(3, (0.5,))
_VARIED = tuple(Group(neurons, (0.5, 0.3, 0.7, 0.15, 0.85)) for neurons in (1, 2, 3))
GROUPS = _SINGLE, _OTHER, *_LARGER, *_VARIED


def evolve_group(config: IntermittencyConfig, group: Group, seed: int) -> Networks:
    is_steady = len(group.optima) == 1
    generations = config.evolution.generations * (1 if is_steady else _LONGER)
    sizes = {"population": _POPULATION, "generations": generations}
    world = World.with_optimum(np.array(group.optima), 20 if is_steady else 6)
    seeds = training_seeds(seed, str(tuple(group)), config.theory.neurons) >> np.uint64(1)
    settings = config.evolution.model_copy(update=sizes)
    return controllers.evolved(group.neurons, world, settings, _EVOLUTION_STEP_S, seeds.tolist())


def _optimum(world: World) -> np.ndarray:
    return steady_optimum(world.tau_s, world.epsilon_s)[:, None]


class _Tested:
    """The responses of some networks. Each error has a number for each network."""

    def __init__(self, networks: Networks, dt_s: float, is_switch: bool = False) -> None:
        run = partial(controllers.run, networks, dt_s=dt_s, is_switch=is_switch)
        self.changing = {name: run(world) for name, world in CHANGING.items()}
        self.from_below, self.from_above = (run(_STEADY, start=start) for start in (0, 1))
        frozen = World(np.full(2, np.inf), np.full(2, np.inf), 20)
        self.shares = np.array([run(frozen, start=f).deploying[1] for f in _HELD])

        self.steady_error, above = (
            np.abs(means.fitness - 0.5)[_SETTLED].mean(axis=0)
            for means in (self.from_below, self.from_above)
        )
        self.either_side_error = np.maximum(self.steady_error, above)
        off = {n: np.abs(m.fitness - _optimum(CHANGING[n])) for n, m in self.changing.items()}
        self.tracking_error = np.max([each[_SETTLED].mean(axis=0) for each in off.values()], axis=0)
        _, *after_steps = np.array_split(off["step"], 3)
        self.recovery_error = np.max([each[_SETTLED].mean(axis=0) for each in after_steps], axis=0)
        self.duty_error = np.abs(self.shares - _HELD[:, None]).max(axis=0)


def _describe(error: np.ndarray) -> str:
    return f"{prevalence.count(error <= TOLERANCE)}, median error {np.median(error):.3f}"


def _judge(
    claim: str,
    published: str,
    errors: Mapping[str, np.ndarray],
    source: Source = "paper",
    control: Control | None = None,
) -> Claim:
    """Judge the errors of named groups. The effect must recur in each."""
    shows = {name: error <= TOLERANCE for name, error in errors.items()}
    return Claim.judge(
        f"{claim}, within {TOLERANCE}",
        published,
        "; ".join(f"{name} {_describe(error)}".strip() for name, error in errors.items()),
        all(map(prevalence.recurs, shows.values())),
        intervals.wilson(shows, "evolutions"),
        source=source,
        control=control,
    )


def _judge_design(subject: str, tested: _Tested) -> Claim:
    claim = f"{subject} for a share f follows all four, within {TOLERANCE}"
    error, published = tested.tracking_error.item(), "the mechanism of figure 4.10"
    holds = error <= TOLERANCE
    return Claim.judge(claim, published, f"error {error:.3f}", holds, DETERMINISTIC, source="ours")


def study(evolved: Mapping[Group, Networks], dt_s: float) -> tuple[list[Claim], Figure]:
    tested = {group: _Tested(networks, dt_s) for group, networks in evolved.items()}
    single, (control, *varied) = tested[_SINGLE], (tested[group] for group in _VARIED)
    first = {name: values[..., :1] for name, values in evolved[_SINGLE].items()}
    built = {name: np.full(each.shape, _HAND_BUILT.get(name, 0.0)) for name, each in first.items()}
    built_neuron, switch = (_Tested(built, dt_s, is_switch) for is_switch in (False, True))
    inputs = evolved[_SINGLE]["input_weight"]
    blind = _Tested({**evolved[_SINGLE], "input_weight": 0 * inputs}, dt_s)

    def by_size(groups: tuple[Group, ...], error: str) -> dict[str, np.ndarray]:
        return {f"N = {group.neurons}:": getattr(tested[group], error) for group in groups}

    def without_input(error: np.ndarray, blind_error: np.ndarray) -> Control:
        return prevalence.rarer("input cut", error <= TOLERANCE, blind_error <= TOLERANCE)

    several = np.concatenate([each.tracking_error for each in varied])
    claims = [
        _judge(
            "Networks of 1, 2 and 3 neurons that evolved at tau = epsilon bring f to 0.5",
            "various sizes, even one neuron (figure 4.8)",
            by_size((_SINGLE, *_LARGER), "steady_error"),
        ),
        _judge(
            "The single neuron follows a ramp, a step, a triangle and sines",
            "figure 4.9",
            {"": single.tracking_error},
        ),
        _judge(
            f"So does one evolved at f* = {_OTHER.optima[0]}",
            "always (section 4.7.2)",
            {"": tested[_OTHER].tracking_error},
        ),
        _judge(
            "With f held still, it deploys for a share f", "figure 4.10", {"": single.duty_error}
        ),
        _judge(
            "Its loop with the world brings f to the optimum from above and from below",
            "figure 4.11a",
            {"": single.either_side_error},
            control=without_input(single.either_side_error, blind.either_side_error),
        ),
        _judge(
            "When the optimum steps, it counteracts the change, so that f settles at the new one",
            "figure 4.11b",
            {"": single.recovery_error},
            control=without_input(single.recovery_error, blind.recovery_error),
        ),
        _judge(
            "Larger networks that evolved at tau = epsilon follow all four",
            "tried with one neuron only",
            by_size(_LARGER, "tracking_error"),
            "ours",
        ),
        _judge(
            "Networks of 2 or 3 neurons that evolved in a changing world follow four others",
            "not tried",
            {"": several},
            "ours",
            Control(
                f"single neurons, evolved alike: {_describe(control.tracking_error)}",
                not prevalence.recurs(control.tracking_error <= TOLERANCE),
            ),
        ),
        _judge_design("A neuron that we built to deploy", built_neuron),
        _judge_design("A switch that deploys", switch),
    ]
    best = min(varied, key=lambda each: each.tracking_error.min())
    return claims, _figure(single, best, switch, dt_s)


def _figure(single: _Tested, varied: _Tested, switch: _Tested, dt_s: float) -> Figure:
    figure = Figure(figsize=(11, 9), layout="constrained")
    figure.suptitle(f"Evolved controllers, at steps of {dt_s:g} s (compare figures 4.8 to 4.11)")
    axes, best = figure.subplot_mosaic("abc;def;ggg;hhh"), varied.tracking_error.argmin()
    for key, (name, world) in zip("abcd", CHANGING.items(), strict=True):
        lines = axes[key].plot(_TIME_S, single.changing[name].fitness, color=BLUE, linewidth=0.7)
        lines += axes[key].plot(_TIME_S, varied.changing[name].fitness[:, best], color=ORANGE)
        lines += axes[key].plot(_TIME_S, switch.changing[name].fitness, color=GREEN)
        lines += axes[key].plot(_TIME_S, _optimum(world), "--", color=RED)
        axes[key].set(title=name, xlabel="time (s)", ylabel="fitness f", ylim=(0, 1))
    labels = "one neuron, steady world", "best network, changing world", "switch", "optimum"
    figure.legend(lines[-4:], labels, frameon=False, ncols=4, loc="outside lower center")
    for means in single.from_below, single.from_above:
        axes["e"].plot(_TIME_S[:25] + _SAMPLE_S / 2, means.fitness[:25], color=BLUE, linewidth=0.7)
    axes["e"].set(title="from above and below", xlabel="time (s)", ylabel="fitness f", ylim=(0, 1))
    axes["f"].plot(_HELD, single.shares, ".-", color=BLUE, linewidth=0.7)
    axes["f"].plot(_HELD, varied.shares[:, best], ".-", color=ORANGE)
    axes["f"].plot(_HELD, switch.shares, ".-", color=GREEN)
    axes["f"].set(title="f held still", xlabel="f", ylabel="deploying share")
    _draw_rates(axes["g"], single, int(single.recovery_error.argmin()), "one neuron", BLUE)
    _draw_rates(axes["h"], varied, int(best), "best network", ORANGE)
    return figure


def _draw_rates(axes: Axes, tested: _Tested, network: int, name: str, colour: str) -> None:
    """Draw the external and internal dynamics of figure 4.11, as moving averages over 1 s."""
    means, lag = tested.changing["step"], round(1 / _SAMPLE_S)
    for values, label, line in (
        (means.fitness, "df/dt", GREY),
        (means.output_state, "dy/dt of the output", colour),
    ):
        rate = values[lag:, network] - values[:-lag, network]
        axes.plot(_TIME_S[lag:][_SETTLED], rate[_SETTLED], color=line, label=label)
    axes.set(title=f"{name}, as the optimum steps", xlabel="time (s)", ylabel="rate (1/s)")
    axes.legend(frameon=False, loc="upper right")
