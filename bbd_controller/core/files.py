"""Locates the shipped files, and writes results without overwriting older ones."""

import itertools
import json
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from bbd_controller.core.errors import Failure, UserError

PACKAGE_DIR = Path(__file__).resolve().parent.parent
OUTCOME_FILE, BAG_FOLDER, SUBJECT_FILE = "outcome.json", "bag", "subject.npz"


@cache
def share_dir() -> Path:
    """Return the folder that holds config/ and urdf/: the checkout, or an install's share/."""
    installed = (prefix / "share" / "bbd_controller" for prefix in PACKAGE_DIR.parents)
    for folder in (PACKAGE_DIR.parent, *installed):
        if (folder / "package.xml").is_file():
            return folder
    raise Failure(f"share/bbd_controller is missing above {PACKAGE_DIR}: install the package again")


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` once it is written whole."""
    partial = path.with_name(f".partial-{os.getpid()}-{path.name}")
    try:
        yield partial
        with partial.open("rb") as written:
            os.fsync(written.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def user_path(typed: str | Path) -> Path:
    """Expand `~`. Unlike Path.expanduser, it accepts `~name` of no user as a file's name."""
    return Path(os.path.expanduser(typed))


def write_json(path: Path, value: object) -> None:
    with atomic(path) as partial:
        partial.write_text(json.dumps(value, indent=2, allow_nan=False) + "\n", encoding="utf-8")


def output_dir(requested: Path | None, label: str, files: Iterable[str]) -> Path:
    """Create the requested folder, or a new one under runs/. Refuses to overwrite `files`."""
    if requested is None:
        return _new_dir(Path("runs").resolve() / f"{label}-{time.strftime('%Y%m%d-%H%M%S')}")
    folder = user_path(requested).resolve()
    for name in files:
        if (folder / name).exists():
            raise UserError(f"{folder / name} exists already; choose another output folder")
    folder.mkdir(parents=True, exist_ok=True)
    if not os.access(folder, os.W_OK):
        raise UserError(f"cannot write to {folder}; choose another output folder")
    return folder


def remove_if_empty(folder: Path) -> None:
    """Remove the output folder of a command that failed before it wrote anything."""
    with suppress(OSError):
        folder.rmdir()


def _new_dir(stem: Path) -> Path:
    stem.parent.mkdir(parents=True, exist_ok=True)
    folder, suffixes = stem, itertools.count(2)
    while True:
        try:
            folder.mkdir()
            return folder
        except FileExistsError:
            folder = stem.with_name(f"{stem.name}-{next(suffixes)}")
