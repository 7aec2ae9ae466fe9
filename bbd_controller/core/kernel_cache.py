"""Compiling a kernel once, and keeping it on disk."""

import hashlib
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from inspect import isfunction
from pathlib import Path
from types import CodeType
from typing import Any, cast

import numba
import numpy as np
from llvmlite import binding
from numba.core.caching import FunctionCache, IndexDataCacheFile

from bbd_controller.core.files import PACKAGE_DIR
from bbd_controller.core.notes import NOTES

_IMPORT = re.compile(r"^from bbd_controller([\w.]*) import (\([^)]*|.*)", re.MULTILINE)
_VERSIONS = sys.version_info[:2], numba.__version__, np.__version__


class _Cache(FunctionCache):
    def __init__(self, function: Callable[..., Any], name: str) -> None:
        super().__init__(function)
        # By the name alone, not by where the source lies, so that every install shares it.
        self._cache_file = IndexDataCacheFile(numba.config.CACHE_DIR, function.__qualname__, None)
        self._note = f"Compiling {name.removeprefix('bbd_controller.')}, once"

    def load_overload(self, kinds: Any, context: Any) -> Any:
        # numba's own first imports all that it can compile, which takes a third of a node's start.
        if (loaded := self._load_overload(kinds, context)) is None:
            NOTES.info(self._note)
        return loaded

    def _index_key(self, kinds: Any, codegen: Any) -> Any:
        # numba's own pickles the closure, which differs in every process if it has an intrinsic.
        return kinds, codegen.magic_tuple()


@cache
def load_or_compile(
    function: Callable[..., Any], kinds: tuple[Any, ...], module: str, layout: str
) -> Callable[..., Any]:
    # numba names symbols and cache files after the function. It misses changes to a callee in
    # another file, tells record types apart by a counter that differs between processes, and lets
    # unlike CPUs that share a home folder race for one file. So the name holds a digest of those.
    name = f"{module}.{function.__name__}"
    cpu = numba.config.CPU_NAME, binding.get_host_cpu_features().flatten()
    codes = list(_codes(function))
    parts = [(code.co_name, code.co_firstlineno) for code in codes]
    key = hashlib.sha256(f"{name} {parts} {layout} {cpu} {_VERSIONS}".encode())
    for path in sorted(_sources(Path(code.co_filename) for code in codes)):
        key.update(_read(path)[0])
    function.__qualname__ = f"{function.__name__}_{key.hexdigest()[:16]}"
    kernel = numba.njit(nogil=True, error_model="numpy", _nrt=False)(function)
    cache_dir = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "bbd_controller")
    others_cache, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(cache_dir)
    try:
        kernel._cache = _Cache(function, name)
    finally:
        numba.config.CACHE_DIR = others_cache
    kernel.compile(kinds)
    kernel.disable_compile()
    return cast(Callable[..., Any], kernel)


def _codes(function: Callable[..., Any]) -> Iterator[CodeType]:
    """Yield the function's code, and that of the equations which it closes over."""
    yield function.__code__
    for cell in function.__closure__ or ():
        assert isfunction(cell.cell_contents), "the key would miss a value in a closure"
        yield from _codes(cell.cell_contents)


def _sources(paths: Iterable[Path]) -> set[Path]:
    """Return every file that these could take an equation or a constant from."""
    found: set[Path] = set()
    waiting = [Path(__file__), *paths]
    while waiting:
        if (path := waiting.pop()) not in found:
            found.add(path)
            waiting += _read(path)[1]
    return found


@cache
def _read(path: Path) -> tuple[bytes, list[Path]]:
    """Return a source file's digest, and the files of ours that it imports."""
    source = path.read_bytes()
    imported = []
    for module, names in _IMPORT.findall(source.decode()):
        stem = PACKAGE_DIR.joinpath(*module.split("."))
        inside = [stem / f"{name}.py" for name in ("__init__", *re.findall(r"\w+", names))]
        imported += [each for each in (stem.with_suffix(".py"), *inside) if each.is_file()]
    return hashlib.sha256(source).digest(), imported
