"""A user's own experiment on a wheeled robot, in plain Python."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar

from bbd_controller.adapters.wheels import Wheels
from bbd_controller.core.adapter import Adapters, InputAdapter
from bbd_controller.core.run_config import RunConfig
from bbd_controller.core.scene import Beam, Handle
from bbd_controller.core.signals import Odometry, Outcome, Twist
from bbd_controller.experiments.base import Experiment, Score, first_paragraph
from bbd_controller.learning.settings import Evolution
from bbd_controller.parts.assembly import Assembly
from bbd_controller.parts.base import Draw
from bbd_controller.parts.live import LiveParts
from bbd_controller.parts.steps import Steps
from bbd_controller.runtime.task import Task
from bbd_controller.sim.bodies import make_body, with_physics
from bbd_controller.sim.differential_drive import DifferentialDrive
from bbd_controller.sim.settings import PERFECT_WHEELS, Arena, WheelFaults


class FloorConfig(RunConfig):
    """The base class of a wheeled task's settings: the shared ones, with `arena` and `evolution`.

    Add your own as numbers, flags or text, each a `setting` with a default.
    """

    evolution: Evolution
    arena: Arena = Arena()


class FromParts:
    """What a class declares, so that it can be named as an experiment."""

    Config: ClassVar[type[RunConfig]] = FloorConfig
    """A subclass of `FloorConfig`, with your settings."""
    defaults: ClassVar[Mapping[str, Any]] = {}
    """Other settings by dotted key, `brain` among them. Otherwise it runs at 10 Hz for 30 s."""
    default_robot: ClassVar[str] = "arduino"
    """The profile whose body `--robot sim` has. The Arduino base has no lidar."""

    @staticmethod
    def parts(config: Any, draw: Draw) -> Mapping[str, Any]:
        """Return the parts by name. Any other entry is a field of your own, with its first value.

        A value is a number, an array from `draw`, or a list of those, which gives it a shape.
        """
        return {}

    @staticmethod
    def senses(config: Any) -> Sequence[InputAdapter]:
        """Return more adapters. One replaces that of a part on the same topic."""
        return []

    @classmethod
    def _experiment(cls, **given: Any) -> Experiment:
        senses = given.pop("senses", None) or cls.senses

        def adapters(config: Any, _: object) -> Adapters:
            return Adapters(
                Assembly.example(cls.parts, config).adapters(senses(config)), Wheels(config.body)
            )

        usual: dict[str, Any] = {
            "config_type": cls.Config,
            "description": first_paragraph(cls),
            "defaults": cls.defaults,
            "default_robot": cls.default_robot,
            "scenery": lambda config, seed: Assembly(cls.parts, config, seed).scenery(),
        }
        return Experiment(adapters=adapters, **usual | given)


class Floor(FromParts, Task):
    """The base class of wheeled tasks in plain Python.

    It moves the body among the walls of `arena` and any `parts`. The brain sets `motors` and
    `halted`, and a halt ends the episode. Extend `sense` to add readings, and `outcome` to report
    the result. A subclass with a static `judge(config, outcome)` can be named as an experiment
    itself; or give it to `floor_experiment`.

    Args:
        config: The settings, which become `self.config`.
        seed: The trial's seed, from which to draw all that is random.
    """

    judge: ClassVar[Callable[[Any, Outcome], Score] | None] = None

    def __init__(self, config: Any, seed: int, faults: WheelFaults = PERFECT_WHEELS) -> None:
        assembly = Assembly(type(self).parts, config, seed)
        conditions, self.__parts = assembly.conditions, None
        if faults != PERFECT_WHEELS:
            conditions = conditions._replace(wheels=faults)
        if assembly.is_empty:
            self.__robot = make_body(config, conditions, seed)
        else:
            kind, layout = with_physics(DifferentialDrive, config), {"task": assembly.layout()}
            self.__robot = robot = kind(config, conditions, seed, layout)
            robot.state.fill(assembly.values())
            begin, self.__sense, self.__step = map(robot.state.bind, assembly.steps(Steps()))
            begin()
            robot.locate()
            self.__parts = LiveParts(assembly, robot.state)
        super().__init__(config, self.__robot)

    @classmethod
    def experiment(cls) -> Experiment:
        return floor_experiment(cls.Config, cls, judge=cls.judge)

    @property
    def pose(self) -> Odometry:
        """The robot's true pose and velocity."""
        pose: Odometry = self.__robot.odometry
        return pose

    @cached_property
    def world(self) -> Any:
        """The fields of its parts, as in `CompiledFloor`, to read or set. The pose is read-only."""
        return self.__parts and self.__parts.world

    def sense(self) -> dict[str, Any]:
        """Return this tick's readings by topic. Add yours to `super().sense()`."""
        if not self.__parts:
            return super().sense()
        self.__sense()
        return self.__parts.readings() | super().sense()

    def advance(self, command: Twist, halted: bool) -> bool:
        """Move the body for one tick, and return whether the episode is over."""
        super().advance(command, halted)
        if self.__parts:
            self.__step()
        is_done = bool(self.__parts and self.__parts.world.done > 0)
        return is_done or (halted and not any(self.pose.twist))

    def handles(self) -> list[Handle]:
        """Return the objects that can be dragged in the view. By default, those of its parts."""
        return self.__parts.handles() if self.__parts else []

    def move(self, name: str, x_m: float, y_m: float, z_m: float) -> None:
        """Move one of `handles`, when it is dragged. It must draw no random number."""
        if self.__parts:
            self.__parts.move(name, x_m, y_m)

    def beams(self) -> list[Beam]:
        """Return sensor rays to draw."""
        return self.__parts.beams() if self.__parts else []


def floor_experiment(
    config_type: type[RunConfig],
    world: type[Floor],
    senses: Callable[[Any], Sequence[InputAdapter]] | None = None,
    judge: Callable[[Any, Outcome], Score] | None = None,
    **more: Any,
) -> Experiment:
    """Return an experiment for a `Floor`.

    Args:
        config_type: A subclass of `FloorConfig`.
        world: A subclass of `Floor`.
        senses: Takes the config, and returns input adapters, which may read any topic. Stock parts
            bring their own.
        judge: Takes the config and the task's `outcome`, and returns a `Score`. It is needed to
            evaluate and evolve.
        **more: Other arguments of `Experiment`, such as `defaults` and `scenery`.
    """
    score = (lambda task: Score(*judge(task.config, task.outcome()))) if judge else None
    return world._experiment(
        config_type=config_type, task=world, senses=senses, score=score, **more
    )
