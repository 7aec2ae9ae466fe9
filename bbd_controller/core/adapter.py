"""The interface of adapters, which convert between a robot's signals and a brain's channels."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from bbd_controller.core.brain import Channel, Signals
from bbd_controller.core.signals import Twist


class InputAdapter(Protocol):
    """Converts the latest reading of a topic to a brain channel. It needs no base class.

    It may also have:

    - `message`: the topic's `MessageType`. By default it is the usual one for a robot's topic of
      that name, and otherwise an array of numbers in a sensor_msgs/Joy.
    - `needs_colour`: a grey camera is refused. With any adapter, so is one that stays black or
      saturated.
    - `needs_mount`: a real lidar whose mount is unknown is refused.
    - `axes`: for `bbd doctor`'s picture, the name of each of the channel's dimensions, or a tuple
      of the names of its entries.
    - `flaw(reading)`: what is wrong with a reading, as words that follow the topic's name, or "".
    - `services`: Trigger services for the brain node to offer, by name.

    Attributes:
        topic: The topic that it reads.
        channel: The brain's input that it makes.
    """

    topic: str
    channel: Channel

    def is_valid(self, reading: Any) -> bool:
        """Return whether a reading is usable. One that is not counts as missing."""

    def rebase(self) -> None:
        """Forget earlier readings: the next one follows a gap. By default it does nothing."""
        return

    def adapt(self, reading: Any) -> np.ndarray:
        """Return a float32 array of the channel's shape."""


class OutputAdapter(Protocol):
    """Converts a brain's outputs to a command. It needs no base class.

    It may also have:

    - `effectors`: target positions by name, of joints too.
    - `joints`: a tuple of the joints among them, so that the gate can check those before arming.
    - `events`: a growing list of JSON objects, for the run's log.
    - `topics` and `receive(topic, reading)`: sensors that it reads if the robot has them.
    - `holds_position`: outputs that the brain leaves out are absent, not zero.
    - `react()`: a reflex, asked before each step. While it returns a velocity and not None, that is
      requested and the brain is held.
    """

    @property
    def channels(self) -> tuple[Channel, ...]:
        """The brain's outputs that it takes."""

    def adapt(self, outputs: Signals) -> tuple[Twist, bool]:
        """Return the requested velocity, and whether the brain has halted."""


class Adapters(NamedTuple):
    """An experiment's adapters.

    Attributes:
        inputs: One for each of the brain's input channels.
        output: The one that takes all its outputs.
    """

    inputs: Sequence[InputAdapter]
    output: OutputAdapter


class Merging(ABC):
    """An input adapter that handles each message as it arrives, not only the latest."""

    @abstractmethod
    def merge(self, part: Any, now_ns: int) -> tuple[Any, int]:
        """Return the reading so far, and when the oldest of its parts arrived."""


class OptionalSensor(ABC):
    """An input adapter for a sensor that a robot may lack. Once it publishes, it must go on."""

    subscribes = True

    @abstractmethod
    def substitute(self) -> Any:
        """Return the reading to use until the topic's first message."""
