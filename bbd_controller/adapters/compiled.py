"""Base classes of adapters that are written as equations, so that they can be fused."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, ClassVar

import numpy as np

from bbd_controller.core.brain import HALTED, Channel, Signals, count_numbers, split_channels
from bbd_controller.core.signals import Twist
from bbd_controller.kernels.compiler import Block, Equation, do_nothing, equation, require_equation
from bbd_controller.kernels.lanes import Lanes
from bbd_controller.kernels.population import Layout, Population, Values, scalars
from bbd_controller.messages.sensors import NUMBERS, MessageType

Conversion = Callable[[Block, Block, int], Lanes]


@cache
def _convert_all(convert: Conversion) -> Equation:
    def convert_all(live: Block) -> None:
        for index in range(len(live.result)):
            live.result[index] = convert(live.adapter, live.reading, index)

    return equation(convert_all)


@equation
def _unchanged(adapter: Block, reading: Block, index: int) -> Lanes:
    return reading[index]


@dataclass(eq=False)
class CompiledInput:
    """An input adapter that is written as an equation. This base class passes an array on.

    A subclass defines the equation `convert(self, reading, index)`, which returns one number of
    the channel. There, `self` has the fields of `layout`.

    Attributes:
        topic: The topic that it reads.
        channel: The brain's input that it makes.
        layout: The shape of each of its fields, by name; `()` for one number.
        values: Their first values, by name.
        reading_size: How many numbers a reading has, if not as many as the channel.
    """

    convert: ClassVar[Any] = _unchanged
    message: ClassVar[MessageType] = NUMBERS
    world_field: ClassVar[str] = ""  # What `convert` reads in a fusion, if not the task's reading.
    topic: str
    channel: Channel
    layout: Layout = field(default_factory=dict)
    values: Values = field(default_factory=dict)
    reading_size: int | None = None
    horizon_m: float = math.inf  # If it reads the scan, it ignores all beyond this from the axle.

    @cached_property
    def _reading_shape(self) -> tuple[int, ...]:
        return (self.reading_size,) if self.reading_size else self.channel.shape

    def is_valid(self, reading: Any) -> bool:
        values = np.asarray(reading)
        # A search of the bytes takes a fraction of the time of `all`.
        return values.shape == self._reading_shape and False not in np.isfinite(values).tobytes()

    def rebase(self) -> None:
        self._live[0].fill({"adapter": self.values})

    def adapt(self, reading: Any) -> np.ndarray:
        _, source, convert, result = self._live
        source[...] = reading
        convert()
        return result.copy()

    @cached_property
    def _live(self) -> tuple[Population, np.ndarray, Callable[[], None], np.ndarray]:
        """Compiled on first use, because most nodes only ask an adapter for its topic."""
        require_equation(type(self).convert)
        shapes = {"reading": self._reading_shape, "result": self.channel.shape}
        state = Population({"adapter": self.layout, **shapes})
        state.fill({"adapter": self.values})
        convert = state.bind(_convert_all(type(self).convert))
        return state, state.view("reading"), convert, state.view("result")


class CompiledOutput:
    """An output adapter whose `convert` equation sets `world.command` from `world.motor`.

    `world.motor.outputs` holds the channels in order, without `halted`.

    An adapter with a `react` method gives fusions the same as `reflex`. That equation runs before
    the brain, which is held where it sets `world.motor.in_control`.
    """

    convert: ClassVar[Any]
    reflex: ClassVar[Any] = do_nothing
    live_layout: ClassVar[Layout] = {}  # More fields for one live robot.
    channels: tuple[Channel, ...]
    effector_names: tuple[str, ...] = ()  # Fields of the command, beside the velocity.

    def __init__(self, values: Values) -> None:
        self.motor_channels = [channel for channel in self.channels if channel != HALTED]
        self.layout: dict[str, tuple[int, ...]] = dict.fromkeys(values, ())
        self.layout["outputs"] = (count_numbers(self.motor_channels),)
        self.values = values
        self.effectors: dict[str, float] = {}

    def fastest(self, largest_output: float) -> Twist:
        """Return a bound on the velocity that it requests."""
        raise NotImplementedError

    def adapt(self, outputs: Signals) -> tuple[Twist, bool]:
        slots, convert, (linear_mps, angular_radps, sideways_mps), effectors = self._live
        for name, slot in slots.items():
            slot[...] = outputs[name]
        convert()
        if effectors:
            self.effectors = {name: position[0] for name, position in effectors.items()}
        halted = HALTED.name in outputs and outputs[HALTED.name].item() > 0.5
        return Twist(linear_mps[0], angular_radps[0], sideways_mps[0]), halted

    @cached_property
    def _state(self) -> Population:
        command = scalars(" ".join((*Twist._fields, *self.effector_names)))
        state = Population({"motor": self.layout, "command": command, **self.live_layout})
        state.fill({"motor": self.values})
        return state

    @cached_property
    def _live(self) -> tuple[dict[str, np.ndarray], Callable[[], None], list[Any], dict[str, Any]]:
        state = self._state
        slots = split_channels(state.view("motor.outputs"), self.motor_channels)
        twist = [state.numbers(f"command.{name}") for name in Twist._fields]
        effectors = {name: state.numbers(f"command.{name}") for name in self.effector_names}
        return slots, state.bind(type(self).convert), twist, effectors
