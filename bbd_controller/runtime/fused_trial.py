"""Trials of a user's plain class in a fused world: only the brain steps in Python.

They run one after another, as episodes do, so a class may share state between its instances.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from bbd_controller.core.brain import HALTED, Brain, split_channels
from bbd_controller.core.brain_file import Header
from bbd_controller.core.signals import Twist
from bbd_controller.core.user_calls import in_batch, in_quick_succession, is_users_module
from bbd_controller.experiments.base import Score
from bbd_controller.kernels.compiler import Block, Equation, chain, equation, member
from bbd_controller.kernels.lanes import where
from bbd_controller.kernels.population import Population, scalars
from bbd_controller.runtime.fused_world import (
    FusedAdapters,
    FusedWorld,
    fused_adapters,
    outside_brain,
)
from bbd_controller.runtime.setup import Setup
from bbd_controller.runtime.vector_task import Mode, noting_over
from bbd_controller.safety.gate import LARGEST_SPEED


@equation
def _doubt(world: Block, value: Any) -> None:
    world.is_in_doubt = where(abs(value) < LARGEST_SPEED, world.is_in_doubt, 1)


@cache
def _check_reading(field: str) -> Equation:
    def check_reading(world: Block) -> None:
        reading = member(world, field)
        for index in range(len(reading)):
            _doubt(world, reading[index])

    return equation(check_reading)


@cache
def _check_request(field: str) -> Equation:
    def check_request(world: Block) -> None:
        _doubt(world, member(world.command, field))

    return equation(check_request)


@equation
def _round_halted(world: Block) -> None:
    world.brain.halted = where(world.brain.halted > 0.5, 1, 0)


class FusedTrial(FusedWorld):
    """A world of one agent, which each trial starts anew. Make it with `FusedTrial.of`."""

    @classmethod
    def of(cls, setup: Setup, header: Header, mode: Mode) -> "FusedTrial | None":
        """Return None unless kernels can give just what an episode would."""
        adapters = None if setup.config.listens else fused_adapters(setup, header, mode)
        if not (adapters and adapters.is_exact):
            return None
        task, (inputs, output, _) = setup.experiment.task, adapters
        # Kernels leave these out, so a user's own version of one needs an episode.
        left_out = [task.sense, task.advance, setup.experiment.score, output.adapt]
        left_out += [output.react] if hasattr(output, "react") else []
        left_out += [method for each in inputs for method in (each.is_valid, each.adapt)]
        if any(is_users_module(getattr(each, "__module__", "")) for each in left_out):
            return None
        return cls(setup, header, adapters, mode)

    def __init__(self, setup: Setup, header: Header, adapters: FusedAdapters, mode: Mode) -> None:
        motors = tuple(adapters.output.motor_channels)
        super().__init__(setup, header.model_copy(update={"outputs": motors}), adapters, mode)
        self._kernel = outside_brain(header.inputs, motors)
        fields = {**self.world_layout(self.config), **scalars("is_in_doubt"), "over": int}
        self._state = state = Population(self.layout(self._kernel, fields))
        self._sensed = split_channels(state.view("brain.inputs"), header.inputs)
        self._slots = split_channels(state.view("brain.outputs"), motors)
        self._slots[HALTED.name] = state.view("brain.halted")
        self._is_held = state.numbers("motor.in_control") if self._has_reflex else [False]
        self._is_in_doubt, self._is_over = state.numbers("is_in_doubt"), state.numbers("over")
        (sense, hold, act), kind = self.tick(can_halt=True), self.task_type
        readings = kind.readings(self.config)
        checks = (_check_reading(readings[a.topic]) for a in adapters.inputs if not a.world_field)
        requested = act.index(type(adapters.output).convert) + 1
        act[requested:requested] = map(
            _check_request, Twist._fields + adapters.output.effector_names
        )
        self._sense = state.bind(chain(*sense, *checks))
        self._act = state.bind(noting_over(chain(*hold, _round_halted, *act), kind.is_over))

    def score(self, make_brain: Callable[[], Brain], seed: int, variant: int) -> Score | None:
        """Return None if a number was not finite: only an episode can say what the gate does."""
        state, seeds = self._state, np.array([seed], np.uint64)
        state.blocks.view(np.uint8).fill(0)
        self.begin(state, self._kernel, seeds, self.world_values(self.config, seeds))
        task = self.task_type(self.config, state, seeds, self.mode, variant)
        with in_batch():
            brain = make_brain()
            for ticks in task.stages():
                with in_quick_succession():
                    if not self._run(brain, ticks):
                        break
        return None if self._is_in_doubt[0] else task.score().map(np.ndarray.item)

    def _run(self, brain: Any, ticks: int) -> bool:
        """Return whether the trial has lasted for all those ticks."""
        slots = [(channel.name, self._slots[channel.name]) for channel in brain.driven]
        sense, step, act, inputs = self._sense, brain.step, self._act, self._sensed
        is_held, is_in_doubt, is_over = self._is_held, self._is_in_doubt, self._is_over
        for _ in range(ticks):
            if is_over[0]:
                return False
            sense()
            if is_in_doubt[0]:
                return False
            if not is_held[0]:
                outputs = step(inputs)
                for name, slot in slots:
                    slot[...] = outputs[name]
            act()
        return True
