"""Tasks that are written as equations, so that many trials run at once in one kernel."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bbd_controller.core.signals import Twist
from bbd_controller.experiments.base import Score
from bbd_controller.kernels.compiler import Block, Equation, do_nothing, equation
from bbd_controller.kernels.population import Layout, Population, Values
from bbd_controller.runtime.task import Task
from bbd_controller.sim.bodies import with_physics
from bbd_controller.sim.body import CompiledBody
from bbd_controller.sim.differential_drive import DifferentialDrive
from bbd_controller.sim.settings import Conditions

Mode = Literal["run", "evaluate", "evolve"]


class Shaping(NamedTuple):
    """Fields and an equation for a term of the fitness that reads `world.brain` at every tick."""

    layout: Layout
    constants: Values  # Brains are the last axis.
    step: Equation


@equation
def never(world: Block) -> bool:
    return False


class VectorTask(ABC):
    """A task's trials, one for each agent of a population.

    Its equations take the `world` block, which has the body's fields and those of `layout`. Events
    that are rare, such as placing a new lamp, are plain Python in `stages`.
    """

    body_type: ClassVar[type[CompiledBody]] = DifferentialDrive
    variants: ClassVar[int] = 1  # Evolution runs each seed this many times, each in another way.
    # Prefixes of the settings that only `conditions`, `layout` and `values` read. A sweep over
    # them runs its cells side by side.
    lane_keys: ClassVar[tuple[str, ...]] = ("disturbances.",)
    begin: ClassVar[Any] = do_nothing  # Before the first tick.
    sense: ClassVar[Any]  # Sets the fields that `readings` names.
    step: ClassVar[Any] = do_nothing  # After the body and `tick` have advanced.
    # Whether every agent is done. Asked only if the brain can halt, or the task has `ended`.
    is_over: ClassVar[Any] = never
    ended: ClassVar[Any] = None  # Returns the mask of the agents that are done.
    # False if neither the equations nor `score` read `tick`, and no `int` depends on the seeds.
    # With `ended`, a vector environment then keeps agents of different ages in one block.
    reads_tick: ClassVar[bool] = True
    # For trials of one stage: a static method that returns which agents of a population are done.
    # A batch then stops stepping those, so `score` must not read `tick`.
    finished: ClassVar[Any] = None

    @classmethod
    def for_config(cls, config: Any) -> "type[VectorTask]":
        """Return the class with this config's equations, if they depend on it."""
        return cls

    @classmethod
    def conditions(cls, config: Any) -> Conditions:
        return Conditions()

    @classmethod
    @abstractmethod
    def layout(cls, config: Any) -> Layout: ...

    @classmethod
    @abstractmethod
    def values(cls, config: Any, seeds: ArrayLike) -> Values:
        """Return the first values of its fields, and any of the body's that it changes."""

    @classmethod
    @abstractmethod
    def readings(cls, config: Any) -> Mapping[str, str]:
        """Return the field for each topic.

        A channel's name in place of a topic gives batches a model of an adapter that has no kernel.
        """

    @classmethod
    def shaping(cls, parameters: Mapping[str, np.ndarray]) -> Shaping | None:
        """Return the term that brains with these parameters can supply, if there is one."""
        return None

    def __init__(
        self, config: Any, state: Population, seeds: np.ndarray, mode: Mode, variant: ArrayLike = 0
    ) -> None:
        self.config, self.state, self.seeds = config, state, seeds
        self.mode, self.variant = mode, np.broadcast_to(variant, seeds.shape)

    @property
    def tick(self) -> int:
        return int(self.state.field("tick").max())

    @property
    def ticks(self) -> int:
        return int(self.config.ticks)

    def stages(self) -> Iterator[int]:
        """Yield numbers of ticks to run, and change or read the state between them."""
        yield self.ticks

    @abstractmethod
    def score(self) -> Score:
        """Return each trial's result. Only in evolution may its fitness read the brain's state."""

    def progress(self) -> np.ndarray:
        """Return the fitness that each trial has earned so far. Its change is a step's reward."""
        return np.asarray(self.score().fitness)


@cache
def noting_over(step: Equation, is_over: Callable[[Block], bool]) -> Equation:
    """Return an equation that takes `step`, and then sets the block's `over`."""

    def live_step(world: Block) -> None:
        step(world)
        world.over = is_over(world)

    return equation(live_step)


class CompiledTask(Task):
    """A VectorTask with one trial, tick by tick. A subclass adds its scene and its outcome."""

    vector_type: ClassVar[type[VectorTask]]
    training_type: ClassVar[type[VectorTask] | None] = None  # If evolution has other trials.

    @classmethod
    def trials_type(cls, config: Any, mode: Mode) -> type[VectorTask]:
        kind = cls.training_type if cls.training_type and mode == "evolve" else cls.vector_type
        return kind.for_config(config)

    def __init__(self, config: Any, seed: int, mode: Mode = "run", variant: int = 0) -> None:
        kind = self.trials_type(config, mode)
        layout = {**kind.layout(config), "over": int}
        body = with_physics(kind.body_type, config)(config, kind.conditions(config), seed, layout)
        super().__init__(config, body)
        self.state = state = body.state
        state.fill(kind.values(config, seed))
        if kind.begin is not do_nothing:
            state.bind(kind.begin)()
        body.locate()
        self._sense, self._step = map(
            state.bind, (kind.sense, noting_over(kind.step, kind.is_over))
        )
        self._readings = {topic: state.view(name) for topic, name in kind.readings(config).items()}
        self._halted, self._over = state.numbers("command.halted"), state.numbers("over")
        self.trial: Any = kind(config, state, np.array([seed], np.uint64), mode, variant)
        self._stages = self.trial.stages()
        self._ticks_left = next(self._stages)

    def sense(self) -> dict[str, Any]:
        self._sense()
        readings = {}
        for topic, field in self._readings.items():
            readings[topic] = field.copy()
        return readings | super().sense()

    def advance(self, command: Twist, halted: bool) -> bool:
        super().advance(command, halted)
        self._halted[0] = halted
        self._step()
        self._ticks_left -= 1
        while self._ticks_left == 0:
            self._ticks_left = next(self._stages, -1)
        return self._ticks_left < 0 or self._over[0] != 0

    def score(self) -> Score:
        score: Score = self.trial.score()
        return score.map(np.ndarray.item)

    def progress(self) -> float:
        return float(self.trial.progress().item())

    @property
    def is_out_of_time(self) -> bool:
        """Whether its stages have run out, and its equations have not ended it."""
        return self._ticks_left < 0 and not self._over[0]


def rewards_halting(task: type[Task]) -> bool:
    """Whether a halt is known to be of use, so that evolved networks can halt by default."""
    kind = task.vector_type if issubclass(task, CompiledTask) else VectorTask
    return kind.is_over is not never and not kind.ended  # With `ended`, the task ends its trials.
