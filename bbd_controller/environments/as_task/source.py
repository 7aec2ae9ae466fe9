"""Makes copies of a user's environment, and converts between its spaces and a brain's channels."""

import inspect
import math
import re
import weakref
from collections.abc import Callable, Sequence
from copy import copy, deepcopy
from functools import partial
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from gymnasium.spaces import Box, Discrete, flatdim, flatten
from gymnasium.vector import VectorEnv

from bbd_controller.core.brain import Channel
from bbd_controller.core.errors import UserError

_Env = gymnasium.Env[Any, Any]


def portable(name: str) -> str | EnvSpec:
    """Return an id that any process can look up, or else the registration that it has here."""
    if name not in gymnasium.registry or f'"{name}"' in inspect.getsource(gymnasium.envs):
        return name
    spec = copy(gymnasium.registry[name])
    vars(spec)["__name__"] = re.sub(r"\W|^(?=\d)", "_", spec.name)  # For folders and bags.
    return spec


def _registered(name: str | EnvSpec) -> _Env:
    try:
        return gymnasium.make(name, disable_env_checker=True)
    except (gymnasium.error.Error, ModuleNotFoundError) as error:
        raise UserError(f"Gymnasium cannot make {getattr(name, 'id', name)}: {error}") from None


class Source:
    """`given` is an id, an `EnvSpec`, an environment, or a class or function that makes one."""

    def __init__(self, given: Any) -> None:
        self._make: Callable[[], Any] = given
        if is_registered := isinstance(given, str | EnvSpec):
            self._make = partial(_registered, given)
        elif isinstance(given, gymnasium.Env):
            self._make = partial(deepcopy, given)
        self._idle: list[Any] = []
        self._made: list[Any] = []
        weakref.finalize(self, _close, self._made)
        env = given if isinstance(given, VectorEnv) else self._first(given)
        if not isinstance(env, gymnasium.Env):
            raise UserError(f"a task should be one gymnasium.Env, not {type(env).__name__}")
        self._made.append(env)
        self._idle.append(env)
        self._observations, self._actions = env.observation_space, env.action_space
        self.input = Channel("observation", (_observation_size(self._observations),), "1")
        self.output = Channel("action", (_action_size(self._actions),), "1")
        if isinstance(box := self._actions, Box):
            low, high = box.low.astype(float).ravel(), box.high.astype(float).ravel()
            is_bounded = (box.bounded_below & box.bounded_above).ravel()
            ends = np.where(is_bounded, [low, high], [[-1], [1]])
            self._middle, self._half = ends.mean(axis=0), (ends[1] - ends[0]) / 2
            self._low, self._high = low, high
        spec = env.spec or EnvSpec("unregistered")
        self.max_steps, self._threshold = spec.max_episode_steps, spec.reward_threshold
        is_box = isinstance(self._observations, Box)
        self.has_vector = bool(is_registered and is_box and spec.vector_entry_point)
        self._given = given
        self._vectors: dict[int, Any] = {}

    def _first(self, given: Any) -> Any:
        try:
            inspect.signature(self._make).bind()
        except TypeError as error:
            raise UserError(f"to make an environment, it is called with nothing: {error}") from None
        if not isinstance(given, gymnasium.Env):
            return self._make()
        try:
            return self._make()
        except Exception as error:  # An object's own __reduce__ may raise anything.
            raise UserError(
                f"{given} cannot be copied ({error}); give a function that makes it"
            ) from error

    def take(self) -> _Env:
        """Return an environment that no other trial is using. `reset(seed=...)` makes it as new."""
        if not self._idle:
            self._made.append(self._make())
            self._idle.append(self._made[-1])
        env: _Env = self._idle.pop()
        return env

    def give_back(self, *envs: _Env) -> None:
        self._idle += envs

    def vector(self, agents: int) -> Any:
        """Return the `VectorEnv` that the environment's author has registered."""
        if agents not in self._vectors:
            self._vectors[agents] = gymnasium.make_vec(self._given, agents)
            self._made.append(self._vectors[agents])
        return self._vectors[agents]

    def inputs(self, observations: Sequence[Any]) -> np.ndarray:
        """Return a row of float32 for each. A Discrete observation is one-hot."""
        if not isinstance(self._observations, Box):
            observations = [flatten(self._observations, each) for each in observations]
        rows = np.array(observations, np.float32).reshape(len(observations), -1)
        if not np.isfinite(rows).all():
            raise UserError(f"the environment's observation has {rows[~np.isfinite(rows)][0]}")
        return rows

    def actions(self, outputs: np.ndarray) -> np.ndarray:
        """Return an action for each row: the largest's number, or -1 to 1 as a Box's bounds."""
        space: Any = self._actions
        if isinstance(space, Discrete):
            return np.asarray(outputs.argmax(axis=1) + space.start)
        values = np.minimum(np.maximum(self._middle + self._half * outputs, self._low), self._high)
        values = values if np.issubdtype(space.dtype, np.floating) else np.rint(values)
        return np.asarray(values, space.dtype).reshape(-1, *space.shape)

    def success(self, total_reward: float, last_info: dict[str, Any]) -> float:
        """Return NaN for an environment that has no measure of success."""
        if "is_success" in last_info:
            return float(last_info["is_success"])
        return math.nan if self._threshold is None else float(total_reward >= self._threshold)


def _observation_size(space: gymnasium.Space[Any]) -> int:
    if not space.is_np_flattenable:
        raise UserError(f"a brain needs observations of a fixed size, not {space}")
    return flatdim(space)


def _action_size(space: gymnasium.Space[Any]) -> int:
    if not isinstance(space, Box | Discrete):
        raise UserError(f"a brain can give Box or Discrete actions, not {type(space).__name__}")
    return flatdim(space)


def _close(envs: list[Any]) -> None:
    for env in envs:
        env.close()
