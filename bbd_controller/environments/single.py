"""A task as a Gymnasium environment: an `Episode` whose brain is the caller's policy."""

import math
from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import ArrayLike

from bbd_controller.core.brain import count_numbers, split_channels
from bbd_controller.core.log import LOG
from bbd_controller.core.runner import TickRunner
from bbd_controller.core.seeds import next_seeds
from bbd_controller.environments.interface import (
    Interface,
    Policy,
    checked_seed,
    final_info,
    refuse_options,
)
from bbd_controller.experiments.base import RunContext, Score
from bbd_controller.runtime.episode import Episode, Simulation
from bbd_controller.runtime.setup import Setup
from bbd_controller.runtime.task import Task
from bbd_controller.runtime.vector_task import CompiledTask

RENDER_MODES = ["rgb_array"]


class TaskEnv(gymnasium.Env[np.ndarray, np.ndarray]):
    """A task as a Gymnasium `Env`. Make it with `make_env`.

    An observation holds the channels of `inputs`, end to end in float32. An action holds those of
    `outputs`: the two wheels, or forward, left and turn on a holonomic base. Its space is from -1
    to 1, or ±π for joint angles. It is not clipped to that, but passes through the gate's limits.

    Attributes:
        inputs (tuple[Channel, ...]): The channels of an observation, in order.
        outputs (tuple[Channel, ...]): The channels of an action, in order.
        config (RunConfig): The settings.
    """

    def __init__(self, setup: Setup, interface: Interface, render_mode: str | None) -> None:
        self._setup, self._interface, self._policy = setup, interface, Policy()
        self.config, self.render_mode = setup.config, render_mode
        self.metadata = {"render_modes": RENDER_MODES, "render_fps": setup.config.rate_hz}
        self.inputs = self._policy.inputs = interface.inputs
        self.outputs = self._policy.outputs = interface.outputs
        self.observation_space, self.action_space = interface.spaces()
        self._size = count_numbers(self.inputs)
        self._episode: Episode | None = None
        self._picture: Any = None
        self._seed = 0
        self._is_running, self._earned = False, 0.0

    @property
    def task(self) -> Any:
        """The episode's task, after `reset`. It has the world's true state, which no brain gets."""
        return self._episode and self._episode.task

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        """Begin the trial of `bbd run --seed`. Return its observation, and its `seed` in `info`.

        Without a seed, one follows from the last, and is that of no run or evaluation.
        """
        refuse_options(options)
        super().reset(seed=(seed := None if seed is None else checked_seed(seed)))
        if seed is None:
            last = int(self.np_random.integers(2**63)) if self._episode is None else self._seed
            seed = int(next_seeds(last).item())
        setup, self._is_running = self._setup, False
        adapters = setup.experiment.adapters(setup.config, RunContext(seed=seed))
        kind = setup.experiment.task
        task = kind(setup.config, seed, *["evaluate"] * issubclass(kind, CompiledTask))
        runner, simulation = TickRunner(self._policy, adapters), Simulation(setup.config, task)
        self._episode, self._picture = Episode(setup.config, runner, simulation), None
        self._seed, self._is_running, self._earned = seed, True, 0.0
        return self._observe(self._episode, {"seed": np.uint64(seed)})

    def step(self, action: ArrayLike) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        """Take one tick.

        Returns:
            The observation, reward, `terminated`, `truncated` and `info`. The reward is the change
                in the fitness so far. `terminated` says that the task ended the episode, as by an
                arrival, a collision or a halt, and `truncated` that its time ran out. The last
                `info` has `is_success`, `success`, `fitness` and the task's `metrics`.
                `info["reflex"]` says that a reflex will drive in the next step: that action is
                ignored, and the observation is the last one that a brain would have seen.
        """
        if not (self._is_running and (episode := self._episode)):
            raise ResetNeeded("no episode is running: call reset()")
        self._policy.action = split_channels(self._interface.checked(action), self.outputs)
        self._is_running = False  # For good, if the task raises or the gate faults.
        episode.act()
        task, simulation = episode.task, episode.simulation
        if isinstance(task, CompiledTask):
            truncated = task.is_out_of_time
        else:
            truncated = simulation.tick >= self.config.ticks and not simulation.over
        terminated = bool(simulation.over) and not truncated
        info = self._final_info(task) if terminated or truncated else {}
        before, earned = self._earned, info["fitness"] if info else self._progress(task)
        self._earned = float(earned) if math.isfinite(earned) else before
        observation, info = self._observe(episode, info)
        self._is_running = not (terminated or truncated)
        return observation, self._earned - before, terminated, bool(truncated), info

    def _observe(self, episode: Episode, info: dict[str, Any]) -> tuple[np.ndarray, dict[str, Any]]:
        is_held = not episode.sense()
        observation, inputs = np.zeros(self._size, np.float32), episode.runner.inputs
        if inputs:  # Those of the last tick that no reflex drove.
            np.concatenate([inputs[each.name] for each in self.inputs], axis=None, out=observation)
        return observation, info | {"reflex": is_held} if self._interface.has_reflex else info

    def _progress(self, task: Task) -> float:
        progress, score = type(task).progress, self._setup.experiment.score
        # A user's subclass may have its own use for the name `progress`.
        earned = progress(task) if callable(progress) else None
        if earned is None and score:
            earned = score(task).fitness
        return 0.0 if earned is None else earned

    def _final_info(self, task: Task) -> dict[str, Any]:
        seeds, judge = np.array([self._seed], np.uint64), self._setup.experiment.score
        score = judge(task) if judge else Score(False, self._progress(task))
        info = _only_entry(final_info(self._setup.label, score, seeds))
        if not judge:
            del info["is_success"], info["success"]
        return info | {"seed": seeds[0]}

    def render(self) -> Any:
        """Return the scene as an RGB image, if `render_mode` is "rgb_array"."""
        from bbd_controller.environments.picture import Picture  # matplotlib loads slowly.

        if self.render_mode is None:
            LOG.warning('render() draws nothing unless make_env is given render_mode="rgb_array"')
            return None
        if self._episode is None:
            raise ResetNeeded("call reset() first")
        self._picture = self._picture or Picture(self._setup, self._seed)
        return self._picture.draw(self._episode.task, self._episode.simulation.readings)


def _only_entry(info: Mapping[str, Any]) -> dict[str, Any]:
    return {k: _only_entry(v) if isinstance(v, Mapping) else v.item() for k, v in info.items()}
