"""Trials of compiled brains, which step in one kernel while their environments step in turn."""

from collections.abc import Callable
from typing import Any

import numpy as np

from bbd_controller.brains.batch import BrainKernel
from bbd_controller.environments.as_task.source import Source
from bbd_controller.kernels.population import Population
from bbd_controller.runtime.evaluate import STEPS
from bbd_controller.runtime.vector_task import Mode

_IN_TURN, _AT_ONCE = 32, 1024  # Trials in a job.


class _Brains:
    def __init__(self, source: Source, kernel: BrainKernel, seeds: np.ndarray) -> None:
        state, self._source = Population(kernel.layout, len(seeds), width=_IN_TURN), source
        state.fill(kernel.constants)
        state.fill(kernel.initial_state(seeds))
        state.bind(kernel.observe)()
        self._step = state.bind(kernel.step)
        self._inputs, self._outputs = state.field("inputs"), state.field("outputs")
        self.has_diverged = np.zeros(len(seeds), bool)

    def act(self, agents: np.ndarray, observations: Any) -> np.ndarray:
        """Step every brain, and return the actions of the agents that have these numbers."""
        block, lane = np.divmod(agents, _IN_TURN)
        self._inputs[block, :, lane] = self._source.inputs(observations)
        self._step()
        outputs = self._outputs[block, :, lane]
        if not (is_finite := np.isfinite(outputs)).all():
            self.has_diverged[agents] |= ~is_finite.all(axis=1)
            outputs = np.where(is_finite, outputs, 0)
        return self._source.actions(outputs)


class EnvironmentTrials:
    """Only evolution uses a vectorised environment, since its agents have no seeds of their own."""

    def __init__(self, source: Source) -> None:
        self._source = source

    def _is_vectorised(self, mode: Mode) -> bool:
        return mode == "evolve" and self._source.has_vector

    def size(self, mode: Mode) -> int:
        return _AT_ONCE if self._is_vectorised(mode) else _IN_TURN

    def score(
        self, config: Any, kernel: BrainKernel, seeds: np.ndarray, mode: Mode
    ) -> list[dict[str, float]]:
        source, brains = self._source, _Brains(self._source, kernel, seeds)
        run = _at_once if self._is_vectorised(mode) else _in_turn
        trials = run(source, brains.act, seeds, config.ticks)
        return [
            {"success": source.success(total, info), "fitness": np.nan if bad else total, STEPS: n}
            for (total, n, info), bad in zip(trials, brains.has_diverged, strict=True)
        ]


_Act = Callable[[np.ndarray, Any], np.ndarray]
_Trial = tuple[float, int, dict[str, Any]]  # Its total reward, its steps, and its last `info`.


def _in_turn(source: Source, act: _Act, seeds: np.ndarray, ticks: int) -> list[_Trial]:
    envs = [source.take() for _ in seeds]
    observations = [env.reset(seed=seed)[0] for env, seed in zip(envs, seeds.tolist(), strict=True)]
    running, totals, trials = list(range(len(envs))), [0.0] * len(envs), dict[int, _Trial]()
    for tick in range(1, ticks + 1):
        actions = act(np.array(running), observations)
        stepped, running, observations = running, [], []
        for agent, action in zip(stepped, actions, strict=True):
            observation, reward, terminated, truncated, info = envs[agent].step(action)
            totals[agent] += float(reward)
            if terminated or truncated or tick == ticks:
                trials[agent] = totals[agent], tick, info
            else:
                running.append(agent)
                observations.append(observation)
        if not running:
            break
    source.give_back(*envs)
    return [trials[agent] for agent in range(len(envs))]


def _at_once(source: Source, act: _Act, seeds: np.ndarray, ticks: int) -> list[_Trial]:
    """Each agent's first episode counts. The environment restarts those that end before others."""
    vector = source.vector(count := len(seeds))
    observations, agents = vector.reset(seed=int(seeds[0]))[0], np.arange(count)
    totals, steps, is_running = np.zeros(count), np.zeros(count, int), np.ones(count, bool)
    for _ in range(ticks):
        observations, rewards, terminated, truncated, _ = vector.step(act(agents, observations))
        totals += np.where(is_running, rewards, 0)
        steps += is_running
        if not (is_running := is_running & ~(terminated | truncated)).any():
            break
    return [(total, n, {}) for total, n in zip(totals.tolist(), steps.tolist(), strict=True)]
