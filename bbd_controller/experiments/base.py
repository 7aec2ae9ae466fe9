"""What an experiment gives the commands and the nodes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import (
    Any,
    Generic,
    Literal,
    NamedTuple,
    Protocol,
    TypeVar,
    runtime_checkable,
)

import numpy as np

from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.config import Settings
from bbd_controller.core.errors import UserError
from bbd_controller.core.log import OnProgress
from bbd_controller.core.runner import TickRunner
from bbd_controller.core.signals import Mark, Outcome, Readings, Request, Scenery, Twist
from bbd_controller.learning.evolution import Problem

_Config = TypeVar("_Config", bound=Settings)


class World(Protocol):
    def sense(self) -> Readings:
        """Return this tick's readings. Called once a tick."""

    def advance(self, command: Twist, halted: bool) -> bool:
        """Take the tick, and return whether the task is over."""

    def outcome(self) -> Outcome: ...


@runtime_checkable
class Effected(Protocol):
    """A world with effectors beside the wheels."""

    def set_effectors(self, positions: Mapping[str, float]) -> None:
        """Called before `advance`, if the gate has passed any."""


@runtime_checkable
class Marked(Protocol):
    """A world with things that move."""

    def marks(self) -> list[Mark]: ...


@runtime_checkable
class Witness(Protocol):
    """A world that knows more of an event than the robot does."""

    def annotate(self, event: Outcome) -> Outcome: ...


@runtime_checkable
class Heedful(Protocol):
    """An observer that follows the brain's requests too."""

    def heed(self, request: Request) -> None: ...


class Observer(Protocol):
    """Follows a run for its user, in simulation or on a robot, and writes its files."""

    def add(self, time_s: float, readings: Readings, command: Twist) -> None: ...

    def progress(self) -> tuple[float, str]: ...

    def finish(self, outcome: Outcome) -> Outcome:
        """Return the outcome with what was observed added, and a one-line `summary`."""


class Score(NamedTuple):
    success: float  # From 0 to 1.
    fitness: float  # Higher is better.


def _absent(*_: Any) -> Any:
    raise UserError("the experiment has no such part")


@dataclass(frozen=True, kw_only=True)
class Experiment(Generic[_Config]):
    """It may leave out its live run, its trials, its evolution or its paper."""

    config_type: type[_Config]  # A RunConfig, if it runs live.
    defaults: Mapping[str, Any] = field(default_factory=dict)  # A user's has these for a config.

    # For `bbd run`.
    make_runner: Callable[[_Config, BrainFile, int], TickRunner] = _absent  # The int is a seed.
    make_real_runner: Callable[[_Config, BrainFile, int], TickRunner] | None = None  # If another.
    make_world: Callable[[_Config, int], World] = _absent
    make_observer: Callable[[_Config, Path, Scenery | None], Observer] = _absent
    scenery: Callable[[_Config, int], Scenery] = lambda *_: Scenery(None, 0.0, [])
    sensors: Callable[[_Config], tuple[str, ...]] = _absent  # Given each tick, but for scans.
    observed_topics: tuple[str, ...] = ()
    run_files: tuple[str, ...] = ()  # What the observer writes.
    runs_on_robots: bool = True
    has_report: bool = False  # Its package's `report.sections` adds figures to a bag's report.

    # For `bbd evaluate`. It takes seeds, and a number of workers.
    evaluate: Callable[[_Config, BrainFile, np.ndarray, int], Outcome] = _absent

    # For `bbd evolve`. They take a number of workers; and genes, with their origin.
    make_problem: Callable[[_Config, int], Problem] | None = None
    express: Callable[[_Config, np.ndarray, dict[str, Any]], BrainFile] | None = None

    # For both, with a user's brain. It takes the world's outcome of one trial.
    judge: Callable[[_Config, Outcome], tuple[float, float]] | None = None  # A Score.

    # For `bbd reproduce`, in a user's experiment. It takes a seed, and a number of workers.
    # Ours have a `claims.protocol` instead, which nodes need not import.
    reproduce: Callable[[_Config, Path, int, int, OnProgress], list[Any]] = _absent
    published_config: str = ""

    def has(self, part: Literal["make_runner", "evaluate", "reproduce"]) -> bool:
        return getattr(self, part) is not _absent
