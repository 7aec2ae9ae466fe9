"""Our vector environments under the interface of Stable-Baselines3, which is not Gymnasium's."""

from typing import Any

import numpy as np
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import VecEnv

from bbd_controller.core.seeds import next_seeds
from bbd_controller.environments.make import make_env


class TaskVecEnv(VecEnv):
    """A task as a `VecEnv` of Stable-Baselines3, with the episode statistics of a `Monitor`.

    It takes the arguments of `make_env`, and has its `inputs`, `outputs` and `config`. It trains
    only on trials that no evaluation has.

    Examples:
        >>> model = PPO("MlpPolicy", TaskVecEnv("navigation", 256), n_steps=64)
    """

    def __init__(self, task: object, num_envs: int, **options: Any) -> None:
        self._env = env = make_env(task, num_envs, autoreset_mode="SameStep", **options)
        self.inputs, self.outputs, self.config = env.inputs, env.outputs, env.config
        self._steps = np.zeros(num_envs, int)
        super().__init__(num_envs, env.single_observation_space, env.single_action_space)

    def reset(self) -> Any:
        (options, *_), self._steps[:] = self._options, 0
        observations, _ = self._env.reset(seed=self._seeds, options=options)
        self._reset_seeds()
        self._reset_options()
        return observations

    def seed(self, seed: int | None = None) -> Any:
        """Its trials are then those of no run or evaluation, whose seeds are small numbers too."""
        self._seeds = next_seeds(super().seed(seed)).tolist()
        return self._seeds

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> Any:
        observations, rewards, terminated, truncated, info = self._env.step(self._actions)
        self._steps += 1
        infos: list[dict[str, Any]] = [{} for _ in rewards]
        for agent in np.flatnonzero(is_over := terminated | truncated):
            final = {
                name: values[agent].item()
                for name, values in info["final_info"].items()
                if isinstance(values, np.ndarray) and not name.startswith("_")
            }
            infos[agent] = final | {
                "terminal_observation": info["final_obs"][agent],
                "TimeLimit.truncated": bool(truncated[agent]),
                "episode": {"r": final["fitness"], "l": int(self._steps[agent])},
            }
        self._steps[is_over] = 0
        return observations, rewards.astype(np.float32), is_over, infos

    def close(self) -> None:
        self._env.close()

    def get_images(self) -> Any:
        return self._env.render()

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self._env, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        raise AttributeError(f"{attr_name} cannot be set; give TaskVecEnv `settings`")

    def env_method(self, method_name: str, *arguments: Any, **options: Any) -> list[Any]:
        raise AttributeError(f"its agents are not separate environments, so lack {method_name}")

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        return [wrapper_class is Monitor for _ in self._get_indices(indices)]
