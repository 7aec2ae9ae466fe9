"""Fused trials that are stepped from outside, one tick at a time, and restarted agent by agent."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import numpy as np

from bbd_controller.core.brain import HALTED
from bbd_controller.core.brain_file import OWN, Header
from bbd_controller.core.errors import UserError
from bbd_controller.core.seeds import next_seeds
from bbd_controller.environments.interface import Interface
from bbd_controller.experiments.base import Score
from bbd_controller.kernels.compiler import Block, Equation, chain, equation
from bbd_controller.kernels.lanes import Mask, where
from bbd_controller.kernels.population import Population, entry_point, record_type
from bbd_controller.kernels.transfer import Addresses, Rows, copy_rows, rows_of
from bbd_controller.runtime.fused_world import FusedWorld, fused_adapters, outside_brain
from bbd_controller.runtime.setup import Setup
from bbd_controller.runtime.vector_task import VectorTask, never

_MAX_GAPS = 0.05  # Free lanes for each agent, which step although nothing reads them.
_MAX_BYTES = 2**30  # Of all phases, each of which has room for every agent.


@cache
def _note_end(is_over: Callable[[Block], bool], ended: Callable[[Block], Mask] | None) -> Equation:
    def of_block(world: Block) -> None:
        world.has_ended = 1.0 if is_over(world) else 0.0

    def of_agents(world: Block) -> None:
        is_over(world)  # It may note something for the score.
        world.has_ended = where(ended(world), 1, 0)  # type: ignore[misc]

    return equation(of_agents if ended else of_block)


class Trials(ABC):
    """A trial for each agent. `act` and `sense` alternate, and `restart` follows `sense`."""

    _state: Population
    _task: VectorTask
    _slots: np.ndarray  # Each agent's place in `_state`.
    _agents: Rows  # And where that is in memory.
    _in_use: list[np.ndarray]  # Stretches of its blocks.

    def __init__(self, world: FusedWorld, interface: Interface, width: int) -> None:
        self._world, self._width, halts = world, width, interface.halts
        motors = [channel for channel in interface.outputs if channel != HALTED]
        self._kernel = outside_brain(interface.inputs, motors)
        self._action_fields = ["brain.outputs", *["brain.halted"] * halts]
        of_world = {**world.world_layout(world.config), "has_ended": ()}
        self._layout = world.layout(self._kernel, of_world)
        sense, hold, act = world.tick(halts)
        end = _note_end(world.is_over(halts), world.task_type.ended if width > 1 else None)
        self._tables: dict[tuple[str, ...], tuple[np.ndarray, Rows, Rows]] = {}
        example = self._population(1)
        self._at, dtype = Addresses(example), example.blocks.dtype
        self._sense = entry_point(chain(*sense, *hold), dtype)
        self._act = entry_point(chain(*hold, *act, end), dtype)  # `hold` drops the action.

    def _population(self, agents: int) -> Population:
        return Population(self._layout, agents, width=self._width)

    def _task_of(self, state: Population, seeds: np.ndarray) -> VectorTask:
        return self._world.task_type(self._world.config, state, seeds, self._world.mode)

    def _begin(self, seeds: np.ndarray) -> tuple[VectorTask, Iterator[int], int]:
        """Return trials that have sensed their first tick, their stages, and the first's length."""
        world, state = self._world, self._population(len(seeds))
        world.begin(state, self._kernel, seeds, world.world_values(world.config, seeds))
        task = self._task_of(state, seeds)
        ticks = next(stages := task.stages())
        self._sense(state.blocks)
        return task, stages, ticks

    def _table(self, *paths: str) -> tuple[np.ndarray, Rows, Rows]:
        """Return a buffer for some fields with a row for each agent, its rows, and the fields'."""
        if paths not in self._tables:
            fields = self._agents._replace(offsets=self._at.offsets(*paths))
            table = np.empty((len(fields.starts), len(fields.offsets)), np.float32)
            self._tables[paths] = table, rows_of(table), fields
        return self._tables[paths]

    def read(self, path: str) -> np.ndarray:
        """Return a copy of a field, with a row for each agent."""
        table, rows, field = self._table(path)
        copy_rows(rows, field)
        return table.copy()

    def act(self, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Take a tick. Return whose trial the task has ended, and whose has had all its time."""
        table, rows, fields = self._table(*self._action_fields)
        table[:] = actions
        copy_rows(fields, rows)
        for blocks in self._in_use:
            self._act(blocks)
        return self.read("has_ended")[:, 0] > 0, self._count_tick()

    def sense(self) -> None:
        for blocks in self._in_use:
            self._sense(blocks)

    def progress(self) -> np.ndarray:
        earned = np.asarray(self._task.progress())  # It may be one number.
        return earned.take(self._slots, mode="clip")

    @abstractmethod
    def _count_tick(self) -> np.ndarray: ...

    @abstractmethod
    def restart(self, agents: np.ndarray, seeds: np.ndarray) -> None:
        """Give these agents new trials. `seeds` has every agent's seed, theirs among them."""

    @abstractmethod
    def score(self, agents: np.ndarray) -> Score: ...


class Together(Trials):
    """Trials of one length, which begin and end together. They may have stages in Python."""

    def __init__(self, world: FusedWorld, interface: Interface) -> None:
        super().__init__(world, interface, world.width)

    def restart(self, agents: np.ndarray, seeds: np.ndarray) -> None:
        if len(agents) < len(seeds):
            raise UserError('to reset only some, give make_env autoreset_mode="Disabled"')
        self._task, self._stages, self._ticks_left = self._begin(seeds)
        self._state, self._slots = self._task.state, agents
        self._agents, self._in_use = self._at.agents(self._state, agents), [self._state.blocks]
        self._tables.clear()

    def _count_tick(self) -> np.ndarray:
        self._ticks_left -= 1
        while self._ticks_left == 0:
            self._ticks_left = next(self._stages, -1)
        return np.full(len(self._slots), self._ticks_left < 0)

    def score(self, agents: np.ndarray) -> Score:
        return self._task.score()


class Staggered(Trials):
    """Trials of one stage, each of which begins when the agent's last has ended.

    A block has one `tick`. If the task reads it, each agent has a block to itself. If only the
    lidar does, there is a group of blocks for each phase of its scans, and a new trial takes a free
    lane in the group that has just scanned.

    Each agent's next trial is drawn ahead, since many are drawn in little more time than one.
    """

    def __init__(self, world: FusedWorld, interface: Interface, agents: int) -> None:
        config, kind = world.config, world.task_type
        scans = config.lidar.fitted and kind.conditions(config).has_echoes
        phases = config.ticks_per_scan if scans else 1
        size_bytes = phases * agents * record_type(world.world_layout(config), 1).itemsize
        has_mask = kind.ended or world.is_over(interface.halts) is never
        shares_blocks = has_mask and not kind.reads_tick and size_bytes <= _MAX_BYTES
        phases, width = (phases, world.width) if shares_blocks else (1, 1)
        super().__init__(world, interface, width)
        self._is_taken = np.zeros((phases, -(-agents // width) * width), bool)
        self._state, self._next = self._population(self._is_taken.size), self._population(agents)
        example, _, self._ticks = self._begin(np.zeros(1, np.uint64))
        _bytes(self._state)[:] = _bytes(example.state)  # The `int` fields, and finite free lanes.
        self._task = self._task_of(self._state, np.zeros(self._state.agents, np.uint64))
        self._slots, self._ages = np.arange(agents), np.zeros(agents, int)
        self._agents = self._at.agents(self._state, self._slots)
        self._next_seeds: np.ndarray | None = None
        self._clock = 0
        self._scored: dict[int, Population] = {}

    def restart(self, agents: np.ndarray, seeds: np.ndarray) -> None:
        if self._next_seeds is None or (self._next_seeds[agents] != seeds[agents]).any():
            self._draw(agents, seeds)
        phase = self._clock % len(self._is_taken)
        self._place(agents, phase, self._at.agents(self._next, agents), seeds)
        self._ages[agents] = 0
        groups = self._state.blocks.reshape(len(self._is_taken), -1)
        if self._width > 1:  # Blocks that were empty have fallen behind.
            groups[phase, :1]["tick"] = self._clock - phase
            self._at.share(groups[phase])
        self._in_use = [
            blocks[: -(-self._packed(phase, seeds) // self._width)]
            for phase, blocks in enumerate(groups)
        ]

    def _place(self, agents: np.ndarray, phase: int, source: Rows, seeds: np.ndarray) -> None:
        """Copy agents to the first free lanes of a phase, and free those that they had."""
        is_taken = self._is_taken
        is_taken.flat[self._slots[agents]] = False
        slots = phase * is_taken.shape[1] + np.flatnonzero(~is_taken[phase])[: len(agents)]
        copy_rows(rows := self._at.agents(self._state, slots), source)
        is_taken.flat[slots], self._task.seeds[slots] = True, seeds[agents]
        self._slots[agents], self._agents.starts[agents] = slots, rows.starts

    def _packed(self, phase: int, seeds: np.ndarray) -> int:
        """Return how many of a phase's lanes must step. Close its gaps if they have grown."""
        taken = np.flatnonzero(self._is_taken[phase])
        count, end = len(taken), int(taken.max(initial=-1)) + 1
        if end - count <= _MAX_GAPS * count:
            return end
        first = phase * self._is_taken.shape[1]
        last = np.flatnonzero((first + count <= self._slots) & (self._slots < first + end))
        self._place(last, phase, self._at.agents(self._state, self._slots[last]), seeds)
        return count

    def _draw(self, agents: np.ndarray, seeds: np.ndarray) -> None:
        """Draw the trials that these agents need now, and any that the others will need next."""
        wanted = next_seeds(seeds)
        wanted[agents] = seeds[agents]
        is_missing = True if self._next_seeds is None else wanted != self._next_seeds
        missing = np.flatnonzero(np.broadcast_to(is_missing, wanted.shape))
        drawn = self._begin(wanted[missing])[0].state
        copy_rows(
            self._at.agents(self._next, missing), self._at.agents(drawn, np.arange(len(missing)))
        )
        self._next_seeds = wanted

    def _count_tick(self) -> np.ndarray:
        self._clock += 1
        self._ages += 1
        return self._ages >= self._ticks

    def score(self, agents: np.ndarray) -> Score:
        """Score a copy of these agents alone, since few end at any one step."""
        size = max(self._width, 1 << (len(agents) - 1).bit_length())
        if size not in self._scored:
            self._scored[size] = self._population(size)
            _bytes(self._scored[size])[:] = _bytes(self._state)[0]
        state, slots = self._scored[size], self._slots[agents]
        copy_rows(
            self._at.agents(state, np.arange(len(slots))), self._at.agents(self._state, slots)
        )
        with np.errstate(all="ignore"):  # The spare lanes may not have begun.
            score = self._task_of(state, np.resize(self._task.seeds[slots], size)).score()
        return score.map(lambda values: values[: len(slots)] if np.ndim(values) else values)


def _bytes(state: Population) -> np.ndarray:
    return state.blocks.view(np.uint8).reshape(len(state.blocks), -1)


def fused_trials(setup: Setup, interface: Interface, agents: int, apart: bool) -> Trials | None:
    """Return None unless kernels can give just what episodes would.

    `apart` says that the caller may restart some agents while others go on.
    """
    header = Header(family=OWN, inputs=interface.inputs, outputs=interface.outputs)
    adapters = fused_adapters(setup, header, "evaluate")
    if not (adapters and adapters.is_exact):
        return None
    world = FusedWorld(setup, header, adapters, "evaluate")
    if not apart and world.is_over(interface.halts) is never:
        return Together(world, interface)
    kind: Any = world.task_type
    has_python_state = (
        kind.stages is not VectorTask.stages or kind.__init__ is not VectorTask.__init__
    )
    return None if has_python_state else Staggered(world, interface, agents)
