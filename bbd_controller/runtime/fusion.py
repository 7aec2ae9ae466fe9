"""Fuses a task, its body, the adapters, the gate's limits and a batch of brains into one kernel."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from bbd_controller.brains import family_type
from bbd_controller.brains.batch import BatchFamily, BrainBatch, BrainKernel
from bbd_controller.brains.own.compiled import CompiledFamily, is_compiled
from bbd_controller.core.brain_file import OWN, Header
from bbd_controller.core.errors import UserError
from bbd_controller.experiments.base import Score
from bbd_controller.kernels.compiler import Equation, chain, do_nothing, on_member
from bbd_controller.kernels.packing import roll_out_packed
from bbd_controller.kernels.pairing import batches, fill_by_brain
from bbd_controller.kernels.population import Layout, Population, Values, arrangement
from bbd_controller.kernels.rollout import fuse, roll_out
from bbd_controller.runtime.fused_world import FusedAdapters, FusedWorld, fused_adapters
from bbd_controller.runtime.setup import Setup
from bbd_controller.runtime.vector_task import Mode, Shaping, VectorTask, never


def batch_family(setup: Setup, header: Header) -> Any:
    """Return the family that makes kernels for a setup's brains with this header, or None."""
    if header.family == OWN:
        return CompiledFamily if is_compiled(setup.brain_file.code) else None
    return family if issubclass(family := family_type(header.family), BatchFamily) else None


class Fusion(FusedWorld):
    """The parts of a setup, for brains with one header. Make it with `Fusion.of`."""

    @classmethod
    def of(cls, setup: Setup, header: Header, mode: Mode = "evaluate") -> "Fusion | None":
        """Return None unless the task, the family and the adapters in use all have kernels."""
        if not batch_family(setup, header):
            return None
        adapters = fused_adapters(setup, header, mode)
        return cls(setup, header, adapters, mode) if adapters else None

    def __init__(self, setup: Setup, header: Header, adapters: FusedAdapters, mode: Mode) -> None:
        super().__init__(setup, header, adapters, mode)
        self.family = batch_family(setup, header)

    @cached_property
    def _world_layout(self) -> Layout:
        return self.world_layout(self.config)

    def kernel(self, brains: BrainBatch, tuning: Any) -> BrainKernel:
        if brains.template.code:  # A user's class has the config's tuning among its parameters.
            changes = {k: v for k, v in tuning if v != getattr(self.config.tuning, k)}
            brains = brains.with_values(**{k: np.full(brains.size, v) for k, v in changes.items()})
        kernel: BrainKernel = self.family.kernel(brains, tuning, self.config.dt_s)
        return kernel

    def start(
        self, brains: BrainBatch, seeds: np.ndarray, workers: int = 1, layout: Layout | None = None
    ) -> "Batch":
        """Return every brain on every seed, brain by brain. `layout` may be a wider world's."""
        kernel = self.kernel(brains, self.config.tuning)
        world = layout or self._world_layout, self.world_values(self.config, seeds)
        return self.lay_out(brains, kernel, seeds, len(seeds), *world, workers)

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
        """`trials` agents in a row share a brain. `seeds` and `world_values` repeat if too few."""
        kind, agents = self.task_type, brains.size * trials
        shaping = kind.shaping(brains.parameters) or Shaping({}, {}, do_nothing)
        layout = self.layout(kernel, {**world_layout, **shaping.layout})
        state = Population(layout, agents, *arrangement(kernel.layout, agents, self.width))
        fill_by_brain(state, {"brain": kernel.constants, **shaping.constants}, trials)
        self.begin(state, kernel, seeds, world_values)
        seeds = np.tile(seeds, agents // len(seeds))
        variant = np.arange(agents) % kind.variants if self.mode == "evolve" else 0
        rollout = self._rollout(kernel, shaping.step, state.group)
        task = kind(self.config, state, seeds, self.mode, variant)
        return Batch(task, rollout, workers, can_end=self.is_over(kernel.can_halt) is not never)

    def _rollout(self, kernel: BrainKernel, shaping: Equation, group: int) -> Equation:
        kind, (sense, hold, act) = self.task_type, self.tick(kernel.can_halt)
        phases = chain(*sense), on_member("brain", kernel.step), chain(*hold, *act, shaping)
        name = f"{kind.__name__}_{self.header.family}"
        return fuse(name, phases, self.is_over(kernel.can_halt), group)

    def score(self, brains: BrainBatch, seeds: np.ndarray, workers: int = 1) -> Score:
        """Return arrays of (brains, trials). In evolution, each variant of a seed is a trial."""
        seeds = np.repeat(seeds, self.task_type.variants if self.mode == "evolve" else 1)
        parts = [
            self.start(brains.select(some), seeds[trials], workers).finish()
            for some, trials in batches(brains.size, len(seeds))
        ]
        return Score.joined(parts).map(lambda values: values.reshape(brains.size, -1))


class Batch:
    """Trials in progress."""

    def __init__(self, task: VectorTask, rollout: Equation, workers: int, can_end: bool) -> None:
        self.task: Any = task
        self._can_end = can_end
        self.state, self._rollout, self._workers = task.state, rollout, workers

    def run(self, ticks: int) -> None:
        self.run_until(self.task.tick + ticks)

    def run_until(self, tick: int) -> None:
        self.state.fill({"ticks": tick})
        roll_out(self._rollout, self.state, self._workers)

    def follow(self, stages: Iterator[int]) -> None:
        for ticks in stages:
            self.run(ticks)

    def finish(self) -> Score:
        """Run all the task's stages. A brain whose state has diverged has a fitness of NaN."""
        task = self.task
        if task.finished and self._can_end:
            roll_out_packed(self._rollout, self.state, self._workers, task.ticks, task.finished)
        else:
            self.follow(task.stages())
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
