"""The disk cache of compiled kernels. If the cache fails, the kernel is compiled again.

Each kernel is one file: a checksum, then numba's serialization of the machine code. It is replaced
atomically and read whole, so processes need no lock to share the folder or to prune it.
"""

import hashlib
import os
import pickle
import re
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, cast

import numba
from numba.core import serialize
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult

from bbd_controller.core.files import atomic
from bbd_controller.core.log import LOG
from bbd_controller.kernels.fingerprint import file_digest, fingerprint

MAX_UNUSED_S = 30 * 24 * 3600
MAX_CACHE_BYTES = 256 * 2**20
_CHECKSUM_BYTES = hashlib.sha256().digest_size
# A kernel, one that a killed process was writing, or one in the format of 0.3.0.
_CACHE_FILE = re.compile(r"(\.partial-\d+-)?[\w<>]+_[0-9a-f]{16}\.(kernel|nbi|\d+\.nbc)")
# These set the compiler's options and define the operators of Lanes, which no kernel names.
_COMPILER_FILES = "cache.py", "compiler.py", "inlining.py", "lanes.py"


@cache
def load_or_compile(
    function: Callable[..., Any], arg_types: tuple[Any, ...], module: str, layout: str
) -> Callable[..., Any]:
    """Return `function` compiled for `arg_types`, which `layout` must identify."""
    name = f"{module}.{function.__name__}"
    options = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
    kernel = numba.njit(**options)(function)
    cpu = kernel.targetctx.codegen().magic_tuple()
    compiler = [file_digest(Path(__file__).with_name(file)) for file in _COMPILER_FILES]
    key = fingerprint(function, name, layout, cpu, compiler)
    # numba names symbols after the function, and tells record types apart by a counter that differs
    # between processes. Without the key in the name, two loaded kernels could share a symbol.
    function.__qualname__ = f"{function.__name__}_{key[:16]}"
    kernel._cache = _KernelFile(f"{function.__qualname__}.kernel", name)
    kernel.compile(arg_types)
    kernel.disable_compile()
    return cast(Callable[..., Any], kernel)


def cache_dir() -> Path:
    """Return the cache's folder, as the XDG specification places it. Raises OSError if none."""
    for base in (os.environ.get("XDG_CACHE_HOME", ""), os.path.expanduser("~/.cache")):
        if os.path.isabs(base):
            return Path(base, "bbd_controller")
    raise OSError("there is no home folder")


def prune(folder: Path) -> None:
    """Delete kernels that are long unused, and the least recently used beyond the size limit."""
    files = []
    for path in folder.iterdir():
        with suppress(OSError):  # Another process has just deleted it.
            if _CACHE_FILE.fullmatch(path.name) and not path.is_symlink():
                status = path.stat()
                files.append((time.time() - status.st_mtime, status.st_size, path))
    total_bytes = 0
    for unused_s, size_bytes, path in sorted(files):
        total_bytes += size_bytes
        if unused_s > MAX_UNUSED_S or total_bytes > MAX_CACHE_BYTES:
            with suppress(OSError):
                path.unlink()


class _KernelFile(NullCache):
    """The cache of one kernel, as numba's dispatcher calls it."""

    def __init__(self, file_name: str, kernel_name: str) -> None:
        self._file_name = file_name
        self._kernel_name = kernel_name.removeprefix("bbd_controller.")

    def load_overload(self, arg_types: Any, context: Any) -> Any:
        content = b""
        with suppress(OSError):
            path = cache_dir() / self._file_name
            content = path.read_bytes()
            os.utime(path)  # Pruning goes by this, since many mounts keep no access times.
        checksum, payload = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
        # Damaged machine code would load, and then crash or give wrong numbers.
        if checksum == self._checksum(payload):
            return CompileResult._rebuild(context, *pickle.loads(payload))
        LOG.info(f"Compiling {self._kernel_name}, once")
        return None

    def save_overload(self, arg_types: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:  # It holds addresses in this process.
            return
        payload = serialize.dumps(result._reduce())
        try:
            folder = cache_dir()
            folder.mkdir(parents=True, exist_ok=True)
            prune(folder)  # First, which may make room on a full disk.
            with atomic(folder / self._file_name) as partial:
                partial.write_bytes(self._checksum(payload) + payload)
        except OSError as error:
            _log_unwritable(error.strerror or str(error))

    def _checksum(self, payload: bytes) -> bytes:
        return hashlib.sha256(self._file_name.encode() + payload).digest()


@cache
def _log_unwritable(reason: str) -> None:
    LOG.info(
        f"The kernel cache cannot be written ({reason}), so the next start will compile again. "
        "Set XDG_CACHE_HOME to a writable folder to keep kernels there."
    )
