"""A task, its body, the adapters and the gate's limits, as equations of one block of agents."""

import math
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple, cast

import numpy as np

from bbd_controller.adapters.compiled import CompiledInput, CompiledOutput, Conversion
from bbd_controller.brains.batch import BrainKernel
from bbd_controller.core.brain import HALTED, Channel, channel_offsets, count_numbers
from bbd_controller.core.brain_file import Header
from bbd_controller.experiments.base import RunContext
from bbd_controller.kernels.compiler import (
    Block,
    Equation,
    chain,
    do_nothing,
    equation,
    member,
    on_member,
)
from bbd_controller.kernels.copying import copy_where
from bbd_controller.kernels.lanes import any_lane
from bbd_controller.kernels.population import BLOCK_WIDTH, Layout, Population, Values, is_on, switch
from bbd_controller.runtime.setup import Setup
from bbd_controller.runtime.vector_task import CompiledTask, Mode, never
from bbd_controller.safety import limits

_SCANNING_WIDTH = 16  # Few agents are near a wall at once, so most such blocks cast few rays.


@cache
def _feed(convert: Conversion, adapter: str, reading: str, first: int, count: int) -> Equation:
    def feed(world: Block) -> None:
        for index in range(count):
            value = convert(member(world, adapter), member(world, reading), index)
            world.brain.inputs[first + index] = value

    return equation(feed)


@cache
def _route(source: int, target: int, count: int) -> Equation:
    def route(world: Block) -> None:
        for index in range(count):
            world.motor.outputs[target + index] = world.brain.outputs[source + index]

    return equation(route)


@cache
def _copy_if_held(target: str, source: str) -> Equation:
    def copy_if_held(world: Block) -> None:
        held = world.motor.in_control > 0
        if any_lane(held):
            copy_where(held, member(world, target), member(world, source))

    return equation(copy_if_held)


@equation
def _pass_halted(world: Block) -> None:
    world.command.halted = world.brain.halted


@equation
def _accelerate(world: Block) -> None:
    if is_on(world.limited):
        limits.accelerate(world.limiter, world.command)


@equation
def _brake(world: Block) -> None:
    if is_on(world.limited):
        limits.brake(world.limiter, world.command)


@equation
def _count_tick(world: Block) -> None:
    world.tick += 1


class FusedAdapters(NamedTuple):
    inputs: list[CompiledInput]  # One for each of the brain's input channels.
    output: CompiledOutput
    is_exact: bool  # If not, the task stands in for an adapter that has no kernel.


def fused_adapters(setup: Setup, header: Header, mode: Mode) -> FusedAdapters | None:
    """Return None unless the task and the adapters that the brain uses all have kernels."""
    task = setup.experiment.task
    if not issubclass(task, CompiledTask) or setup.config.physics != "kinematic":
        return None
    offered, output = setup.adapters_for(header, RunContext(evolving=mode == "evolve"))
    readings, inputs = task.vector_type.readings(setup.config), []
    for channel in header.inputs:
        (adapter,) = (each for each in offered if each.channel.name == channel.name)
        if isinstance(adapter, CompiledInput) and (
            adapter.world_field or adapter.topic in readings
        ):
            inputs.append(adapter)
        elif channel.name in readings:
            inputs.append(CompiledInput(channel.name, adapter.channel))
        else:
            return None
    if not isinstance(output, CompiledOutput):
        return None
    return FusedAdapters(inputs, output, all(each in offered for each in inputs))


def outside_brain(inputs: Sequence[Channel], motors: Sequence[Channel]) -> BrainKernel:
    """Return the fields of a brain that steps outside the kernels."""
    fields = {"inputs": (count_numbers(inputs),), "outputs": (count_numbers(motors),), "halted": ()}
    return BrainKernel(fields, {}, lambda _: {}, do_nothing, do_nothing, math.inf)


class Tick(NamedTuple):
    """A tick's equations, in order. The brain steps between `sense` and `hold`."""

    sense: list[Equation]  # Sets `world.brain.inputs`.
    hold: list[Equation]  # Where a reflex drives, undoes all that the tick has done to the brain.
    act: list[Equation]  # Follows `world.brain.outputs`.


