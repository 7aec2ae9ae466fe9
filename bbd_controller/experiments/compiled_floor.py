"""A user's own experiment on a wheeled robot, written as equations."""

from collections.abc import Mapping
from functools import cache
from typing import Any, ClassVar, cast

import numpy as np
from numpy.typing import ArrayLike

from bbd_controller.core.scene import Beam, Handle
from bbd_controller.core.signals import Outcome, Twist
from bbd_controller.core.user_calls import CodeError, call_user, place_of
from bbd_controller.experiments.base import Experiment, Score
from bbd_controller.experiments.floor import FromParts
from bbd_controller.kernels.compiler import Block, chain, do_nothing, equation
from bbd_controller.kernels.copying import copy_where
from bbd_controller.kernels.lanes import Mask, any_lane, where
from bbd_controller.kernels.population import Layout, Population, Values
from bbd_controller.parts.assembly import Assembly
from bbd_controller.parts.live import LiveParts
from bbd_controller.parts.steps import Steps
from bbd_controller.runtime.task import Task
from bbd_controller.runtime.vector_task import CompiledTask, Mode, VectorTask
from bbd_controller.sim import drive
from bbd_controller.sim.settings import Conditions


class CompiledFloor(FromParts):
    """The base class of wheeled tasks that are written as equations.

    A subclass has the static methods `parts` and `score`, and perhaps the equations `begin(world)`,
    `sense(world)` and `step(world)`. They run before the first tick, before each step of the brain,
    and after each move of the robot, each after those of the parts. They cannot read the config:
    pass a setting as a field. The brain sees only the parts' channels, and sets `motors` and
    `halted`.

    `world` has each part and field by its name, and:

    | Field | Is |
    |---|---|
    | `x_m`, `y_m`, `heading_rad` | The robot's true pose. `begin` and `step` may set it |
    | `left_mps`, `right_mps` | The wheels' speeds |
    | `sideways_mps` | A holonomic base's speed to its left |
    | `time_s`, `dt_s` | The time, and the length of a tick |
    | `touching`, `halted` | 1 while the body touches a wall; 1 if the brain has halted |
    | `done` | Above 0, it ends the trial. So does `duration_s`, or a halt once at rest |
    | `walls` | The walls, for `from_wall` |

    With a family or a compiled brain, evolution is by default 200 generations of 64, on 16 trials
    each.
    """

    begin: ClassVar[Any] = do_nothing
    sense: ClassVar[Any] = do_nothing
    step: ClassVar[Any] = do_nothing

    @staticmethod
    def score(config: Any, world: Any) -> Score:
        """Return the trials' results. This is plain NumPy, not an equation.

        Each field of `world` is an array with trials last, as it was when each trial ended.
        """
        raise NotImplementedError

    @classmethod
    def experiment(cls) -> Experiment:
        if cls.score is CompiledFloor.score:
            raise CodeError(f"{place_of(cls)}: {cls.__name__} needs a score(config, world)")
        return cls._experiment(task=_task_type(cast(Any, cls)), score=CompiledTask.score)


@equation
def _keep_last_fields(world: Block) -> None:
    """Lanes step together, so a trial that has ended goes on moving, but is scored as it was."""
    task = world.task
    is_at_rest = (task.halted > 0) & drive.is_at_rest(world.body)
    is_ending = ((task.done > 0) | is_at_rest) & (world.is_done == 0)
    if any_lane(is_ending):
        copy_where(is_ending, world.last, task)
        world.is_done = where(is_ending, 1, world.is_done)


@equation
def _is_done(world: Block) -> Mask:
    return world.is_done > 0


@equation
def _all_done(world: Block) -> bool:
    return not any_lane(world.is_done == 0)


