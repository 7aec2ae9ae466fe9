"""Families whose equations step many brains at once. A live brain is a population of one."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any, ClassVar, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from bbd_controller.brains.family import Family
from bbd_controller.brains.snapshots import copies, restore_arrays
from bbd_controller.core.brain import HALTED, Channel, Packed, Restorable, Signals, split_channels
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.config import Settings
from bbd_controller.core.errors import UserError
from bbd_controller.kernels.compiler import Equation
from bbd_controller.kernels.population import Layout, Population, Values

Parameters: TypeAlias = Mapping[str, np.ndarray]  # Brains are the last axis.
_MOST_LISTED = 32  # Units that get a box each in the view.


def count_in_use(rows: ArrayLike) -> int:
    """Return how many rows there are up to the last that is not zero, and at least one."""
    return int(np.flatnonzero(rows).max(initial=0)) + 1


class BrainBatch(NamedTuple):
    """Brains of one family with the same channels."""

    template: BrainFile  # Its arrays are not used.
    parameters: Parameters

    @property
    def size(self) -> int:
        return next((int(value.shape[-1]) for value in self.parameters.values()), 1)

    def select(self, index: Any) -> "BrainBatch":
        return self._replace(parameters={k: v[..., index] for k, v in self.parameters.items()})

    def with_values(self, **values: np.ndarray) -> "BrainBatch":
        return self._replace(parameters={**self.parameters, **values})

    def file(self, index: int = 0) -> BrainFile:
        return replace(self.template, arrays=self.select(index).parameters)


class Genome(NamedTuple):
    """Maps genes in [0, 1] to brains."""

    template: BrainFile
    genes: int
    decode: Callable[[np.ndarray], Parameters]  # From (brains, genes).
    first: np.ndarray | None = None  # Where CMA-ES starts, if not in the middle.
    finish: Callable[[BrainFile], BrainFile] = lambda file: file  # Applied to the saved brain.

    def brains(self, genes: np.ndarray) -> BrainBatch:
        return BrainBatch(self.template, self.decode(genes))


class BrainKernel(NamedTuple):
    """The fields and equations of a batch of tuned brains.

    The layout has `inputs` and `outputs`, with the channels in order. A brain that can halt has
    `halted` and `halt_level`, which reaches 1 as it halts; `outputs` leaves that channel out.
    """

    layout: Layout
    constants: Values  # Brains are the last axis.
    initial_state: Callable[[ArrayLike], Values]  # From seeds.
    observe: Equation  # Derives the other fields from the state. It runs before the first step.
    step: Equation
    largest_output: float = 1.0
    can_halt: bool = False
    fixed: Collection[str] = ()  # Fields that `step` never changes: holding a brain skips them.


class BatchFamily(Family, Restorable, Packed):
    network_type: ClassVar[type[Settings]]  # The `network.*` settings of `genome`.
    sigma: ClassVar[float] = 0.2  # The `evolution.sigma` that suits `genome`.
    has_two_wheels: ClassVar[bool] = False  # `genome` keeps to `motors` on a holonomic base.
    state_names: ClassVar[tuple[str, ...]]  # The fields that a snapshot holds.

    @classmethod
    @abstractmethod
    def parameters(cls, file: BrainFile, dt_s: float) -> Parameters:
        """Return a file's parameters as a batch of one, or refuse the file."""

    @classmethod
    @abstractmethod
    def kernel(cls, brains: BrainBatch, tuning: Any, dt_s: float) -> BrainKernel: ...

    @staticmethod
    @abstractmethod
    def genome(
        settings: Any, inputs: tuple[Channel, ...], outputs: tuple[Channel, ...], dt_s: float
    ) -> Genome:
        """Return the genome of a network that is sized for these channels."""

    @classmethod
    def batch_of(cls, file: BrainFile, dt_s: float) -> BrainBatch:
        if HALTED in file.header.outputs[:-1]:
            raise UserError(f"the brain is damaged: {HALTED.name} should be its last output")
        return BrainBatch(file, cls.parameters(file, dt_s))

    def __init__(self, file: BrainFile, dt_s: float) -> None:
        super().__init__(file, dt_s)
        self._brains = self.batch_of(file, dt_s)
        self._kernel = kernel = self._live_kernel(self._tuning)
        self._population = population = Population(kernel.layout)
        population.fill(kernel.constants)
        self._state = {name: population.view(name) for name in self.state_names}
        self._inputs = split_channels(population.view("inputs"), self.inputs)
        motors = [channel for channel in self.outputs if channel != HALTED]
        self._outputs = split_channels(population.view("outputs"), motors)
        if HALTED in self.outputs:
            self._outputs[HALTED.name] = population.view("halted")
        self._input_bytes = population.view("inputs").view(np.uint8).data
        self._output_buffers = [output.data for output in self._outputs.values()]
        self._observe, self._step = map(population.bind, (kernel.observe, kernel.step))
        self.reset(0)

    def _live_kernel(self, tuning: Any) -> BrainKernel:
        """Its layout is the same under every tuning."""
        return self.kernel(self._brains, tuning, self._dt_s)

    def _number_parts(self, units: int) -> None:
        self.parts = tuple(map(str, range(1, units + 1))) if units <= _MOST_LISTED else ()

    def _apply_tuning(self, tuning: Any) -> None:
        constants = self._live_kernel(tuning).constants
        self._population.fill({k: v for k, v in constants.items() if k not in self._state})
        self._observe()

    def reset(self, seed: int) -> None:
        learnt = {k: v for k, v in self._kernel.constants.items() if k in self._state}
        self._population.fill({**learnt, **self._kernel.initial_state(seed)})
        self._observe()

    def step(self, inputs: Signals) -> Signals:
        for name, slot in self._inputs.items():
            slot[...] = inputs[name]
        self._step()
        return copies(self._outputs)

    def step_packed(self, inputs: bytes) -> bytes:
        self._input_bytes[:] = inputs
        self._step()
        return b"".join(self._output_buffers)

    def _current_state(self) -> Signals:
        return self._state

    def snapshot(self) -> Signals:
        return copies(self._current_state())

    def contiguous_state(self) -> Iterable[np.ndarray]:
        return self._current_state().values()

    def restore(self, snapshot: Signals) -> None:
        restore_arrays(self._state, snapshot)
        self._observe()