class FusedWorld:
    """All the parts of a setup but the brain, for brains with one header's channels."""

    def __init__(self, setup: Setup, header: Header, adapters: FusedAdapters, mode: Mode) -> None:
        self.config, self.mode, self.header = setup.config, mode, header
        self.task_type = cast(type[CompiledTask], setup.experiment.task).trials_type(
            setup.config, mode
        )
        self._inputs = {f"input_{number}": each for number, each in enumerate(adapters.inputs)}
        self._output = adapters.output
        self._has_reflex = type(adapters.output).reflex is not do_nothing

    @cached_property
    def _sources(self) -> dict[str, str]:
        """The world's field that each input adapter reads."""
        readings = self.task_type.readings(self.config)
        return {name: a.world_field or readings[a.topic] for name, a in self._inputs.items()}

    @property
    def _horizon_m(self) -> float:
        readers = (name for name, path in self._sources.items() if path.split(".")[0] == "scan")
        return max((self._inputs[name].horizon_m for name in readers), default=0.0)

    @property
    def width(self) -> int:
        """Of blocks. A block casts rays and holds its brains for as long as any agent needs."""
        scans = self.config.lidar.fitted and self.task_type.conditions(self.config).has_echoes
        return min(BLOCK_WIDTH, _SCANNING_WIDTH) if scans else BLOCK_WIDTH

    def world_layout(self, config: Any) -> Layout:
        kind = self.task_type
        return {**kind.body_type.layout(config, kind.conditions(config)), **kind.layout(config)}

    def world_values(self, config: Any, seeds: np.ndarray) -> Values:
        kind = self.task_type
        body, conditions = kind.body_type, kind.conditions(config)
        of_body = dict(body.values(config, conditions, seeds))
        of_body |= body.with_horizon(config, conditions, self._horizon_m)
        merged: Values = _merged(of_body, kind.values(config, seeds))
        return merged

    @property
    def _input_fields(self) -> dict[str, CompiledInput]:
        """With a reflex, each adapter has a spare copy in its first state."""
        spare = {f"new_{name}": each for name, each in self._inputs.items() if self._has_reflex}
        return self._inputs | spare

    def layout(self, kernel: BrainKernel, world_layout: Layout) -> Layout:
        config = self.config
        fastest = self._output.fastest(kernel.largest_output)
        can_bind = limits.can_bind(config.limits, fastest, config.dt_s)
        changing = {name: each for name, each in kernel.layout.items() if name not in kernel.fixed}
        return {
            "ticks": int,
            "limited": switch(can_bind or self.task_type.conditions(config).has_echoes),
            "brain": kernel.layout,
            **{name: adapter.layout for name, adapter in self._input_fields.items()},
            "motor": self._output.layout,
            "limiter": limits.layout(config.body.is_holonomic),
            **world_layout,
            **({"held_brain": changing} if self._has_reflex else {}),
        }

    def begin(
        self, state: Population, kernel: BrainKernel, seeds: np.ndarray, world_values: Values
    ) -> None:
        """Start a trial for each agent. Its fields are zero, but for the brain's constants."""
        values: Values = {
            "brain": kernel.initial_state(seeds),
            **{name: adapter.values for name, adapter in self._input_fields.items()},
            "motor": self._output.values,
            "limiter": limits.constants(self.config.limits, self.config.dt_s),
            **world_values,
        }
        state.fill(values)
        state.bind(chain(self.task_type.begin, on_member("brain", kernel.observe)))()

    def is_over(self, can_halt: bool) -> Callable[[Block], bool]:
        """Return the equation that says whether every agent of a block is done."""
        kind = self.task_type
        is_over: Callable[[Block], bool] = kind.is_over if can_halt or kind.ended else never
        return is_over

    def tick(self, can_halt: bool) -> Tick:
        kind, body, header = self.task_type, self.task_type.body_type, self.header
        first = channel_offsets(header.inputs)
        feeds = [
            _feed(
                type(a).convert,
                name,
                self._sources[name],
                first[c.name],
                count_numbers([c]),
            )
            for (name, a), c in zip(self._inputs.items(), header.inputs, strict=True)
        ]
        source, target = (
            channel_offsets(header.outputs),
            channel_offsets(self._output.motor_channels),
        )
        routes = (
            _route(source[channel.name], target[channel.name], count_numbers([channel]))
            for channel in header.outputs
            if channel != HALTED
        )
        hold = []
        if self._has_reflex:
            # Lanes step together, so a held brain's step is undone, and its adapters start anew.
            feeds = [type(self._output).reflex, _copy_if_held("held_brain", "brain"), *feeds]
            rebase = (_copy_if_held(name, f"new_{name}") for name in self._inputs)
            hold = [_copy_if_held("brain", "held_brain"), *rebase]
        request = [*routes, type(self._output).convert, _pass_halted if can_halt else do_nothing]
        return Tick(
            [body.measure, kind.sense, *feeds],
            hold,
            [*request, _accelerate, body.find_obstacles, _brake, body.move, _count_tick, kind.step],
        )


def _merged(first: Any, second: Any) -> Any:
    if not (isinstance(first, dict) and isinstance(second, dict)):
        return second
    return first | {name: _merged(first.get(name), value) for name, value in second.items()}
