"""The parts for a user's own experiment on a wheeled robot."""

from collections.abc import Callable, Sequence
from typing import Any

from bbd_controller.adapters.wheels import Wheels
from bbd_controller.core.adapter import Adapters, InputAdapter
from bbd_controller.core.run_config import RunConfig
from bbd_controller.core.signals import Odometry, Outcome, Twist
from bbd_controller.experiments.base import Experiment, Score
from bbd_controller.learning.settings import Evolution
from bbd_controller.runtime.task import Task
from bbd_controller.sim.bodies import make_body
from bbd_controller.sim.settings import PERFECT_WHEELS, Conditions, WheelFaults


class FloorConfig(RunConfig):
    evolution: Evolution


class Floor(Task):
    """An open floor. The robot starts at the origin, facing along x. A halt ends the episode."""

    def __init__(self, config: Any, seed: int, faults: WheelFaults = PERFECT_WHEELS) -> None:
        self.__robot = make_body(config, Conditions(wheels=faults), seed)
        super().__init__(config, self.__robot)

    @property
    def pose(self) -> Odometry:
        pose: Odometry = self.__robot.odometry
        return pose

    def advance(self, command: Twist, halted: bool) -> bool:
        super().advance(command, halted)
        return halted and not any(self.pose.twist)


def floor_experiment(
    config_type: type[RunConfig],
    world: type[Floor],
    senses: Callable[[Any], Sequence[InputAdapter]],
    judge: Callable[[Any, Outcome], Score] | None = None,
    **parts: Any,
) -> Experiment:
    """The brain gets `senses`, and sets `motors` and `halted`. `parts` are an Experiment's."""
    return Experiment(
        config_type=config_type,
        task=world,
        adapters=lambda config, _: Adapters(senses(config), Wheels(config.body)),
        score=(lambda task: Score(*judge(task.config, task.outcome()))) if judge else None,
        **parts,
    )
