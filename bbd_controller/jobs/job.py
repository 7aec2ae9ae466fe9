"""The Job and Plan types, and the JSON encoding of a job's result."""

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
from bbd_controller.core.errors import Failure, os_errors_as_failures
from bbd_controller.core.files import atomic

_Result = TypeVar("_Result")
# A module-level function with its arguments. It must be pure, since it may run anywhere, or twice.
# It may return JSON types, bytes, arrays, named tuples and dataclasses.
Job: TypeAlias = partial[Any]
# A generator that yields groups of jobs, each under a unique name, and is sent their results.
Plan: TypeAlias = Generator[Mapping[str, Sequence[Job]], dict[str, list[Any]], _Result]


def in_pieces(items: list[_Result], size: int) -> list[list[_Result]]:
    return [items[first : first + size] for first in range(0, len(items), size)]


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """Atomically write the files that a job returned."""
    for name, content in files.items():
        if not (path := (folder / name).resolve()).is_relative_to(folder.resolve()):
            raise Failure(f"a job's file {name!r} lies outside {folder}")
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic(path) as scratch:
            scratch.write_bytes(content)


def attempt(work: Callable[[], _Result]) -> _Result | Failure:
    """Return the result of `work`, or its exception as a Failure, so that other work goes on."""
    try:
        with os_errors_as_failures():
            return work()
    except Failure as failure:
        return failure
    except Exception as error:
        traceback.print_exc()  # A bug.
        return Failure(f"{type(error).__name__}: {error}")


def _encode(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return {"$array": b64encode(pack({"array": value})).decode()}
    if isinstance(value, bytes):
        return {"$bytes": b64encode(value).decode()}
    if isinstance(value, np.generic):
        return value.item()
    return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}


def _decode(encoded: dict[str, Any]) -> Any:
    if "$array" in encoded:
        return unpack(BytesIO(b64decode(encoded["$array"])))["array"]
    return b64decode(encoded["$bytes"]) if "$bytes" in encoded else encoded


def run_job(job: Job) -> str:
    return json.dumps(job(), default=_encode)


@cache
def _result_adapter(function: Callable[..., Any]) -> TypeAdapter[Any]:
    returned: Any = get_type_hints(function)["return"]
    return TypeAdapter(list[returned], config=ConfigDict(arbitrary_types_allowed=True))


def decode_result(job: Job, text: str) -> Any:
    """Decode a result into the return type of the job's function. The JSON names no types."""
    return _result_adapter(job.func).validate_python([json.loads(text, object_hook=_decode)])[0]
