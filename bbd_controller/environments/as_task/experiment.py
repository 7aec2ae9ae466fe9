"""The task, adapters and settings of a Gymnasium environment. One of its steps is one tick."""

import math
import weakref
from functools import cache, partial
from typing import Any

import numpy as np
from pydantic import model_validator

from bbd_controller.adapters.compiled import CompiledInput
from bbd_controller.core.adapter import Adapters
from bbd_controller.core.brain import Channel, Signals
from bbd_controller.core.config import flatten
from bbd_controller.core.profile import load_profile
from bbd_controller.core.run_config import RunConfig
from bbd_controller.core.signals import ODOMETRY_TOPIC, STILL, Odometry, Outcome, Readings, Twist
from bbd_controller.environments.as_task.source import Source
from bbd_controller.environments.as_task.together import EnvironmentTrials
from bbd_controller.experiments.base import Experiment, Score
from bbd_controller.learning.settings import Evolution
from bbd_controller.runtime.observer import Observer, Reporting
from bbd_controller.runtime.task import Task
from bbd_controller.sim.body import Body

OBSERVATION_TOPIC = "observation"
_RATE_HZ = 10  # For the brain, whatever time a step stands for in the environment.
_STEPS_WITHOUT_LIMIT, _MOST_STEPS = 1000, 360_000
_MOST_COLUMNS = 16  # Of trajectory.csv: an image would take too many.
_EVOLUTION = {
    "evolution.generations": 150,
    "evolution.population": 32,
    "evolution.trials": 8,
    "evolution.validation_trials": 32,
    # A CTRNN that answers within one step. A slower or more strongly coupled one seldom balances.
    "network.tau_s": (1 / _RATE_HZ, 1 / _RATE_HZ),
    "network.weight": (-2, 2),
}


@cache
def _robot() -> dict[str, Any]:
    """The gate needs a robot's settings, although this one never moves."""
    flat, sections = flatten(load_profile("arduino")), ("body.", "lidar.", "limits.", "joints.")
    return {k: v for k, v in flat.items() if k.startswith(sections)} | {"lidar.fitted": False}


class EnvironmentConfig(RunConfig):
    evolution: Evolution

    @model_validator(mode="after")
    def _has_no_robot(self) -> "EnvironmentConfig":
        flat = flatten(self)
        for key in (key for key, value in _robot().items() if flat[key] != value):
            raise ValueError(f"{key} is for a robot, and a Gymnasium environment has none")
        return self


class _NoBody(Body):
    odometry = Odometry(0.0, 0.0, 0.0, STILL)

    def sense(self) -> dict[str, Any]:
        return {ODOMETRY_TOPIC: self.odometry}

    def drive(self, command: Twist) -> None:
        pass


class _Actions:
    """Sends a brain's outputs as effectors, which the gate passes on."""

    def __init__(self, channel: Channel) -> None:
        self.channels = (channel,)
        self._names = [f"{channel.name}_{number}" for number in range(channel.shape[0])]
        self.effectors = dict.fromkeys(self._names, 0.0)

    def adapt(self, outputs: Signals) -> tuple[Twist, bool]:
        (values,) = outputs.values()
        self.effectors = dict(zip(self._names, values.tolist(), strict=True))
        return STILL, False


class EnvironmentTask(Task):
    """One episode of the environment. Its fitness is the sum of the rewards."""

    needs = frozenset[str]()
    source: Source

    def __init__(self, config: Any, seed: int) -> None:
        super().__init__(config, _NoBody())
        self._env, self._total = self.source.take(), 0.0
        weakref.finalize(self, self.source.give_back, self._env)
        self._observation, self._info = self._env.reset(seed=seed)
        self.aim(_Actions(self.source.output).effectors)

    def sense(self) -> dict[str, Any]:
        return super().sense() | {OBSERVATION_TOPIC: self.source.inputs([self._observation])[0]}

    def advance(self, command: Twist, halted: bool) -> bool:
        (action,) = self.source.actions(np.array([[*self.body.effectors.values()]], np.float32))
        self._observation, reward, terminated, truncated, self._info = self._env.step(action)
        self._total += float(reward)
        return bool(terminated or truncated)

    def score(self) -> Score:
        return Score(self.source.success(self._total, self._info), self._total)

    def outcome(self) -> Outcome:
        success = self.score().success
        outcome = {"total_reward": self._total, "summary": f"The reward was {self._total:.6g}."}
        return outcome if math.isnan(success) else outcome | {"success": success >= 1}


def _row(columns: int, run: Observer, readings: Readings, command: Twist) -> dict[str, float]:
    values = readings.get(OBSERVATION_TOPIC, [math.nan] * columns)
    return {f"observation_{number}": values[number] for number in range(columns)}


def _progress(most_steps: int, run: Observer) -> tuple[float, str]:
    step = run.time_s * run.config.rate_hz
    return max(run.share, step / most_steps), f"step {step:.0f}"


def environment_experiment(given: Any) -> Experiment:
    """`given` is an id, an `EnvSpec`, an environment, or a class or function that makes one."""
    source = Source(given)
    # The environment ends its own episodes, or a brain's file would take the limit to another.
    steps = _MOST_STEPS if source.max_steps else _STEPS_WITHOUT_LIMIT
    defaults = {"brain": "ctrnn", "rate_hz": _RATE_HZ, "duration_s": steps / _RATE_HZ}
    return Experiment(
        description="The brain acts in a Gymnasium environment, for as much reward as it can get.",
        config_type=EnvironmentConfig,
        defaults=_robot() | _EVOLUTION | defaults,
        task=type(EnvironmentTask.__name__, (EnvironmentTask,), {"source": source}),
        adapters=lambda *_: Adapters(
            [CompiledInput(OBSERVATION_TOPIC, source.input)], _Actions(source.output)
        ),
        reporting=Reporting(
            topics=(OBSERVATION_TOPIC,),
            row=partial(_row, min(source.input.shape[0], _MOST_COLUMNS)),
            progress=partial(_progress, source.max_steps or steps),
            conclude=lambda _, outcome: {
                "summary": f"Ran for {outcome['ticks']} steps. {outcome['summary']}"
            },
            figures=f"{__package__}.figures",
            picture="observations.png",
        ),
        runs_on_robots=False,
        score=EnvironmentTask.score,
        together=EnvironmentTrials(source),
    )
