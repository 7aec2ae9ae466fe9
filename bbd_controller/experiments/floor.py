"""The parts that a user's own experiment on a wheeled robot is likely to need."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from bbd_controller.adapters.wheels import Wheels
from bbd_controller.brains import make_brain
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.interventions import moves_in
from bbd_controller.core.run_config import RunConfig
from bbd_controller.core.runner import InputAdapter, TickRunner
from bbd_controller.core.signals import ODOMETRY_TOPIC, Odometry, Outcome, Twist
from bbd_controller.experiments.base import Experiment, World
from bbd_controller.learning.settings import Evolution
from bbd_controller.runtime.observer import PICTURE, TABLE, PoseObserver, picture_title
from bbd_controller.sim.rover import OPEN_FLOOR, WheeledBody
from bbd_controller.sim.settings import WheelFaults

_PERFECT = WheelFaults(wheel_lag_s=(0, 0), wheel_gain=(1, 1))


class FloorConfig(RunConfig):
    evolution: Evolution


class Floor:
    """A World with nothing in it but the robot, which starts at the origin and faces along x."""

    def __init__(self, config: Any, seed: int, faults: WheelFaults = _PERFECT) -> None:
        self.config, self._rover = config, WheeledBody(config, OPEN_FLOOR, faults, seed, 0.0)

    @property
    def pose(self) -> Odometry:
        return self._rover.odometry

    def sense(self) -> dict[str, Any]:
        return self._rover.readings()

    def advance(self, command: Twist, halted: bool) -> bool:
        self._rover.advance(command)
        return halted and not any(self.pose.twist)

    def outcome(self) -> Outcome:
        return {}


class PathObserver(PoseObserver):
    def finish(self, outcome: Outcome) -> Outcome:
        from matplotlib.figure import Figure  # It loads slowly.

        from bbd_controller.plotting import drawing

        columns = self._table.close()
        points_m = np.column_stack([columns["x_m"], columns["y_m"]])
        points_m = points_m[np.isfinite(points_m).all(axis=1)]
        figure = Figure(figsize=(6, 5), layout="constrained")
        axes = figure.subplots()
        axes.plot(*points_m.T, color=drawing.BLUE)
        drawing.draw_floor(axes, points_m, self._scenery, moves_in(outcome))
        figure.suptitle(picture_title("", outcome), fontsize=10)
        drawing.save(figure, self._picture)
        summary = f"Ran for {outcome['time_s']:.1f} s. {outcome.get('summary', '')}".strip()
        return {**outcome, "summary": summary, "picture": str(self._picture)}


def floor_experiment(
    config_type: type[RunConfig],
    world: Callable[[Any, int], World],
    senses: Callable[[Any], Sequence[InputAdapter]],
    **parts: Any,
) -> Experiment[Any]:
    """The brain gets `senses`, and sets `motors` and `halted`. `parts` are an Experiment's."""

    def make_runner(config: RunConfig, file: BrainFile, seed: int) -> TickRunner:
        brain = make_brain(file, config.dt_s)
        brain.reset(seed)
        return TickRunner(brain, senses(config), Wheels(config.body))

    usual: dict[str, Any] = {
        "make_runner": make_runner,
        "make_observer": PathObserver,
        "sensors": lambda config: (*(each.topic for each in senses(config)), ODOMETRY_TOPIC),
        "observed_topics": (ODOMETRY_TOPIC,),
        "run_files": (TABLE, PICTURE),
    }
    return Experiment(config_type=config_type, make_world=world, **usual | parts)
