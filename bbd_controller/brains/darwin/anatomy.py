"""The schema of an anatomy: areas, projections and learning rules. See docs/darwin7.md."""

import math
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BeforeValidator, Field

from bbd_controller.brains.description_errors import Listing, Name, listed
from bbd_controller.core.brain import Channel
from bbd_controller.core.config import Count, Settings, Span, setting

MAX_AREAS = 256
MAX_AREA_UNITS = 65_000  # A synapse names its source in 16 bits.
MAX_UNITS = 1_000_000
MAX_PATHWAYS = 2048
MAX_SYNAPSES = 10_000_000
MAX_KERNEL_SIDE = 31


def _two_sides(value: Any) -> Any:
    sides = listed(value)
    if len(sides) not in (1, 2):
        raise ValueError("should be [rows, columns], or one number for a single row")
    return [1, *sides][-2:]


Names = Annotated[
    tuple[str, ...], BeforeValidator(listed), Field(min_length=1, max_length=MAX_AREAS)
]
Shape = Annotated[tuple[Count, Count], BeforeValidator(_two_sides)]
_Row = Annotated[
    tuple[Annotated[float, Field(ge=-100, le=100)], ...],
    Field(min_length=1, max_length=MAX_KERNEL_SIDE),
]


class Area(Settings):
    shape: Shape = setting("Rows and columns of units.", 1, MAX_AREA_UNITS)
    gain: float = setting("g, which scales all input.", 0, 100, default=1.0)
    persistence: float = setting("omega, a unit's weight on itself.", -10, 10, default=0.0)
    threshold: float = setting("sigma: a lower rate becomes 0.", 0, 1, default=0.0)
    jitter: float = setting("Tolerance in drawing the best phase.", 0, 1, default=0.05)

    @property
    def units(self) -> int:
        return math.prod(self.shape)


class Rule(Settings):
    rate: float = setting("eta, the learning rate.", 0, 100)
    thresholds: Span = setting("Rates between these depress, and higher ones potentiate.", 0, 1)
    max_weight: float = setting("Weights stay between 0 and this.", 0, 100)
    depression: float = setting("k1, the slope of depression.", 0, 100, default=1.0)
    potentiation: float = setting("k2, the slope of potentiation.", 0, 100, default=1.0)
    decay: float = setting("epsilon, the decay to the initial weight.", 0, 1, default=0.0)
    competition: float = setting("gamma: potentiation costs all synapses.", 0, 1000, default=0.0)
    gate: str = setting("The area whose mean rate scales learning, if any.", default="")


class Projection(Settings):
    source: Names = Field(alias="from")
    to: Names
    wiring: Literal["topographic", "nontopographic", "surround"]
    weight: Span = setting("The range of initial weights.", -100, 100, default=(1.0, 1.0))
    kernel: tuple[_Row, ...] = Field((), max_length=MAX_KERNEL_SIDE)
    field: Shape = setting("Topographic: the patch a unit sees.", 1, MAX_AREA_UNITS, default=(1, 1))
    ring: Span = setting("Surround: nearest and farthest source.", 0, 125, default=(1.0, 1.0))
    fan_in: Count = setting("Sources drawn for each unit; 0 is all.", 0, MAX_AREA_UNITS, default=0)
    rule: str = setting("The rule by which it learns, if any.", default="")
    unit_factor: Span = setting("Each unit draws one for its weights.", -100, 100, default=(1, 1))
    coupling: Literal["rate", "phase", "voltage"] = "rate"
    reentrant: bool = setting("Whether `tuning.reentry` can cut it.", default=False)


class Output(Settings):
    area: Listing = setting("The area that is read, or a list of areas whose readings are stacked.")
    read: Literal["mean", "vector", "rates"] = setting("Which quantity is read.", default="mean")

    @property
    def areas(self) -> list[str]:
        return self.area.split(",")


class Pathway(NamedTuple):
    """A projection from one area to one area."""

    source: str
    target: str
    projection: Projection

    @property
    def name(self) -> str:
        return f"{self.source}->{self.target}"


class Anatomy(Settings):
    areas: dict[Name, Area] = Field(min_length=1, max_length=MAX_AREAS)
    inputs: dict[Name, Names] = Field(max_length=MAX_AREAS)
    outputs: dict[Name, Output] = Field(max_length=MAX_AREAS)
    channel_units: dict[Name, str] = Field({}, alias="units", max_length=MAX_AREAS)
    rules: dict[Name, Rule] = Field({}, max_length=MAX_PATHWAYS)
    projections: tuple[Projection, ...] = Field(max_length=MAX_PATHWAYS)
    sharpness: float = setting("The exponent of the phase tuning curve.", 0, 100, default=10.0)

    def pathways(self) -> Iterator[Pathway]:
        for projection in self.projections:
            for target in projection.to:
                yield from (Pathway(source, target, projection) for source in projection.source)

    @property
    def units(self) -> int:
        return sum(area.units for area in self.areas.values())

    @property
    def phased(self) -> list[str]:
        """The areas whose units have phases: the targets of phase or voltage projections."""
        reached = {name for each in self.projections if each.coupling != "rate" for name in each.to}
        return [name for name in self.areas if name in reached]

    @property
    def input_channels(self) -> tuple[Channel, ...]:
        return tuple(self._channel(name, areas, "rates") for name, areas in self.inputs.items())

    @property
    def output_channels(self) -> tuple[Channel, ...]:
        return tuple(self._channel(name, out.areas, out.read) for name, out in self.outputs.items())

    def _channel(self, name: str, areas: Sequence[str], read: str) -> Channel:
        """A channel stacks its areas. Axes of length 1 are dropped, except in one area's output."""
        sizes: dict[str, tuple[int, ...]] = {"mean": (1,), "vector": (3,)}
        shape = sizes.get(read, self.areas[areas[0]].shape)
        if len(areas) > 1 or name in self.inputs:
            shape = tuple(side for side in (len(areas), *shape) if side > 1) or (1,)
        return Channel(name, shape, self.channel_units.get(name, ""))

    def to_json(self) -> str:
        return self.model_dump_json(by_alias=True, exclude_unset=True)
