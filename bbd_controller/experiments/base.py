"""The definition of an experiment: a task, adapters, and how its runs are scored and reported."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from inspect import cleandoc
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np

from bbd_controller.core.adapter import Adapters
from bbd_controller.core.brain import Channel
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.config import Settings
from bbd_controller.core.log import OnProgress
from bbd_controller.core.signals import Outcome, Scenery
from bbd_controller.runtime.observer import Reporting

if TYPE_CHECKING:
    from bbd_controller.brains.batch import BrainKernel, Genome
    from bbd_controller.runtime.episode import Episode
    from bbd_controller.runtime.task import Task
    from bbd_controller.runtime.vector_task import Mode

Channels = tuple[Channel, ...]


class Score(NamedTuple):
    """The result of a trial. For many trials, each number is an array with trials last.

    Attributes:
        success: From 0 to 1. Its mean is the `success_rate`.
        fitness: What evolution maximises.
        metrics: Other numbers to report, by name.
    """

    success: Any
    fitness: Any
    metrics: Mapping[str, Any] = {}

    def means(self) -> dict[str, Any]:
        values = {"success_rate": self.success, "fitness": self.fitness, **self.metrics}
        return {name: np.mean(value, axis=-1) for name, value in values.items()}

    def map(self, change: Callable[[np.ndarray], Any]) -> Score:
        metrics = {name: change(value) for name, value in self.metrics.items()}
        return Score(change(self.success), change(self.fitness), metrics)

    @staticmethod
    def joined(scores: list[Score]) -> Score:
        """Return the scores' numbers end to end."""
        success, fitness, metrics = zip(*scores, strict=True)
        named = {name: np.hstack([each[name] for each in metrics]) for name in metrics[0]}
        return Score(np.hstack(success), np.hstack(fitness), named)


class RunContext(NamedTuple):
    """What an experiment's adapters may depend on, beside its settings."""

    brain: BrainFile | None = None  # None when only the topics and channels are wanted.
    seed: int = 0
    on_robot: bool = False
    evolving: bool = False


class Together(Protocol):
    """For a plain task: runs many trials of compiled brains at once, which is faster."""

    def size(self, mode: Mode) -> int:
        """Return the most trials in a call of `score`."""

    def score(
        self, config: Any, kernel: BrainKernel, seeds: np.ndarray, mode: Mode
    ) -> list[dict[str, float]]:
        """Return each trial's numbers by name. The kernel has a brain for each seed."""


@dataclass(frozen=True, kw_only=True)
class Study:
    """Settings and claims, with no robot. `bbd reproduce` is the only command that takes one."""

    config_type: type[Settings]
    defaults: Mapping[str, Any] = field(default_factory=dict)  # In place of a shipped config.
    default_robot: str = "arduino"  # Without a shipped config: whose body the robot `sim` has.
    published_config: str = ""
    # Returns a user's claims, given the config, a folder, a seed and a number of workers. The
    # shipped ones have a `claims.protocol` instead, which nodes need not import.
    reproduce: Callable[[Any, Path, int, int, OnProgress], list[Any]] | None = None


@dataclass(frozen=True, kw_only=True)
class Experiment(Study):
    """Joins a task, adapters and a score, so that commands can name them. Give each by keyword.

    Attributes:
        config_type: A subclass of `FloorConfig`, or another `RunConfig`.
        task: A subclass of `Task`.
        description: A sentence for the terminal and the view. By default, the task's docstring.
        adapters: Takes the config and a context with the run's `seed` and `on_robot`, and returns
            `Adapters`.
        score: Takes a finished task, and returns its `Score`. It is needed to evaluate and evolve.
        defaults: Settings by dotted key, `brain` among them.
        default_robot: The profile whose body `--robot sim` has.
        scenery: Takes the config and a seed, and returns the `Scenery` to draw.
        runs_on_robots: False if the task brings a body of its own.
    """

    task: type[Task]
    description: str = ""
    adapters: Callable[[Any, RunContext], Adapters]
    # Returns other values for these fields, where the robot decides what the task is.
    for_robot: Callable[[Any], Mapping[str, Any]] = lambda _: {}
    # Returns the config with what depends on the brain or the robot. It takes the keys that were
    # given, and whether a brain is to be made.
    complete: Callable[[Any, Collection[str], bool], Any] = lambda config, *_: config
    scenery: Callable[[Any, int], Scenery] = lambda *_: Scenery(None, 0.0, [])
    reporting: Reporting = field(default_factory=Reporting)
    runs_on_robots: bool = True

    score: Callable[[Any], Score] | None = None
    summarise: Callable[[Any, Score], dict[str, Any]] = lambda _, trials: trials.means()
    # For a family whose trials are not separate episodes. It takes a brain and the trials' seeds.
    evaluate: Callable[[Any, BrainFile, np.ndarray], Outcome] | None = None
    together: Together | None = None
    # For a plain task: takes a new episode's ticks faster, leaving the task ready for `score`. If
    # it returns False, the trial is run again, tick by tick.
    run_fused: Callable[[Episode], bool] | None = None
    # The paper's network, from the input and output channels. Without it, give `--brain FAMILY`.
    genome: Callable[[Any, Channels, Channels], Genome] | None = None

    def describe(self) -> str:
        return self.description or first_paragraph(self.task)


def first_paragraph(documented: type) -> str:
    """Return the start of a class's own docstring, as one line."""
    return " ".join(cleandoc(documented.__doc__ or "").partition("\n\n")[0].split())
