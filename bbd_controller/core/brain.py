"""What a brain is: declared channels, `reset` and `step`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeAlias, runtime_checkable

import numpy as np

from bbd_controller.core.errors import UserError

Signals: TypeAlias = Mapping[str, np.ndarray]


@dataclass(frozen=True)
class Channel:
    name: str
    shape: tuple[int, ...]
    unit: str

    def __str__(self) -> str:
        return f"{self.name}{list(self.shape)} ({self.unit})"


class Brain(Protocol):
    """Sees sensors only. Its time step is fixed at construction."""

    inputs: tuple[Channel, ...]
    outputs: tuple[Channel, ...]

    def reset(self, seed: int) -> None: ...

    def step(self, inputs: Signals) -> Signals: ...


@runtime_checkable
class Probed(Protocol):
    """A brain that shows its inner state. Looking never changes it."""

    def probes(self) -> Signals: ...


def match_channels(side: str, brain: Sequence[Channel], robot: Sequence[Channel]) -> None:
    """Refuse a brain whose inputs or outputs are not the robot's."""
    if tuple(brain) != tuple(robot):
        has, needs = (", ".join(map(str, channels)) or "none" for channels in (brain, robot))
        raise UserError(f"the brain was made for other channels: its {side} are {has}, not {needs}")
