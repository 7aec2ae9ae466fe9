"""Brain files: a NumPy .npz archive of arrays and one JSON header. Nothing in one is code."""

import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.format import read_array
from pydantic import BaseModel, ValidationError

from bbd_controller.core.brain import Channel
from bbd_controller.core.errors import UserError
from bbd_controller.core.files import atomic

FORMAT_VERSION = 1
MAX_UNPACKED_BYTES = 2**28
_HEADER = "header"


class _Versioned(BaseModel):
    format_version: int = FORMAT_VERSION


class Header(_Versioned):
    family: str
    inputs: tuple[Channel, ...]
    outputs: tuple[Channel, ...]
    origin: dict[str, Any] = {}  # How the brain was made; only people read it.


@dataclass(frozen=True)
class BrainFile:
    header: Header
    arrays: Mapping[str, np.ndarray]


def save_brain(path: Path, brain: BrainFile) -> None:
    arrays: dict[str, Any] = {_HEADER: np.array(brain.header.model_dump_json()), **brain.arrays}
    with atomic(path) as partial, partial.open("wb") as file:
        np.savez(file, **arrays)


def load_brain(path: Path) -> BrainFile:
    with path.open("rb") as file:
        try:
            archive = zipfile.ZipFile(file)
            if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise UserError(f"{path} unpacks to over {MAX_UNPACKED_BYTES >> 20} MiB")
            # Each member is read whole first, which is what makes zipfile check its CRC.
            arrays = {
                name.removesuffix(".npy"): read_array(
                    BytesIO(archive.read(name)), allow_pickle=False
                )
                for name in archive.namelist()
            }
        except _DAMAGE as error:
            raise UserError(f"{path} is damaged or is not a brain file ({error})") from None
    header = _read_header(path, str(arrays.pop(_HEADER, "")))
    for name, array in arrays.items():
        if array.dtype.kind not in "fiu" or not np.isfinite(array).all():
            raise UserError(f"{path} is damaged: {name} holds something other than finite numbers")
    return BrainFile(header, arrays)


# What zipfile and NumPy raise, depending on which byte is wrong.
_DAMAGE = (zipfile.BadZipFile, zlib.error, ValueError, EOFError, OSError, RuntimeError, MemoryError)


def _read_header(path: Path, text: str) -> Header:
    try:
        version = _Versioned.model_validate_json(text).format_version
        if version > FORMAT_VERSION:
            raise UserError(
                f"{path} has format version {version}, and this release reads up to "
                f"{FORMAT_VERSION}: upgrade bbd_controller"
            )
        return Header.model_validate_json(text)
    except ValidationError:
        raise UserError(f"{path} is damaged or is not a brain file (no valid header)") from None
