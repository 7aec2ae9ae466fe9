"""The data that a run sends to its view: a fixed stage, frames, and their history."""

import bisect
import math
from array import array
from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from bbd_controller.core import signals
from bbd_controller.core.brain import Brain, Plot, Probed, Signals
from bbd_controller.core.config import flatten
from bbd_controller.core.joint_model import Box
from bbd_controller.core.robot import RobotSettings
from bbd_controller.core.scene import Scene
from bbd_controller.core.signals import GateState, Scenery
from bbd_controller.runtime.setup import Setup
from bbd_controller.sim.urdf import describe
from bbd_controller.view.mesh_files import urdf_folder
from bbd_controller.view.status import Status
from bbd_controller.view.tuning import TuningControl, tuning_controls

FRAME_S = 1 / 15
TRAIL_S, TRACE_S = 120.0, 15.0
SHOWN_TOPICS = signals.ODOMETRY_TOPIC, signals.JOINTS_TOPIC, signals.IMAGE_TOPIC, signals.SCAN_TOPIC
MAX_LINES = 6  # Of a trace.


@dataclass(frozen=True)
class Stage:
    """The parts of the view that do not change during a run."""

    title: str
    urdf: str
    scenery: Scenery | None
    plots: tuple[Plot, ...]
    tuning_controls: tuple[TuningControl, ...] = ()
    base: Literal["wheels", "legs", "fixed"] = "wheels"
    urdf_folder: str = ""  # From which meshes are found.
    hand_box_m: Box = ()
    description: str = ""
    is_recorded: bool = False

    @property
    def full_title(self) -> str:
        return self.title + ", recorded" * self.is_recorded

    @classmethod
    def of(
        cls, robot: RobotSettings, title: str, scenery: Scenery | None, plots: tuple[Plot, ...] = ()
    ) -> "Stage":
        base: Any = "legs" if robot.walks else "wheels" if robot.has_base else "fixed"
        folder, box_m = urdf_folder(robot.joints), robot.joint_model.box_m
        return cls(title, describe(robot), scenery, plots, (), base, folder, box_m)


@dataclass(frozen=True)
class Frame:
    time_s: float = 0.0
    readings: Mapping[str, Any] = field(default_factory=dict)  # The latest, by topic.
    probes: Signals = field(default_factory=dict)
    scene: Scene = field(default_factory=Scene)
    gate: GateState | None = None  # None while the gate is silent.
    tuning: Mapping[str, Any] = field(default_factory=dict)
    notice: str = ""  # For example, why a command was rejected.
    progress: tuple[float, str] | None = None  # As in the terminal: the fraction done, and a line.
    ending: Status | None = None  # Only in a run's last frame.
    has_stepped: bool = True  # Whether the brain has.


def plots_of(brain: Brain) -> tuple[Plot, ...]:
    """A brain that declares no plots has its probes drawn by their shapes."""
    if not isinstance(brain, Probed):
        return ()
    probes = brain.probes()
    plots = brain.plots or (
        Plot(name, name, kind="trace" if np.size(value) <= MAX_LINES else "map")
        for name, value in probes.items()
    )
    return tuple(plot for plot in plots if np.size(probes.get(plot.probe, ())))


def probed_names(plots: tuple[Plot, ...]) -> set[str]:
    return {name for plot in plots for name in (plot.probe, plot.brightness) if name}


def live_stage(setup: Setup, seed: int, brain: Brain) -> Stage:
    config, title = setup.config, f"{setup.label} on {setup.robot}"
    scenery = setup.experiment.scenery(config, seed) if setup.simulated else None
    return replace(
        Stage.of(config, title, scenery, plots_of(brain)),
        tuning_controls=tuning_controls(type(config.tuning), flatten(config.tuning), brain),
        description=setup.experiment.describe(),
    )


class History:
    """The robot's positions and the traces' values, in order of time."""

    def __init__(self, plots: tuple[Plot, ...]) -> None:
        self._traced = [plot.probe for plot in plots if plot.kind == "trace"]
        self._times_s = array("d")
        self._columns = {name: array("f") for name in ("", *self._traced)}

    def add(self, time_s: float, place_m: tuple[float, float] | None, probes: Signals) -> None:
        if self._times_s and time_s <= self._times_s[-1]:
            return
        self._times_s.append(time_s)
        for name, column in self._columns.items():
            values = np.ravel(probes.get(name, ()) if name else place_m or ()).tolist()
            column.extend((values[:MAX_LINES] + [math.nan] * MAX_LINES)[:MAX_LINES])

    def forget_before(self, time_s: float) -> None:
        count = bisect.bisect_left(self._times_s, time_s)
        del self._times_s[:count]
        for column in self._columns.values():
            del column[: count * MAX_LINES]

    def between(self, first_s: float, last_s: float) -> "History":
        first, end = (bisect.bisect_right(self._times_s, t) for t in (first_s, last_s))
        part, numbers = copy(self), slice(first * MAX_LINES, end * MAX_LINES)
        part._times_s = self._times_s[first:end]
        part._columns = {name: column[numbers] for name, column in self._columns.items()}
        return part

    def trace(self, name: str, now_s: float, span_s: float = TRACE_S) -> tuple[np.ndarray, ...]:
        """Return times, and (times, MAX_LINES) values, with NaN for what is unknown."""
        first, end = (bisect.bisect_right(self._times_s, t) for t in (now_s - span_s, now_s))
        values = np.array(self._columns[name][first * MAX_LINES : end * MAX_LINES], float)
        return np.array(self._times_s[first:end]), values.reshape(-1, MAX_LINES)

    def trail_m(self, now_s: float) -> np.ndarray:
        places_m = self.trace("", now_s, TRAIL_S)[1][:, :2]
        return np.asarray(places_m[np.isfinite(places_m).all(axis=1)])
