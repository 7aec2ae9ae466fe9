"""What the single and the vector environment share: spaces, actions, seeds, rewards and `info`."""

import math
from typing import Any

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import ArrayLike

from bbd_controller.adapters.wheels import for_new_brain
from bbd_controller.core.brain import HALTED, MOTORS, Signals, count_numbers
from bbd_controller.core.errors import UserError
from bbd_controller.experiments.base import RunContext, Score
from bbd_controller.runtime.setup import Setup

_LARGEST = np.finfo(np.float32).max  # Channels declare no range, but are finite.
_LARGEST_ACTION = 1e12  # Its products with the body's sizes then fit float32.
_SEEDS = range(2**64)


class Interface:
    """A policy's channels, end to end in one array each way. `halted` is the last output."""

    def __init__(self, setup: Setup, halts: bool | None) -> None:
        inputs, output = setup.experiment.adapters(setup.config, RunContext())
        if halts and HALTED not in output.channels:
            raise UserError(f"halts needs the output `halted`, which {setup.label} lacks")
        # Random actions would halt a wheeled robot before it had met anything to learn from.
        is_usual = HALTED in output.channels and MOTORS not in output.channels
        self.halts = is_usual if halts is None else halts
        self.has_reflex = hasattr(output, "react")
        self.inputs = tuple(adapter.channel for adapter in inputs)
        motors = (each for each in for_new_brain(output.channels) if each != HALTED)
        self.outputs = (*motors, *[HALTED] * self.halts)
        self._names = ", ".join(map(str, self.outputs))
        bounds = [math.pi if channel.unit == "rad" else 1 for channel in self.outputs]
        sizes = [count_numbers([channel]) for channel in self.outputs]
        self._bound = np.repeat(bounds, sizes).astype(np.float32)

    def spaces(self) -> tuple[Box, Box]:
        """Return new observation and action spaces: each has a random generator of its own."""
        observations = Box(-_LARGEST, _LARGEST, (count_numbers(self.inputs),), np.float32)
        return observations, Box(-self._bound, self._bound, dtype=np.float32)

    def checked(self, actions: ArrayLike, *agents: int) -> np.ndarray:
        """Return a float32 copy. Like a brain's outputs, it is limited only by the gate."""
        shape, names = (*agents, len(self._bound)), self._names
        try:
            given = np.asarray(actions)
        except ValueError:  # Its rows differ in length.
            given = np.array(None)
        if given.dtype.kind not in "fiub":
            raise UserError(f"an action should be an array of numbers, for {names}")
        if given.shape != shape:
            raise UserError(f"an action should have the shape {shape}, not {given.shape}: {names}")
        if not np.abs(given).max() <= _LARGEST_ACTION:  # Written this way to catch NaN too.
            place = np.argwhere(~(np.abs(given) <= _LARGEST_ACTION))[0].tolist()
            raise UserError(f"the action has {given[tuple(place)]} at {place}")
        copy = np.array(given, np.float32, order="C")
        if self.halts:
            copy[..., -1] = copy[..., -1] > 0.5
        return copy


class Policy:
    """Stands in the brain's place in an episode, and passes on an environment's `action`."""

    inputs: tuple[Any, ...] = ()
    outputs: tuple[Any, ...] = ()
    action: Signals

    def reset(self, seed: int) -> None:
        pass

    def step(self, inputs: Signals) -> Signals:
        return self.action


def checked_seed(seed: Any) -> int:
    if isinstance(seed, bool) or not isinstance(seed, int | np.integer) or int(seed) not in _SEEDS:
        raise UserError(f"a seed should be a whole number from 0 to 2**64 - 1, not {seed!r}")
    return int(seed)


def refuse_options(options: dict[str, Any] | None, *known: str) -> None:
    for name in (options or {}).keys() - known:
        raise UserError(f"reset has no option {name!r}; give settings to make_env")


def final_info(label: str, score: Score, seeds: np.ndarray) -> dict[str, Any]:
    """Return the `info` of episodes that have ended, with an entry of each array for each."""
    success, fitness, metrics = score.map(lambda x: np.full(seeds.shape, x, float))
    if not np.isfinite(fitness).all():
        first = np.isfinite(fitness).argmin()
        raise UserError(f"the judge of {label} gives {fitness[first]} (seed {seeds[first]})")
    scores = {"is_success": success >= 1, "success": success, "fitness": fitness}
    return {"seed": seeds, **scores, **({"metrics": metrics} if metrics else {})}
