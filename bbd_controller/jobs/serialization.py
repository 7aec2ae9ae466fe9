"""A job as bytes for another process, with the user's files if that is on another computer."""

import hashlib
import json
import os
import pickle
import sys
import tempfile
from functools import cache, lru_cache, partial
from io import BytesIO
from itertools import takewhile
from pathlib import Path
from typing import Any

from bbd_controller import __version__
from bbd_controller.brains import EVOLVABLE, own_spec
from bbd_controller.core import held, user_code
from bbd_controller.core.config import Settings, flatten
from bbd_controller.core.errors import UserError
from bbd_controller.core.files import PACKAGE_DIR, share_dir
from bbd_controller.core.user_code import Spec
from bbd_controller.jobs.job import Job

_PATH_KEYS = "brain", "architectures"  # The settings that name a file, some code, or a folder.


def _digest(contents: list[bytes]) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(c).digest() for c in contents)).hexdigest()[:12]


@cache
def our_source() -> str:
    """Return our version, and a digest of our code and of the shipped configs and brains."""
    config = share_dir() / "config"
    kinds = (PACKAGE_DIR, "*.py"), (config, "*.yaml"), (config, "*.npz")
    files = [file for folder, pattern in kinds for file in sorted(folder.rglob(pattern))]
    return f"{__version__} (source {_digest([file.read_bytes() for file in files])})"


def _sources(file: Path) -> list[Path]:
    """Return what importing a file runs: those near it that it imports, and their packages'."""
    files = [file]
    for each in files:
        packages = takewhile(Path.is_file, (folder / "__init__.py" for folder in each.parents))
        near = dict.fromkeys([*user_code.sources(each), *packages])
        files += [other for other in near if other not in files]
    return files


class _FileBundle:
    """The files that a setting or a name refers to. It unpickles as a reference to their copy."""

    def __init__(self, text: str) -> None:
        self._place: Spec | str
        self._installed = ""  # The digest of code that the other computer must have installed.
        if spec := own_spec(text):
            file, is_file = user_code.file_of(spec), spec.place.endswith(".py")
            files = [Path(spec.values)] if spec.values else []
            if is_file or (os.path.isabs(spec.place) and f"-packages{os.sep}" not in str(file)):
                files += _sources(file)
            else:  # It may need files of any kind.
                spec = spec._replace(place=Path(spec.place).name)
                self._installed = user_code.source_digest(file)
            self._place = spec
        else:
            self._place = os.path.abspath(os.path.expanduser(text))
            path = Path(self._place)
            files = sorted(path.glob("*.yaml")) if path.is_dir() else [path] * path.is_file()
        self._files = {str(file): file.read_bytes() for file in files}

    @property
    def digest(self) -> str:
        return _digest([self._installed.encode(), *self._files.values()])

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpack, (self._place, self._files, self._installed)


class _HeldObjects:
    """The objects in memory that a name refers to. It unpickles as that name."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._packed = {place: held.pack(place) for place in user_code.held_places(text)}

    def __reduce__(self) -> tuple[Any, ...]:
        return _adopt, (self._text, self._packed)


def _adopt(text: str, packed: dict[str, bytes]) -> str:
    for place, content in packed.items():
        held.adopt(place, content)
    return text


def _copies_dir() -> str:
    return os.path.join(tempfile.gettempdir(), "bbd-sent")  # TMPDIR is this process's own.


def with_original_paths(message: str) -> str:
    """Replace the paths of copied files in a message with the originals'."""
    is_unsent = "FileNotFoundError" in message or "ModuleNotFoundError" in message
    hint = "; a worker is sent only imported code, and files that a setting names by absolute path"
    return message.replace(_copies_dir(), "") + hint * (is_unsent and os.path.isdir(_copies_dir()))


def _unpack(place: Spec | str, files: dict[str, bytes], installed: str) -> str:
    for name, content in files.items():
        if not (copy := Path(_copies_dir() + name)).exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(content)
    if isinstance(place, str):
        if not files and not Path(place).suffix:
            os.makedirs(_copies_dir() + place, exist_ok=True)
        return _copies_dir() + place
    spec = place._replace(values=place.values and _copies_dir() + place.values)
    if installed:
        if user_code.source_digest(user_code.file_of(spec)) != installed:
            raise UserError(f"a worker has another version of {spec.place}; install yours there")
        return str(spec)
    root = Path(_copies_dir() + spec.place).parent
    while (root / "__init__.py").is_file():
        root = root.parent
    if str(root) not in sys.path:  # Or a late import might find the worker's file of that name.
        sys.path.insert(0, str(root))
    return str(spec._replace(place=_copies_dir() + spec.place))


def _path_settings(settings: dict[str, Any]) -> dict[str, str]:
    """Return the settings that point to files."""
    return {
        key: value
        for key, value in settings.items()
        if isinstance(value, str)
        and value not in ("", *EVOLVABLE)
        and (key in _PATH_KEYS or (os.path.isabs(value) and os.path.isfile(value)))
    }


def fingerprint(text: str) -> str:
    """Return a file's name and a digest of what it holds; likewise for code, or a folder."""
    spec = own_spec(text)
    objects = [held.find(place) for place in user_code.held_places(text)]
    digest = " ".join(each.digest[:12] for each in objects if each) or _FileBundle(text).digest
    return f"{spec.short if spec else Path(text).name} ({digest})"


def identity(setup: Any) -> dict[str, Any]:
    """Return all that the results of a Setup depend on, wherever its files are."""
    flat = flatten(setup.config)
    flat |= {key: fingerprint(text) for key, text in _path_settings(flat).items()}
    name = fingerprint(setup.name) if user_code.parse(setup.name) else setup.name
    return {"bbd_controller": our_source(), "experiment": name, **flat}


@lru_cache(8)
def _rebuild(
    kind: Any, name: str, settings: str, paths: tuple[tuple[str, str], ...], robot: str
) -> Any:
    return kind.from_settings(name, json.loads(settings) | dict(paths), robot)


class _Packer(pickle.Pickler):
    def __init__(self, file: BytesIO, bundles: dict[str, Any], with_files: bool) -> None:
        super().__init__(file, protocol=5)
        self._bundles, self._with_files = bundles, with_files

    def _reference(self, text: str) -> Any:
        if text not in self._bundles:
            as_files = _FileBundle if self._with_files else str
            self._bundles[text] = (_HeldObjects if user_code.held_places(text) else as_files)(text)
        return self._bundles[text]

    def _references(self, settings: dict[str, Any]) -> dict[str, Any]:
        return {key: self._reference(text) for key, text in _path_settings(settings).items()}

    def reducer_override(self, obj: Any) -> Any:
        # A Setup is sent as its name and settings, because its classes may be the user's.
        if hasattr(type(obj), "from_settings"):
            flat = flatten(obj.config)
            name = self._reference(obj.name) if user_code.parse(obj.name) else obj.name
            paths = tuple(self._references(flat).items())
            return _rebuild, (type(obj), name, json.dumps(flat), paths, obj.robot)
        if isinstance(obj, Settings) and (sent := self._references(dict(obj))):
            return partial(type(obj).model_construct, **dict(obj) | sent), ()
        return NotImplemented


def pack(job: Job, bundles: dict[str, Any], with_files: bool) -> bytes:
    """Pickle a job, with the objects that it names. `bundles` is a cache that all jobs share."""
    _Packer(packed := BytesIO(), bundles, with_files).dump(job)
    return packed.getvalue()
