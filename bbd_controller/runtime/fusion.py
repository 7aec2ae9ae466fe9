"""Fuses a task, its body, the adapters, the gate's limits and a batch of brains into one kernel."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, cast

import numpy as np

from bbd_controller.adapters.compiled import CompiledInput, CompiledOutput, Conversion
from bbd_controller.brains import family_type
from bbd_controller.brains.batch import BatchFamily, BrainBatch, BrainKernel
from bbd_controller.core.brain import HALTED, Channel, count_numbers
from bbd_controller.core.brain_file import Header
from bbd_controller.core.errors import UserError
from bbd_controller.experiments.base import RunContext, Score
from bbd_controller.kernels.compiler import (
    Block,
    Equation,
    chain,
    copy_where,
    do_nothing,
    equation,
    member,
)
from bbd_controller.kernels.lanes import any_lane
from bbd_controller.kernels.pairing import batches, fill_by_brain
from bbd_controller.kernels.population import Layout, Population, Values, is_on, switch
from bbd_controller.kernels.rollout import fuse, roll_out
from bbd_controller.runtime.setup import Setup
from bbd_controller.runtime.vector_task import CompiledTask, Mode, Shaping, VectorTask, never
from bbd_controller.safety import limits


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
def _on_brain(step: Equation) -> Equation:
    def on_brain(world: Block) -> None:
        step(world.brain)

    return equation(on_brain)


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
def _limit(world: Block) -> None:
    if is_on(world.limited):
        command, limiter = world.command, world.limiter
        limits.limit(limiter, command.linear_mps, command.angular_radps)
        command.linear_mps, command.angular_radps = limiter.linear_mps, limiter.angular_radps


@equation
def _count_tick(world: Block) -> None:
    world.tick += 1


def _offsets(channels: Sequence[Channel]) -> dict[str, int]:
    return {channel.name: count_numbers(channels[:n]) for n, channel in enumerate(channels)}


class Fusion:
    """The parts of a setup, for brains with one header. Make it with `Fusion.of`."""

    def __init__(
        self,
        setup: Setup,
        header: Header,
        inputs: list[CompiledInput],
        output: CompiledOutput,
        mode: Mode,
    ) -> None:
        self.config, self.mode, self._header = setup.config, mode, header
        self.task_type = cast(type[CompiledTask], setup.experiment.task).trials_type(mode)
        self.family = cast(type[BatchFamily], family_type(header.family))
        self._inputs, self._output = inputs, output

    @classmethod
    def of(cls, setup: Setup, header: Header, mode: Mode = "evaluate") -> "Fusion | None":
        """Return None unless the task, the family and the adapters in use all have kernels."""
        task, family = setup.experiment.task, family_type(header.family)
        if not (issubclass(task, CompiledTask) and issubclass(family, BatchFamily)):
            return None
        if setup.config.physics != "kinematic":
            return None
        offered, output = setup.adapters_for(header, RunContext(evolving=mode == "evolve"))
        readings, inputs = task.vector_type.readings(setup.config), []
        for channel in header.inputs:
            (adapter,) = (each for each in offered if each.channel.name == channel.name)
            if isinstance(adapter, CompiledInput) and adapter.topic in readings:
                inputs.append(adapter)
            elif channel.name in readings:
                inputs.append(CompiledInput(channel.name, adapter.channel))
            else:
                return None
        if not isinstance(output, CompiledOutput):
            return None
        return cls(setup, header, inputs, output, mode)

    def world_layout(self, config: Any) -> Layout:
        kind = self.task_type
        return {**kind.body_type.layout(config, kind.conditions(config)), **kind.layout(config)}

    def world_values(self, config: Any, seeds: np.ndarray) -> Values:
        kind = self.task_type
        of_body = kind.body_type.values(config, kind.conditions(config), seeds)
        merged: Values = _merged(of_body, kind.values(config, seeds))
        return merged

    def start(
        self, brains: BrainBatch, seeds: np.ndarray, workers: int = 1, layout: Layout | None = None
    ) -> "Batch":
        """Return every brain on every seed, brain by brain. `layout` may be a wider world's."""
        kernel = self.family.kernel(brains, self.config.tuning, self.config.dt_s)
        each = np.tile(seeds, brains.size)
        world = layout or self.world_layout(self.config), self.world_values(self.config, each)
        return self.lay_out(brains, kernel, each, len(seeds), *world, workers)

    def lay_out(
        self,
        brains: BrainBatch,
        kernel: BrainKernel,
        seeds: np.ndarray,
        trials: int,
        world_layout: Layout,
        world_values: Values,
        workers: int,
    ) -> "Batch":
        """`seeds` has one entry for each agent, and `trials` agents in a row share a brain."""
        config, kind, output = self.config, self.task_type, self._output
        shaping = kind.shaping(brains.parameters) or Shaping({}, {}, do_nothing)
        fastest = output.fastest(kernel.largest_output)
        can_bind = limits.can_bind(config.limits, fastest, config.dt_s)
        adapters = {f"input_{number}": each for number, each in enumerate(self._inputs)}
        held: Layout = {}
        if type(output).reflex is not do_nothing:
            adapters |= {f"new_{name}": each for name, each in adapters.items()}
            held = {"held_brain": kernel.layout}
        layout: Layout = {
            "ticks": int,
            "limited": switch(can_bind or kind.conditions(config).has_echoes),
            "brain": kernel.layout,
            **{name: adapter.layout for name, adapter in adapters.items()},
            "motor": output.layout,
            "limiter": limits.LAYOUT,
            **world_layout,
            **shaping.layout,
            **held,
        }
        state = Population(layout, len(seeds), kernel.narrow)
        fill_by_brain(state, {"brain": kernel.constants, **shaping.constants}, trials)
        values: Values = {
            "brain": kernel.initial_state(seeds),
            **{name: adapter.values for name, adapter in adapters.items()},
            "motor": output.values,
            "limiter": limits.constants(config.limits, config.dt_s),
            **world_values,
        }
        state.fill(values)
        state.bind(chain(kind.begin, _on_brain(kernel.observe)))()
        variant = np.arange(len(seeds)) % kind.variants if self.mode == "evolve" else 0
        rollout = self._rollout(kernel, shaping.step)
        return Batch(kind(config, state, seeds, self.mode, variant), rollout, workers)

    def _rollout(self, kernel: BrainKernel, shaping: Equation) -> Equation:
        kind, body, header = self.task_type, self.task_type.body_type, self._header
        readings, first = kind.readings(self.config), _offsets(header.inputs)
        feeds = (
            _feed(
                type(a).convert, f"input_{n}", readings[a.topic], first[c.name], count_numbers([c])
            )
            for n, (a, c) in enumerate(zip(self._inputs, header.inputs, strict=True))
        )
        source, target = _offsets(header.outputs), _offsets(self._output.motor_channels)
        routes = (
            _route(source[channel.name], target[channel.name], count_numbers([channel]))
            for channel in header.outputs
            if channel != HALTED
        )
        think = [*feeds, _on_brain(kernel.step)]
        if (reflex := type(self._output).reflex) is not do_nothing:
            # Lanes step together, so a held brain's step is undone, and its adapters start anew.
            names = (f"input_{number}" for number in range(len(self._inputs)))
            rebase = (_copy_if_held(name, f"new_{name}") for name in names)
            keep, undo = _copy_if_held("held_brain", "brain"), _copy_if_held("brain", "held_brain")
            think = [reflex, keep, *think, undo, *rebase]
        tick = chain(
            *(body.measure, body.find_obstacles, kind.sense, *think),
            *(*routes, type(self._output).convert, _pass_halted if kernel.can_halt else do_nothing),
            *(_limit, body.move, _count_tick, kind.step, shaping),
        )
        name = f"{kind.__name__}_{header.family}"
        return fuse(name, tick, kind.is_over if kernel.can_halt else never)

    def score(self, brains: BrainBatch, seeds: np.ndarray, workers: int = 1) -> Score:
        """Return arrays of (brains, trials). In evolution, each variant of a seed is a trial."""
        seeds = np.repeat(seeds, self.task_type.variants if self.mode == "evolve" else 1)
        parts = [
            self.start(brains.select(some), seeds[trials], workers).finish()
            for some, trials in batches(brains.size, len(seeds))
        ]
        return Score.joined(parts).map(lambda values: values.reshape(brains.size, -1))