class _LastFields:
    """Reads a block's fields as each trial left them."""

    def __init__(self, state: Population, prefix: str = "") -> None:
        self._state, self._prefix = state, prefix

    def __getattr__(self, name: str) -> Any:
        state, path = self._state, self._prefix + name
        names = state.field(f"task.{self._prefix}".rstrip(".")).dtype.names or ()
        if name not in names:
            raise AttributeError(f"there is no field {path}, only {', '.join(names)}")
        if state.field(f"task.{path}").dtype.names:
            return _LastFields(state, f"{path}.")
        last = np.where(state["is_done"], state[f"last.{path}"], state[f"task.{path}"])
        return last.astype(float)


class _Trials(VectorTask):
    definition: ClassVar[type[CompiledFloor]]
    lane_keys, reads_tick = (), False
    is_over, ended = _all_done, _is_done

    @staticmethod
    def finished(state: Population) -> np.ndarray:
        return state["is_done"] > 0

    @classmethod
    def for_config(cls, config: Any) -> type[VectorTask]:
        own = Steps(*(getattr(cls.definition, phase) for phase in Steps._fields))
        return _with_steps(cls, Assembly.example(cls.definition.parts, config).steps(own))

    @classmethod
    def conditions(cls, config: Any) -> Conditions:
        return Assembly.example(cls.definition.parts, config).conditions

    @classmethod
    def layout(cls, config: Any) -> Layout:
        fields = Assembly.example(cls.definition.parts, config).layout()
        return {"task": fields, "last": fields, "is_done": ()}

    @classmethod
    def values(cls, config: Any, seeds: ArrayLike) -> Values:
        return Assembly(cls.definition.parts, config, seeds).values()

    @classmethod
    def readings(cls, config: Any) -> Mapping[str, str]:
        return Assembly.example(cls.definition.parts, config).readings()

    def score(self) -> Score:
        score, trials = self.definition.score, self.state.agents
        given = call_user(score, self.config, _LastFields(self.state))
        try:
            return Score(*given).map(lambda each: np.broadcast_to(each, trials).astype(float))
        except (TypeError, ValueError, AttributeError):
            raise CodeError(
                f"{place_of(score, returns=True)}: {score.__qualname__} should return a Score, "
                "in which each array has one number for each trial"
            ) from None


@cache
def _with_steps(trials: type[_Trials], steps: Steps) -> type[VectorTask]:
    steps = steps._replace(step=chain(steps.step, _keep_last_fields))
    return type(trials.__name__, (trials,), steps._asdict())


class _LiveTrial(CompiledTask):
    vector_type: ClassVar[type[_Trials]]

    def __init__(self, config: Any, seed: int, mode: Mode = "run", variant: int = 0) -> None:
        super().__init__(config, seed, mode, variant)
        assembly = Assembly(self.vector_type.definition.parts, config, seed)
        self._parts = LiveParts(assembly, self.state)

    def sense(self) -> dict[str, Any]:
        self._sense()
        return self._parts.readings() | Task.sense(self)

    def advance(self, command: Twist, halted: bool) -> bool:
        is_over = super().advance(command, halted)
        self.body.locate()  # The task may have moved it.
        return is_over

    def handles(self) -> list[Handle]:
        return self._parts.handles()

    def move(self, name: str, x_m: float, y_m: float, z_m: float) -> None:
        self._parts.move(name, x_m, y_m)

    def beams(self) -> list[Beam]:
        return self._parts.beams()

    def outcome(self) -> Outcome:
        success, fitness, metrics = self.score()
        numbers = {"success": success, "fitness": fitness, **metrics}
        verdict = {0: "Failed", 1: "Succeeded"}.get(success, f"Success {success:.0%}")
        summary = f"{verdict}, with a fitness of {fitness:.3g}."
        return {k: v if np.isfinite(v) else None for k, v in numbers.items()} | {"summary": summary}


@cache
def _task_type(definition: Any) -> type[Task]:
    trials = type(definition.__name__, (_Trials,), {"definition": definition})
    return type(definition.__name__, (_LiveTrial,), {"vector_type": trials})
