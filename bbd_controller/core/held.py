"""Objects in memory, such as a class from a notebook's cell, under names that stand for files.

Everything else refers to a task or a brain by text. A held object gets a text too, and is pickled
only if it must reach another process. No file's content can add one.
"""

import marshal
import os
import pickle
import re
import sys
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from io import BytesIO
from pathlib import Path
from types import CodeType
from typing import Any, NamedTuple

from bbd_controller.core.errors import UserError
from bbd_controller.core.user_calls import is_users_module

_VARIABLE = "BBD_OBJECTS"  # Names the file in which nodes find what their parent holds.
_PREFIX = re.compile(r"<object [0-9a-f]{8}>/")


class Held(NamedTuple):
    value: Any
    digest: str  # Of what the object does, which must not change if work is to resume.
    source_digest: str = ""  # What a brain file records: that of its file, if it has one.
    folder: str = os.curdir  # Where its relative paths start.


_held: dict[str, Held] = {}
_scope: ContextVar[list[str]] = ContextVar("scope")


def hold(file_name: str, held: Held) -> str:
    """Return a path that ends in `file_name`. It is valid until the end of the current `scope`."""
    _held[place := f"<object {uuid.uuid4().hex[:8]}>/{file_name}"] = held
    _scope.get([]).append(place)
    return place


@contextmanager
def scope() -> Iterator[None]:
    token = _scope.set(places := list[str]())
    try:
        yield
    finally:
        _scope.reset(token)
        for place in places:
            del _held[place]


def find(place: str | Path) -> Held | None:
    if not _PREFIX.match(place := str(place)):
        return None
    if place not in _held and _VARIABLE in os.environ:
        search_path, packed = pickle.loads(Path(os.environ[_VARIABLE]).read_bytes())
        sys.path += [entry for entry in search_path if entry not in sys.path]
        if place in packed:
            adopt(place, packed[place])
    return _held.get(place)


def shown(text: str) -> str:
    """Return text with only the file names of held objects."""
    return _PREFIX.sub("", text)


def pack(place: str) -> bytes:
    """Pickle an object. Code from a cell, a script or a lone module goes as it is in memory."""
    import cloudpickle

    class Pickler(cloudpickle.Pickler):
        def reducer_override(self, value: Any) -> Any:
            if isinstance(value, CodeType):  # cloudpickle drops its file's name, which errors need.
                return marshal.loads, (marshal.dumps(value),)
            return super().reducer_override(value)

    with ExitStack() as undo:
        for name in sys.modules.keys() - cloudpickle.list_registry_pickle_by_value():
            module = sys.modules[name]
            is_lone = "." not in name and is_users_module(name) and not hasattr(module, "__path__")
            if is_lone and getattr(module, "__name__", "") == name:
                cloudpickle.register_pickle_by_value(module)
                undo.callback(cloudpickle.unregister_pickle_by_value, module)
        try:
            Pickler(packed := BytesIO()).dump(_held[place])
            return packed.getvalue()
        except Exception as error:  # An object's own __reduce__ may raise anything.
            value = _held[place].value
            raise UserError(
                f"{getattr(value, '__name__', type(value).__name__)} cannot be sent to another "
                f"process ({error}). Keep to this one, with workers=1 or a simulation without "
                'ROS, or name it as "file.py:Name"'
            ) from error


def adopt(place: str, packed: bytes) -> None:
    if place not in _held:
        _held[place] = pickle.loads(packed)


@contextmanager
def shared(places: list[str]) -> Iterator[dict[str, str]]:
    """Yield the environment variables under which a child process finds these objects."""
    if not places:
        yield {}
        return
    search_path = [os.path.abspath(entry) for entry in sys.path]
    with tempfile.NamedTemporaryFile(prefix="bbd-") as file:
        pickle.dump((search_path, {place: pack(place) for place in places}), file)
        file.flush()
        yield {_VARIABLE: file.name}
