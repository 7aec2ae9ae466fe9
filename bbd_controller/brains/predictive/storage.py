"""The file format of predictive brains: JSON metadata, a scale, and weights."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
from pydantic import ValidationError

from bbd_controller.core.brain import Channel, count_numbers
from bbd_controller.core.brain_file import BrainFile, Header, text_array
from bbd_controller.core.config import Settings, setting
from bbd_controller.core.errors import UserError
from bbd_controller.kernels.compiler import equation

FAMILY = "predictive"
SIGNAL_RANGE = 0.8  # The training data fills this much of tanh's range.
_LEAST_HALF_RANGE = 0.1  # So that a nearly constant signal's noise is not amplified.
_LARGEST = 1e6


class Metadata(Settings):
    dt_s: float = setting("The time step of its training.", 1e-3, 10)
    signals: list[str]


_Metadata = TypeVar("_Metadata", bound=Metadata)


@equation
def normalised(value: Any, centre: Any, unit: Any) -> Any:
    return np.minimum(np.maximum((value - centre) / unit, -1), 1)


@equation
def denormalised(value: Any, centre: Any, unit: Any) -> Any:
    return value * unit + centre


class Scale(NamedTuple):
    """Converts between the signals' physical units and a network's."""

    centre: np.ndarray
    unit: np.ndarray

    @classmethod
    def of(cls, sequences: Sequence[np.ndarray], per_rad: np.ndarray | float = 1.0) -> "Scale":
        """`per_rad` is how much of each signal's unit counts as a radian."""
        low, high = (extreme(np.concatenate(sequences), axis=0) for extreme in (np.min, np.max))
        unit = np.maximum((high - low) / 2, _LEAST_HALF_RANGE * per_rad) / SIGNAL_RANGE
        return cls(((low + high) / 2).astype(np.float32), unit.astype(np.float32))

    def normalise(self, values: np.ndarray) -> np.ndarray:
        return np.asarray(normalised(values, *self), np.float32)

    def denormalise(self, values: np.ndarray) -> np.ndarray:
        return np.asarray(denormalised(values[..., : len(self.unit)], *self), np.float32)


def write(
    metadata: Metadata,
    arrays: Mapping[str, np.ndarray],
    channels: tuple[tuple[Channel, ...], tuple[Channel, ...]],
    origin: dict[str, Any],
) -> BrainFile:
    header = Header(family=FAMILY, inputs=channels[0], outputs=channels[1], origin=origin)
    copies = {name: np.array(array, np.float32) for name, array in arrays.items()}
    return BrainFile(header, {"card": text_array(metadata.model_dump_json()), **copies})


def read_metadata(
    file: BrainFile, kind: type[_Metadata], most_signals: int
) -> tuple[_Metadata, Scale]:
    file.require_family(FAMILY)
    try:
        metadata = kind.model_validate_json(np.asarray(file.arrays.get("card", ())).tobytes())
    except ValidationError:
        raise UserError("the brain is damaged, or is another kind of predictive brain") from None
    if not 0 < len(metadata.signals) == count_numbers(file.header.inputs) <= most_signals:
        raise UserError("the brain is damaged: its signals are not those of its inputs")
    scale = Scale(*(read_array(file, name, (len(metadata.signals),)) for name in Scale._fields))
    if scale.unit.min() < 1 / _LARGEST:
        raise UserError("the brain is damaged: unit should be above zero")
    return metadata, scale


def read_array(file: BrainFile, name: str, shape: tuple[int, ...]) -> np.ndarray:
    return file.numbers(name, shape, _LARGEST).astype(np.float32)
