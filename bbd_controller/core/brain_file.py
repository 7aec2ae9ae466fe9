"""Brain files: a NumPy .npz archive of arrays and one JSON header. Nothing in one is code."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np
from pydantic import BaseModel

from bbd_controller.core.arrays import pack, unpack
from bbd_controller.core.brain import Channel
from bbd_controller.core.errors import UserError
from bbd_controller.core.files import atomic
from bbd_controller.core.versions import read_versioned

_HEADER = "header"


class Header(BaseModel):
    format_version: int = 1
    family: str
    inputs: tuple[Channel, ...]
    outputs: tuple[Channel, ...]
    origin: dict[str, Any] = {}  # How the brain was made; only people read it.


@dataclass(frozen=True)
class BrainFile:
    header: Header
    arrays: Mapping[str, np.ndarray]

    def to_bytes(self) -> bytes:
        return pack({_HEADER: self.header.model_dump_json(), **self.arrays})


def save_brain(path: Path, brain: BrainFile) -> None:
    with atomic(path) as partial:
        partial.write_bytes(brain.to_bytes())


def load_brain(path: Path) -> BrainFile:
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
            raise UserError(f"{source} is damaged: {name} holds other things than finite numbers")
    return BrainFile(header, arrays)
