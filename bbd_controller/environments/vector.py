"""Tasks as Gymnasium vector environments. Each agent gives what a single environment would."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, SyncVectorEnv, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from bbd_controller.core.errors import UserError
from bbd_controller.core.seeds import next_seeds
from bbd_controller.environments.interface import (
    Interface,
    checked_seed,
    final_info,
    refuse_options,
)
from bbd_controller.environments.single import TaskEnv
from bbd_controller.environments.trials import Trials
from bbd_controller.runtime.setup import Setup

_Info = dict[str, Any]


class EpisodeVectorEnv(SyncVectorEnv):
    """Single environments, stepped in turn: for a task that has a part in plain Python."""

    def __init__(
        self,
        setup: Setup,
        interface: Interface,
        agents: int,
        mode: AutoresetMode,
        render_mode: str | None,
    ) -> None:
        super().__init__(
            [partial(TaskEnv, setup, interface, render_mode)] * agents, True, "same", mode
        )
        self._interface, self.config = interface, setup.config
        self.inputs, self.outputs = interface.inputs, interface.outputs

    def step(self, actions: Any) -> Any:
        """A bad action is refused before any agent has moved."""
        return super().step(self._interface.checked(actions, self.num_envs))


class FusedVectorEnv(VectorEnv[np.ndarray, np.ndarray, np.ndarray]):
    """All agents in compiled kernels. Make it with `make_env`."""

    def __init__(
        self, setup: Setup, interface: Interface, agents: int, mode: AutoresetMode, trials: Trials
    ) -> None:
        self._label, self._interface, self._trials = setup.label, interface, trials
        self.config, self.num_envs, self.autoreset_mode = setup.config, agents, mode
        self.metadata = {"autoreset_mode": mode, "render_modes": []}
        self.inputs, self.outputs = interface.inputs, interface.outputs
        self.single_observation_space, self.single_action_space = interface.spaces()
        self.observation_space = batch_space(self.single_observation_space, agents)
        self.action_space = batch_space(self.single_action_space, agents)
        self._seeds: np.ndarray | None = None  # Of the episodes in progress.
        self._earned, self._is_over = np.zeros(agents), np.zeros(agents, bool)

    def reset(self, *, seed: Any = None, options: _Info | None = None) -> tuple[np.ndarray, _Info]:
        """Begin new episodes: for every agent, or for those in `options["reset_mask"]`.

        With a number as `seed`, agent i has the trial of `bbd run --seed` seed + i. A list gives
        each its own seed, or None.
        """
        refuse_options(options, "reset_mask")
        count = self.num_envs
        mask = np.asarray((options or {}).get("reset_mask", np.ones(count, bool)))
        if mask.shape != (count,) or mask.dtype != bool or not mask.any():
            raise UserError(f"reset_mask should be {count} booleans, at least one of them true")
        if self._seeds is None and not mask.all():
            raise ResetNeeded("the first reset() is for every agent")
        if seed is not None and np.ndim(seed) == 0:
            super().reset(seed=(seed := checked_seed(seed)))
            seed = range(seed, seed + count)
        if seed is not None and len(seed) != count:
            raise UserError(f"there are {count} agents, and {len(seed)} seeds")
        last = self.np_random.integers(2**63, size=count) if self._seeds is None else self._seeds
        seeds = next_seeds(last)
        for agent, given in enumerate(() if seed is None else seed):
            if given is not None:
                seeds[agent] = checked_seed(given)
        info = self._restart(agents := np.flatnonzero(mask), seeds[agents])
        return self._trials.read("brain.inputs"), info | self._reflexes(mask)

    def _restart(self, agents: np.ndarray, new_seeds: np.ndarray) -> _Info:
        seeds = np.zeros(self.num_envs, np.uint64) if self._seeds is None else self._seeds.copy()
        seeds[agents] = new_seeds
        self._trials.restart(agents, seeds)
        self._seeds, self._earned[agents], self._is_over[agents] = seeds, 0.0, False
        return self._for_all({"seed": new_seeds}, agents)

    def step(
        self, actions: ArrayLike
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, _Info]:
        """Move every agent one tick, and restart those that are due under `autoreset_mode`."""
        mode, trials, was_over = self.autoreset_mode, self._trials, self._is_over
        if self._seeds is None or (mode == AutoresetMode.DISABLED and was_over.any()):
            raise ResetNeeded("an agent has no episode running: call reset()")
        terminated, truncated = trials.act(self._interface.checked(actions, self.num_envs))
        terminated &= ~was_over
        truncated &= ~(was_over | terminated)
        is_over, info = terminated | truncated, _Info()
        with np.errstate(all="ignore"):  # As for the mean of no trials yet.
            earned = trials.progress()
        earned = np.where(np.isfinite(earned) & ~was_over, earned, self._earned)
        if len(ended := is_over.nonzero()[0]):
            final = final_info(self._label, trials.score(ended), self._seeds[ended])
            earned[ended], info = final["fitness"], self._for_all(final, ended)
        rewards, self._earned, self._is_over = earned - self._earned, earned, is_over.copy()
        trials.sense()
        if mode == AutoresetMode.SAME_STEP and len(ended):
            info = self._as_final(info | self._reflexes(is_over), is_over)
        due = ended if mode == AutoresetMode.SAME_STEP else was_over.nonzero()[0]
        if len(due):
            info = _joined(info, self._restart(due, next_seeds(self._seeds[due])))
        return trials.read("brain.inputs"), rewards, terminated, truncated, info | self._reflexes()

    def _reflexes(self, mask: np.ndarray | bool = True) -> _Info:
        if not self._interface.has_reflex:
            return {}
        is_held = self._trials.read("motor.in_control")[:, 0] > 0
        return {"reflex": is_held & mask, "_reflex": np.full(self.num_envs, mask)}

    def _as_final(self, info: _Info, is_over: np.ndarray) -> _Info:
        observations = np.full(self.num_envs, None, object)
        agents = np.flatnonzero(is_over)
        for agent, row in zip(agents, self._trials.read("brain.inputs")[agents], strict=True):
            observations[agent] = row
        masks = {"_final_obs": is_over, "_final_info": is_over.copy()}
        return {"final_obs": observations, "final_info": info, **masks}

    def _for_all(self, info: Mapping[str, Any], agents: np.ndarray) -> _Info:
        """Return some agents' `info` in Gymnasium's form: whole arrays, each with a mask `_key`."""
        mask, whole = np.zeros(self.num_envs, bool), _Info()
        mask[agents] = True
        for key, values in info.items():
            if isinstance(values, Mapping):
                whole[key] = self._for_all(values, agents)
            else:
                whole[key] = np.zeros(self.num_envs, values.dtype)
                whole[key][agents] = values
            whole[f"_{key}"] = mask.copy()
        return whole


def _joined(ended: _Info, begun: _Info) -> _Info:
    """Both may have `seed` and its mask, for different agents, and zero for the others."""
    return ended | {
        key: value | ended[key] if key in ended else value for key, value in begun.items()
    }
