"""Named arrays as the bytes of a NumPy .npz archive, never with pickles."""

import zipfile
import zlib
from collections.abc import Mapping
from io import BytesIO
from typing import IO, Any

import numpy as np
from numpy.lib.format import read_array

MAX_UNPACKED_BYTES = 2**28
# What zipfile and NumPy raise, depending on which byte is wrong.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, MemoryError)


def pack(arrays: Mapping[str, Any]) -> bytes:
    packed = BytesIO()
    np.savez(packed, **arrays)
    return packed.getvalue()


def unpack(file: IO[bytes]) -> dict[str, np.ndarray]:
    """Raises ValueError for anything but a sound archive."""
    try:
        archive = zipfile.ZipFile(file)
        if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise ValueError(f"it unpacks to over {MAX_UNPACKED_BYTES >> 20} MiB")
        # Each member is read whole first, which is what makes zipfile check its CRC.
        return {
            name.removesuffix(".npy"): read_array(BytesIO(archive.read(name)), allow_pickle=False)
            for name in archive.namelist()
        }
    except _DAMAGE as error:
        raise ValueError(str(error)) from None