def _merged(first: Any, second: Any) -> Any:
    if not (isinstance(first, dict) and isinstance(second, dict)):
        return second
    return first | {name: _merged(first.get(name), value) for name, value in second.items()}


class Batch:
    """Trials in progress. With no `workers` it runs on this thread, which suits short stretches."""

    def __init__(self, task: VectorTask, rollout: Equation, workers: int) -> None:
        self.task: Any = task
        self.state, self._rollout, self._workers = task.state, rollout, workers

    def run(self, ticks: int) -> None:
        self.run_until(self.task.tick + ticks)

    def run_until(self, tick: int) -> None:
        self.state.fill({"ticks": tick})
        if self._workers:
            roll_out(self._rollout, self.state, self._workers)
        else:
            self.state.bind(self._rollout)()

    def follow(self, stages: Iterator[int]) -> None:
        for ticks in stages:
            self.run(ticks)

    def finish(self) -> Score:
        """Run all the task's stages. A brain whose state has diverged has a fitness of NaN."""
        self.follow(self.task.stages())
        score: Score = self.task.score()
        if "brain.state" not in self.state:
            return score
        # The gate's limits turn NaN into a speed, so the behaviour would not show it.
        is_finite = np.isfinite(self.state["brain.state"]).all(axis=0)
        return score._replace(fitness=np.where(is_finite, score.fitness, np.nan))


def fused(name: str, config: Any, brains: BrainBatch, mode: Mode = "evaluate") -> Fusion:
    """Return the fusion of a shipped experiment that has kernels, for its protocols."""
    fusion = Fusion.of(Setup.of(name, config), brains.template.header, mode)
    if not fusion:
        raise UserError(f"the claims of {name} take too many trials for physics={config.physics}")
    return fusion
