"""What a job is, and the JSON in which its result travels and is kept."""

import dataclasses
import json
import traceback
from base64 import b64decode, b64encode
from collections.abc import Callable, Generator, Mapping, Sequence
from functools import cache, partial
from io import BytesIO
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, get_type_hints

import numpy as np
from pydantic import ConfigDict, TypeAdapter

from bbd_controller.core.arrays import pack, unpack
from bbd_controller.core.errors import Failure, explained
from bbd_controller.core.files import atomic

_Result = TypeVar("_Result")
# A module's function with its arguments. Its result depends on nothing else, so it may run
# anywhere, and twice. It returns JSON types, bytes and arrays, or named tuples and dataclasses.
Job: TypeAlias = partial[Any]
# Yields groups of jobs, each under a name that it uses once, and is sent their results.
Plan: TypeAlias = Generator[Mapping[str, Sequence[Job]], dict[str, list[Any]], _Result]


def in_pieces(things: list[_Result], size: int) -> list[list[_Result]]:
    return [things[first : first + size] for first in range(0, len(things), size)]


def keep(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write the files that a job has handed back, each whole or not at all."""
    for name, content in files.items():
        if not (path := (folder / name).resolve()).is_relative_to(folder.resolve()):
            raise Failure(f"a job's file {name!r} lies outside {folder}")
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic(path) as scratch:
            scratch.write_bytes(content)


def attempt(work: Callable[[], _Result]) -> _Result | Failure:
    """Return what goes wrong, so that it need not end other work."""
    try:
        with explained():
            return work()
    except Failure as failure:
        return failure
    except Exception as error:
        traceback.print_exc()  # A bug.
        return Failure(f"{type(error).__name__}: {error}")


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return {"$array": b64encode(pack({"array": value})).decode()}
    if isinstance(value, bytes):
        return {"$bytes": b64encode(value).decode()}
    if isinstance(value, np.generic):
        return value.item()
    return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}


def _rich(plain: dict[str, Any]) -> Any:
    if "$array" in plain:
        return unpack(BytesIO(b64decode(plain["$array"])))["array"]
    return b64decode(plain["$bytes"]) if "$bytes" in plain else plain


def perform(job: Job) -> str:
    return json.dumps(job(), default=_plain)


@cache
def _reader(function: Callable[..., Any]) -> TypeAdapter[Any]:
    returned: Any = get_type_hints(function)["return"]
    return TypeAdapter(list[returned], config=ConfigDict(arbitrary_types_allowed=True))


def restored(job: Job, text: str) -> Any:
    """Return a result in the types that the job's function declares. The text names none."""
    return _reader(job.func).validate_python([json.loads(text, object_hook=_rich)])[0]
