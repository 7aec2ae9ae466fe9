"""The interface of brains: declared channels, `reset` and `step`, and optional capabilities."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol, TypeAlias

import numpy as np

from bbd_controller.core.errors import UserError

if TYPE_CHECKING:
    from bbd_controller.core.brain_file import BrainFile

Signals: TypeAlias = Mapping[str, np.ndarray]
TUNING = "tuning."  # The prefix of the settings that are passed to a Tunable brain.


@dataclass(frozen=True)
class Channel:
    """A named input or output of a brain.

    In a brain's `inputs` or `outputs`, one in place of a name insists on that shape and unit.

    Attributes:
        name: Its key in a step's inputs or outputs.
        shape: The shape of its array.
        unit: "1" if it is dimensionless. A brain that leaves it empty takes the robot's.
    """

    name: str
    shape: tuple[int, ...]
    unit: str

    def __str__(self) -> str:
        return f"{self.name}{list(self.shape)}" + f" ({self.unit})" * bool(self.unit)

    def fits(self, offered: "Channel") -> bool:
        """Whether the name, shape and unit match. Axes of length 1 do not matter."""
        sides = [[side for side in channel.shape if side > 1] for channel in (self, offered)]
        return (
            self.name == offered.name
            and sides[0] == sides[1]
            and (self.unit == offered.unit or "" in (self.unit, offered.unit))
        )


HALTED = Channel("halted", (1,), "1")  # Above 0.5, the brain has stopped by its own decision.
MOTORS = Channel("motors", (2,), "top speed")  # Left wheel, right wheel.
# Forward, left, and anticlockwise. A turn of 1 is that of `motors` at -1 and 1.
VELOCITY = Channel("velocity", (3,), "top speed")


def count_numbers(channels: Sequence[Channel]) -> int:
    return sum(math.prod(channel.shape) for channel in channels)


def channel_offsets(channels: Sequence[Channel]) -> dict[str, int]:
    """Return where each channel's numbers begin, if all are laid end to end."""
    return {channel.name: count_numbers(channels[:n]) for n, channel in enumerate(channels)}


def split_channels(flat: np.ndarray, channels: Sequence[Channel]) -> dict[str, np.ndarray]:
    """Return a view of `flat` for each channel in turn."""
    views, at = {}, 0
    for channel in channels:
        size = math.prod(channel.shape)
        views[channel.name], at = flat[at : at + size].reshape(channel.shape), at + size
    return views


class Brain(Protocol):
    """A controller whose only inputs are sensor channels. Its time step is fixed."""

    inputs: tuple[Channel, ...]
    outputs: tuple[Channel, ...]

    def reset(self, seed: int) -> None: ...

    def step(self, inputs: Signals) -> Signals: ...


HUE_AXIS = "hue"


class Plot(NamedTuple):
    """How the view and a report draw a probe, by its `kind`.

    - trace: each of a few values against time.
    - phases: angles in radians, as points on a circle.
    - map: an array of 1, 2 or 3 dimensions: a curve, an image with row 0 on top, or an image
      for each entry of the first axis.
    - phase_map: a 2-D array of angles in radians, as hues, lit by the probe `brightness`.

    Without one, a probe of up to 6 values is drawn as traces, and a larger one as a map.

    Attributes:
        probe: The probe's name.
        label: The plot's title.
        lines: Labels each line by its column, `{}`, counted from `first`.
        span: The range of the values, or of the brightness. By default, what is seen.
        part: The lesion that silences it. With `{}`, that of each column, as in `lines`.
        axes: The names of a map's axes. One named "hue" spans the colour circle.
    """

    probe: str
    label: str
    lines: str = ""
    first: int = 1
    is_angle: bool = False
    is_noisy: bool = False
    kind: Literal["trace", "phases", "map", "phase_map"] = "trace"
    brightness: str = ""  # A probe of the same shape as a phase map's.
    span: tuple[float, float] | None = None
    part: str = ""
    axes: tuple[str, ...] = ()


class Probed(ABC):
    """A brain that exposes its internal state. Reading the probes never changes it."""

    plots: tuple[Plot, ...] = ()

    @abstractmethod
    def probes(self) -> Signals: ...


class Restorable(ABC):
    """A brain whose replay can start anywhere, and continue after a gap."""

    @abstractmethod
    def snapshot(self) -> Signals:
        """Return copies of all that `step` changes and reads again, random generators included."""

    @abstractmethod
    def restore(self, snapshot: Signals) -> None:
        """Raises ValueError for a snapshot of another shape."""

    def contiguous_state(self) -> Iterable[np.ndarray]:
        """Return the arrays of a snapshot, C-contiguous. They may be the state itself."""
        return map(np.ascontiguousarray, self.snapshot().values())


class Packed(ABC):
    """A brain that can also step on bytes, which spares a replay the arrays of each tick."""

    @abstractmethod
    def step_packed(self, inputs: bytes) -> bytes:
        """Like `step`. The inputs and the outputs are float32, channel after channel."""


class Control(NamedTuple):
    """What the view needs to know of a tuning key, beyond its setting."""

    choices: tuple[str, ...] = ()
    is_list: bool = False  # Whether it takes any number of them, with commas between.
    acts: Literal["always", "at the start", "never"] = "always"


class Tunable(ABC):
    """A brain whose parameters can be changed, or whose parts lesioned, between two steps."""

    tuning: dict[str, Any]  # Plain JSON. `tune` replaces it, and never changes it in place.
    parts: tuple[str, ...] = ()  # What the key `lesion` may list, with commas, if it is text.

    @abstractmethod
    def tune(self, changes: Mapping[str, Any]) -> None:
        """Raises UserError, and changes nothing, for an unknown key or a bad value."""

    def control(self, key: str) -> Control:
        return Control(self.parts, is_list=True) if key == "lesion" else Control()


class Adaptable(ABC):
    """A brain that is given all the robot's channels, and uses those that it names."""

    driven: Sequence[Channel]  # The outputs that it sets. The others are zero.

    @abstractmethod
    def fit(self, inputs: Sequence[Channel], outputs: Sequence[Channel]) -> None:
        """Raises UserError if one that it needs is not among them."""


class Learner(ABC):
    """A brain that learns as it runs, and is saved afterwards."""

    @property
    @abstractmethod
    def is_naive(self) -> bool:
        """Whether it has learned nothing yet."""

    @abstractmethod
    def to_file(self, origin: dict[str, Any] | None = None) -> "BrainFile":
        """Return a copy of its current state as a brain file."""


def match_channels(
    side: str, declared: Sequence[Channel | str], offered: Sequence[Channel]
) -> list[Channel]:
    """Return the offered channel for each one that a brain declares, by name or in full."""
    by_name, found = {channel.name: channel for channel in offered}, []
    for each in declared:
        channel = by_name.get(name := each if isinstance(each, str) else each.name)
        if channel is None or (isinstance(each, Channel) and not each.fits(channel)):
            listed = ", ".join(map(str, offered)) or "none"
            if name == VELOCITY.name and channel is None and MOTORS in offered:
                listed += (
                    ". It is for a base that can travel sideways, with body.kinematics holonomic, "
                    "such as --robot sim:mecanum"
                )
            raise UserError(
                f"the brain has {each} among its {side}, but those on offer are {listed}"
            )
        found.append(channel)
    return found
