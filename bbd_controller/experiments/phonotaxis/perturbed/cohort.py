"""Records the trajectories of many evolved agents on the same trials."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes

from bbd_controller.brains.batch import BrainBatch
from bbd_controller.brains.oscillator.kuramoto import order_parameter
from bbd_controller.core.config import changed
from bbd_controller.experiments.phonotaxis.config import PhonotaxisConfig
from bbd_controller.plotting.drawing import BLUE, RED
from bbd_controller.reproduce import intervals, prevalence
from bbd_controller.reproduce.claim import Claim, Source
from bbd_controller.runtime.fusion import fused

SAMPLE_PERIOD_S = 0.5
SETTLING_SAMPLES = 50  # Left out at the start: about one turn of an agent.
CYCLOID_TURNS = 2
DELAY, LONGEST_DELAY_S = "disturbances.sensor_delay_s", 100
_PLACES = "body.x_m", "body.y_m", "beacon.x_m", "beacon.y_m"
_FIELDS = *_PLACES, "body.heading_turn", "brain.phase_turn", "brain.advance_turn"


class Trace(NamedTuple):
    """Each is (samples, agents, trials). Positions are complex numbers."""

    position_m: np.ndarray
    goal_m: np.ndarray
    heading_rad: np.ndarray  # Unwrapped.
    relative_rad: np.ndarray  # With the oscillators as a last axis; the first is zero.
    received_radps: np.ndarray
    arrival_m: float

    @property
    def time_s(self) -> np.ndarray:
        return SAMPLE_PERIOD_S * np.arange(1, len(self.position_m) + 1)

    @property
    def distance_m(self) -> np.ndarray:
        return np.asarray(np.abs(self.goal_m - self.position_m))

    @property
    def order(self) -> np.ndarray:
        return np.asarray(np.abs(order_parameter(self.relative_rad)))

    @property
    def arrived(self) -> np.ndarray:
        """Whether the agent has reached the goal by each sample."""
        return np.asarray(np.logical_or.accumulate(self.distance_m < self.arrival_m))

    @property
    def approaching(self) -> np.ndarray:
        settled = np.arange(len(self.position_m)) >= SETTLING_SAMPLES
        return np.asarray(~self.arrived & settled[:, None, None])

    @property
    def arrives(self) -> np.ndarray:
        """Whether each agent arrives in most trials. The next two are also per agent."""
        return in_most_trials(self.arrived[-1])

    @property
    def arrives_in_loops(self) -> np.ndarray:
        turns = turns_where(self.heading_rad, self.approaching)
        return in_most_trials(self.arrived[-1] & (turns >= CYCLOID_TURNS))

    @property
    def arrives_straight(self) -> np.ndarray:
        turns = turns_where(self.heading_rad, self.approaching)
        return in_most_trials(self.arrived[-1] & (turns < 1))

    def draw(self, axes: Axes, agent: int, title: str) -> None:
        path_m, goal_m = self.position_m[:, agent, 0], self.goal_m[:, agent, 0]
        axes.plot(path_m.real, path_m.imag, color=BLUE, linewidth=0.9)
        axes.plot(goal_m.real, goal_m.imag, "-*", color=RED, markersize=11, markevery=[-1])
        axes.set(title=title, xlabel="x (m)", ylabel="y (m)")
        axes.set_aspect("equal", adjustable="datalim")


def in_most_trials(by_trial: np.ndarray) -> np.ndarray:
    return np.asarray(by_trial.mean(axis=-1) > 0.5)


def mean_where(values: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """Return each agent's mean over the samples and trials in the mask, or NaN if there is none."""
    count = mask.sum(axis=(0, 2))
    return np.asarray((values * mask).sum(axis=(0, 2)) / np.where(count, count, np.nan))


def turns_where(angle_rad: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """Return each trial's net turns over the samples in the mask."""
    steps_rad = np.diff(np.unwrap(angle_rad, axis=0), axis=0) * mask[1:]
    return np.asarray(np.abs(steps_rad.sum(axis=0)) / math.tau)


def median(values: np.ndarray) -> float:
    known = values[np.isfinite(values)]
    return float(np.median(known)) if len(known) else math.nan


def judge(
    claim: str,
    published: str,
    shows: np.ndarray,
    detail: str = "",
    control: tuple[str, np.ndarray] | None = None,
    source: Source = "paper",
) -> Claim:
    """Judge an effect of the thesis's one agent. A control is a change, and who shows it then."""
    return Claim.judge(
        claim,
        published,
        f"{prevalence.count(shows)} agents{'; ' * bool(detail)}{detail}",
        prevalence.recurs(shows),
        intervals.wilson(shows, "agents"),
        source=source,
        control=control and prevalence.rarer(control[0], shows, control[1]),
    )


@dataclass(frozen=True)
class Cohort:
    config: PhonotaxisConfig
    brains: BrainBatch
    seeds: np.ndarray
    _traces: dict[str, Trace] = field(default_factory=dict, init=False)

    def trace(self, changes: Mapping[str, Any]) -> Trace:
        """Run every agent on every trial, with some settings changed."""
        config = changed(self.config, changes, "the protocol")
        if (key := config.model_dump_json()) not in self._traces:
            self._traces[key] = self._record(config)
        return self._traces[key]

    def trace_with_sensor_cut(self, changes: Mapping[str, Any]) -> Trace:
        return self.trace({**changes, "tuning.lesion": self.config.network.oscillators})

    def _record(self, config: PhonotaxisConfig) -> Trace:
        trials, longest_delay = len(self.seeds), config
        if config.disturbances.sensor_delay_s[1]:  # One kernel then serves every delay.
            longest_delay = changed(config, {DELAY: LONGEST_DELAY_S}, "the protocol")
        fusion, samples = fused("phonotaxis", config, self.brains), []
        batch = fusion.start(self.brains, self.seeds, 1, fusion.world_layout(longest_delay))
        for number in range(1, round(config.duration_s / SAMPLE_PERIOD_S) + 1):
            batch.run_until(round(number * SAMPLE_PERIOD_S * config.rate_hz))
            samples.append([batch.state[path] for path in _FIELDS])
        x_m, y_m, goal_x_m, goal_y_m, heading_turn, phase_turn, advance_turn = (
            np.reshape(each, (len(each), *each[0].shape[:-1], -1, trials))
            for each in zip(*samples, strict=True)
        )
        phase_turn[:, 0] = 0
        return Trace(
            position_m=x_m + 1j * y_m,
            goal_m=goal_x_m + 1j * goal_y_m,
            heading_rad=np.unwrap(heading_turn * math.tau, axis=0),
            relative_rad=np.moveaxis(phase_turn, 1, -1) * math.tau,
            received_radps=advance_turn[:, -1] * (math.tau / config.dt_s),
            arrival_m=config.task.arrival_m,
        )
