"""Named arrays as the bytes of a NumPy .npz archive, never with pickles."""

import zipfile
import zlib
from collections.abc import Mapping
from io import BytesIO
from tokenize import TokenError
from typing import IO, Any

import numpy as np
from numpy.lib.format import read_array

MAX_UNPACKED_BYTES = 2**28
_COMPRESSIONS = zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED  # NumPy's. Others unpack without bound.
# What zipfile and NumPy raise, depending on which byte is wrong. A .npy header is Python text.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, MemoryError),
    *(SyntaxError, TokenError, TypeError, OverflowError, LookupError),
)


def pack(arrays: Mapping[str, Any]) -> bytes:
    packed = BytesIO()
    np.savez(packed, **arrays)
    return packed.getvalue()


def unpack(file: IO[bytes]) -> dict[str, np.ndarray]:
    """Raises ValueError for anything but a valid archive."""
    try:
        archive = zipfile.ZipFile(file)
        if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise ValueError(f"it unpacks to over {MAX_UNPACKED_BYTES >> 20} MiB")
        return {e.filename.removesuffix(".npy"): _read(archive, e) for e in archive.infolist()}
    except _DAMAGE as error:
        raise ValueError(str(error)) from None


def _read(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> np.ndarray:
    if entry.compress_type not in _COMPRESSIONS:
        raise ValueError("its compression is not NumPy's")
    with archive.open(entry) as member:
        # Read to its end, which makes zipfile check the CRC, and no further than it claims to go.
        data = member.read(entry.file_size + 1)
    return np.asarray(read_array(BytesIO(data), allow_pickle=False))
