"""The schema of an architecture: dimensions, fields and couplings. See docs/fields.md."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from bbd_controller.brains.description_errors import Name, listed
from bbd_controller.core.brain import Channel
from bbd_controller.core.config import Count, Settings, setting

MAX_PARTS = 256  # Of each kind.
MAX_COUPLINGS = 512
MAX_AXIS_CELLS = 4096
MAX_FIELD_CELLS = 1_000_000
MAX_CELLS = 4_000_000
MAX_TERMS = 50_000_000  # Products that one coupling may have to add up in a step.
MAX_TICK_TERMS = 10**10  # Over all the steps of a tick. This many take seconds.
MAX_ROWS = 4_000_000  # Of the couplings' tables.
_MOST = 10_000


def _cells_or_labels(value: Any) -> Any:
    if isinstance(value, dict):
        return value
    return {"labels": value} if isinstance(value, list | tuple) else {"cells": value}


def _none_if_empty(value: Any) -> Any:
    return [] if value == "" else listed(value)


Names = Annotated[tuple[str, ...], BeforeValidator(listed)]
Over = Annotated[tuple[str, ...], BeforeValidator(_none_if_empty), Field(max_length=3)]
PerAxis = Annotated[tuple[float, ...], BeforeValidator(listed), Field(max_length=3)]


class Dimension(Settings):
    cells: Count = setting("How many, unless they have labels.", 1, 10**18, default=0)
    circular: bool = setting("Whether the last cell is next to the first.", default=False)
    labels: tuple[Name, ...] = Field((), max_length=MAX_PARTS)

    @property
    def size(self) -> int:
        return len(self.labels) or self.cells


class Gaussian(Settings):
    gain: float = setting("The sum of the kernel.", 0, _MOST)
    width: PerAxis = setting("sigma in cells, for all axes or for each.", 0, MAX_AXIS_CELLS)


class NeuralField(Settings):
    """A field with no dimensions is a node."""

    over: Over = ()
    tau_ms: float = setting("The time constant.", 0.01, 1e7, default=100.0)
    rest: float = setting("h, the resting level.", -_MOST, _MOST, default=-5.0)
    beta: float = setting("Steepness of the sigmoid.", 0.01, 1000, default=4.0)
    noise: float = setting("q; at rest, u varies by q / sqrt(2 tau_ms).", 0, _MOST, default=0.0)
    own: float = setting("A cell's weight on itself.", -_MOST, _MOST, default=0.0)
    everywhere: float = setting("A cell's weight on all cells.", -_MOST, _MOST, default=0.0)
    excite: Gaussian | None = None
    inhibit: Gaussian | None = None
    shown: str = setting("Its label in reports and the browser; empty leaves it out.", default="")


class Shape(Settings):
    """Fixed weights. Exactly one of `values`, `span`, `bump` and `towards` is given."""

    values: tuple[float, ...] = setting("Interpolated over the cells.", -_MOST, _MOST, default=())
    span: tuple[int, int] | None = None  # 1 from the first cell to the last.
    bump: PerAxis = setting("The middle of a Gaussian of height 1.", -_MOST, _MOST, default=())
    towards: tuple[Annotated[float, Field(ge=-1, le=1)], ...] = Field((), max_length=3)
    width: float = setting("Of a bump in cells, or of a cone in radians.", 0.01, _MOST, default=1.0)
    reach: float = setting("A cone falls by e over this many cells.", 0.1, 1e9, default=1e9)


class Learning(Settings):
    source: str = Field(alias="from")
    to: str
    tau_ms: float = setting("The time constant of learning.", 0.01, 1e7)
    gate: str = Field("", alias="while")


class Weights(Settings):
    over: Over
    shape: Shape | None = None
    each: dict[str, Shape] = Field({}, max_length=MAX_PARTS)  # By the first dimension's labels.
    tuning_width: float = setting("Of evenly spread tuning curves.", 0.01, _MOST, default=0.0)
    learn: Learning | None = None


class Coupling(Settings):
    sources: Names = Field(alias="from", min_length=1, max_length=2)
    to: Names = Field(min_length=1, max_length=MAX_PARTS)
    gain: float = setting("Its strength.", -_MOST, _MOST, default=1.0)
    blur: PerAxis = setting("sigma with which the first source is spread.", 0, _MOST, default=())
    shift: Count = setting("Cells by which its last axis is moved.", -_MOST, _MOST, default=0)
    transform: Literal["none", "diagonal", "antidiagonal", "centre", "uncentre"] = "none"
    gate: str = Field("", alias="while")


class Architecture(Settings):
    step_ms: float = setting("The longest Euler step.", 0.01, 1000, default=10.0)
    dimensions: dict[Name, Annotated[Dimension, BeforeValidator(_cells_or_labels)]] = Field(
        {}, max_length=MAX_PARTS
    )
    inputs: dict[Name, Over] = Field({}, max_length=MAX_PARTS)
    outputs: dict[Name, Over] = Field({}, max_length=MAX_PARTS)
    units: dict[Name, str] = Field({}, max_length=MAX_PARTS)  # By channel. Optional.
    defaults: NeuralField = NeuralField()
    fields: dict[Name, NeuralField] = Field(min_length=1, max_length=MAX_PARTS)
    weights: dict[Name, Weights] = Field({}, max_length=MAX_PARTS)
    couplings: tuple[Coupling, ...] = Field((), max_length=MAX_COUPLINGS)

    def field(self, name: str) -> NeuralField:
        """Return a field, with the `defaults` for what it leaves out. A node takes no kernel."""
        given = {key: getattr(self.fields[name], key) for key in self.fields[name].model_fields_set}
        if not given.get("over", self.defaults.over):
            given = {"excite": None, "inhibit": None} | given
        return self.defaults.model_copy(update=given)

    @property
    def parts(self) -> list[str]:
        return [*self.inputs, *self.fields, *self.weights, *self.outputs]

    def over(self, part: str) -> tuple[str, ...]:
        if part in self.fields:
            own = self.fields[part]
            return (own if "over" in own.model_fields_set else self.defaults).over
        if part in self.weights:
            return self.weights[part].over
        return self.inputs[part] if part in self.inputs else self.outputs[part]

    def axes(self, part: str) -> list[Dimension]:
        return [self.dimensions[name] for name in self.over(part)]

    def shape(self, part: str) -> tuple[int, ...]:
        """A node has one cell."""
        return tuple(axis.size for axis in self.axes(part)) or (1,)

    @property
    def input_channels(self) -> tuple[Channel, ...]:
        return tuple(map(self._channel, self.inputs))

    @property
    def output_channels(self) -> tuple[Channel, ...]:
        return tuple(map(self._channel, self.outputs))

    def _channel(self, name: str) -> Channel:
        return Channel(name, self.shape(name), self.units.get(name, ""))
