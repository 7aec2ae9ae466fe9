"""A job as bytes for another process, with the user's files if that is on another computer."""

import hashlib
import json
import os
import pickle
import sys
import tempfile
from functools import cache, lru_cache
from io import BytesIO
from itertools import takewhile
from pathlib import Path
from typing import Any

from bbd_controller import __version__
from bbd_controller.brains import EVOLVABLE, own_spec
from bbd_controller.core import user_code
from bbd_controller.core.config import Settings, flatten, validate
from bbd_controller.core.errors import UserError
from bbd_controller.core.files import PACKAGE_DIR, share_dir
from bbd_controller.core.user_code import Spec
from bbd_controller.jobs.job import Job
from bbd_controller.runtime.config_types import config_type
from bbd_controller.runtime.registry import open_experiment
from bbd_controller.runtime.setup import Setup

_PLACES = "brain", "architectures"  # The settings that name a file, some code, or a folder.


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


class _Parcel:
    """What a setting or a name points to. It is unpickled as the text that points to its copy."""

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


def _mirror() -> str:
    return os.path.join(tempfile.gettempdir(), "bbd-sent")  # TMPDIR is this process's own.


def with_original_paths(message: str) -> str:
    """Name the user's files as they know them."""
    is_unsent = "FileNotFoundError" in message or "ModuleNotFoundError" in message
    hint = "; a worker is sent only imported code, and files that a setting names by absolute path"
    return message.replace(_mirror(), "") + hint * (is_unsent and os.path.isdir(_mirror()))


def _unpack(place: Spec | str, files: dict[str, bytes], installed: str) -> str:
    for name, content in files.items():
        if not (copy := Path(_mirror() + name)).exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(content)
    if isinstance(place, str):
        if not files and not Path(place).suffix:
            os.makedirs(_mirror() + place, exist_ok=True)
        return _mirror() + place
    spec = place._replace(values=place.values and _mirror() + place.values)
    if installed:
        if user_code.source_digest(user_code.file_of(spec)) != installed:
            raise UserError(f"a worker has another version of {spec.place}; install yours there")
        return str(spec)
    root = Path(_mirror() + spec.place).parent
    while (root / "__init__.py").is_file():
        root = root.parent
    if str(root) not in sys.path:  # Or a late import might find the worker's file of that name.
        sys.path.insert(0, str(root))
    return str(spec._replace(place=_mirror() + spec.place))


def _named(settings: dict[str, Any]) -> dict[str, str]:
    """Return the settings that point to files."""
    return {
        key: value
        for key, value in settings.items()
        if isinstance(value, str)
        and value not in ("", *EVOLVABLE)
        and (key in _PLACES or (os.path.isabs(value) and os.path.isfile(value)))
    }


def fingerprint(text: str) -> str:
    """Return a file's name and a digest of what it holds; likewise for code, or a folder."""
    spec = own_spec(text)
    return f"{spec.short if spec else Path(text).name} ({_Parcel(text).digest})"


def identity(setup: Setup) -> dict[str, Any]:
    """Return all that the results of a setup depend on, wherever its files are."""
    flat = flatten(setup.config)
    flat |= {key: fingerprint(text) for key, text in _named(flat).items()}
    name = fingerprint(setup.name) if user_code.parse(setup.name) else setup.name
    return {"bbd_controller": our_source(), "experiment": name, **flat}


@lru_cache(8)
def _setup(name: str, settings: str, places: tuple[tuple[str, str], ...], robot: str) -> Setup:
    name, experiment = open_experiment(name)
    values = json.loads(settings) | dict(places)
    config = validate(values, config_type(experiment, values.get("brain")))
    return Setup(name, experiment, config, robot)


def _settings(model: type[Settings], values: dict[str, Any]) -> Settings:
    return model.model_construct(**values)


class _Packer(pickle.Pickler):
    def __init__(self, file: BytesIO, parcels: dict[str, Any] | None) -> None:
        super().__init__(file, protocol=5)
        self._parcels = parcels

    def _sent(self, text: str) -> Any:
        if self._parcels is not None and text not in self._parcels:
            self._parcels[text] = _Parcel(text)
        return text if self._parcels is None else self._parcels[text]

    def reducer_override(self, thing: Any) -> Any:
        if isinstance(thing, Setup):  # A user's classes are not found by their modules' names.
            flat = flatten(thing.config)
            name = self._sent(thing.name) if user_code.parse(thing.name) else thing.name
            places = tuple((key, self._sent(text)) for key, text in _named(flat).items())
            return _setup, (name, json.dumps(flat), places, thing.robot)
        if isinstance(thing, Settings) and (named := _named(dict(thing))):
            sent = {key: self._sent(text) for key, text in named.items()}
            return _settings, (type(thing), dict(thing) | sent)
        return NotImplemented


def pack(job: Job, parcels: dict[str, Any] | None = None) -> bytes:
    """With `parcels`, files go along. They are kept there, so that every job gets the same."""
    _Packer(packed := BytesIO(), parcels).dump(job)
    return packed.getvalue()
