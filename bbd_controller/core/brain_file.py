"""Brain files: a NumPy .npz archive of arrays and one JSON header. Nothing in one is code."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import Path
from typing import IO, Any

import numpy as np
from pydantic import BaseModel

from bbd_controller.core import held
from bbd_controller.core.arrays import pack, unpack
from bbd_controller.core.brain import Channel, count_numbers
from bbd_controller.core.errors import UserError
from bbd_controller.core.files import atomic
from bbd_controller.core.versions import read_versioned

_HEADER = "header"
MAX_NUMBERS = 2**24  # Of a network's array, and of all inputs or all outputs.
_MAX_AXES = 8
OWN = "own"  # The family of a brain that the user wrote.


class Source(BaseModel):
    """Identifies a user's brain class. It is displayed and compared, and never imported."""

    name: str
    place: str  # Its file or module, without folders.
    digest: str

    def __str__(self) -> str:
        return f"{self.place}:{self.name}"


class Header(BaseModel):
    format_version: int = 1
    family: str
    inputs: tuple[Channel, ...]
    outputs: tuple[Channel, ...]
    origin: dict[str, Any] = {}  # How the brain was made, and in `config` under what settings.
    source: Source | None = None


@dataclass(frozen=True)
class BrainFile:
    header: Header
    arrays: Mapping[str, np.ndarray]
    code: type | None = None  # A user's class, as the user named it. It is never saved.

    def to_bytes(self) -> bytes:
        header = self.header.model_dump_json(exclude=None if self.header.source else {"source"})
        return pack({_HEADER: header, **self.arrays})

    def fitted(self, inputs: Sequence[Channel], outputs: Sequence[Channel]) -> "BrainFile":
        channels = {"inputs": tuple(inputs), "outputs": tuple(outputs)}
        return replace(self, header=self.header.model_copy(update=channels))

    def has_channels(self, inputs: Sequence[Channel], outputs: Sequence[Channel]) -> bool:
        """Compare names and shapes. Units come from the description that the file holds."""
        stored, given = (*self.header.inputs, *self.header.outputs), (*inputs, *outputs)
        is_same = [(c.name, c.shape) for c in stored] == [(c.name, c.shape) for c in given]
        return is_same and len(inputs) == len(self.header.inputs)

    def require_family(self, family: str) -> None:
        if self.header.family != family:
            raise UserError(f"the brain is a {self.header.family} brain, not a {family} brain")

    def numbers(self, name: str, shape: tuple[int, ...], largest: float) -> np.ndarray:
        """Return an array as float64, or refuse the file."""
        if name not in self.arrays or self.arrays[name].shape != shape:
            raise UserError(f"the brain is damaged: {name} should be an array of shape {shape}")
        if math.prod(shape) > MAX_NUMBERS:
            raise UserError(f"the brain's {name} is over the limit of {MAX_NUMBERS:,} numbers")
        if not (np.abs(array := self.arrays[name].astype(float)) <= largest).all():
            raise UserError(f"the brain is damaged: {name} is not finite, or is over {largest:g}")
        return array

    def tree(self, name: str) -> Any:
        """Return the JSON in an array that `text_array` made."""
        try:
            return json.loads(self.arrays[name].tobytes())
        except (KeyError, ValueError, RecursionError):
            raise UserError(f"the brain is damaged: it holds no {name}") from None


def text_array(text: str) -> np.ndarray:
    return np.frombuffer(text.encode(), np.uint8)


def save_brain(path: Path, brain: BrainFile) -> None:
    with atomic(path) as partial:
        partial.write_bytes(brain.to_bytes())


def load_brain(path: Path) -> BrainFile:
    if found := held.find(path):
        return read_brain(BytesIO(found.value.to_bytes()), path.name)  # Checked, as a file is.
    with path.open("rb") as file:
        return read_brain(file, str(path))


def read_brain(file: IO[bytes], source: str) -> BrainFile:
    try:
        arrays = unpack(file)
        header = read_versioned(Header, str(arrays.pop(_HEADER, "")), source)
    except ValueError as error:
        raise UserError(f"{source} is damaged or is not a brain file ({error})") from None
    for name, array in arrays.items():
        if array.dtype.kind not in "fiu" or not np.isfinite(array).all():
            raise UserError(f"{source} is damaged: {name} should hold only finite numbers")
    if not (_are_valid(header.inputs) and _are_valid(header.outputs)):
        raise UserError(f"{source} is damaged: its channels repeat a name, or have no usable shape")
    return BrainFile(header, arrays)


def _are_valid(channels: Sequence[Channel]) -> bool:
    return (
        len({channel.name for channel in channels}) == len(channels)
        and all(len(c.shape) <= _MAX_AXES and min(c.shape, default=1) > 0 for c in channels)
        and count_numbers(channels) <= MAX_NUMBERS
    )
