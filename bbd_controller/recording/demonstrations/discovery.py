"""Finds the demonstrations in the given files and folders, and names the movement of each."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from bbd_controller.core.errors import UserError
from bbd_controller.core.files import BAG_FOLDER, user_path
from bbd_controller.recording.bag import METADATA_FILE, STORAGE_NAME
from bbd_controller.recording.demonstration_folder import UNCONFIRMED
from bbd_controller.recording.demonstrations.samples import movement_of

MOTION = ".motion"
_TEXT_SUFFIXES = ".csv", ".tsv", MOTION
# A number or a date, with at most the prefix that `ros2 bag record` gives it.
_NAMELESS = re.compile(r"(rosbag2)?[\W\d_]*")
_MAX_LISTED = 10


def is_bag(path: Path) -> bool:
    """Return whether it is a storage file, a bag folder or a run folder; not a folder of bags."""
    if not path.is_dir():
        return bool(STORAGE_NAME.fullmatch(path.name))
    stored = [each.name for each in path.iterdir() if STORAGE_NAME.fullmatch(each.name)]
    if not stored:
        return (path / BAG_FOLDER / f"{BAG_FOLDER}_0.mcap").is_file()
    # A killed recorder leaves no metadata, but has named its files for their folder.
    first = f"{path.resolve().name}_0."
    is_recorded = any(name.startswith((f"{first}mcap", f"{first}db3")) for name in stored)
    return is_recorded or (path / METADATA_FILE).exists()


def _search(folder: Path, skipped: list[Path], seen: set[Path]) -> Iterator[Path]:
    seen.add(folder.resolve())  # Guards against symlink loops.
    for path in sorted(each for each in folder.iterdir() if not each.name.startswith(".")):
        if is_bag(path) or (not path.is_dir() and path.suffix.lower() in _TEXT_SUFFIXES):
            yield path
        elif not path.is_dir() or path.name == UNCONFIRMED:
            skipped.append(path)
        elif path.resolve() not in seen:
            yield from _search(path, skipped, seen)


def _listed(paths: Sequence[Path]) -> str:
    more = len(paths) - _MAX_LISTED
    return ", ".join(map(str, paths[:_MAX_LISTED])) + f" and {more:,} more" * (more > 0)


def find_demonstrations(paths: Sequence[Path], warn: Callable[[str], None]) -> list[Path]:
    """Return each demonstration once, and warn about other files, except hidden ones."""
    found: list[Path] = []
    skipped: list[Path] = []
    for path in map(user_path, paths):
        is_folder = path.is_dir() and not is_bag(path)
        if not (inside := [*_search(path, skipped, set())] if is_folder else [path]):
            only = f"; skipped {_listed(skipped)}" * bool(skipped)
            raise UserError(f"{path} holds no bags, CSV files or {MOTION} files{only}")
        found += inside
    unique = {path.resolve(): path for path in found}
    skipped = [path for path in skipped if path.resolve() not in unique]
    if others := [path for path in skipped if not path.is_dir()]:
        warn(f"skipped what is not a bag, a CSV file or a {MOTION} file: {_listed(others)}")
    for folder in filter(Path.is_dir, skipped):
        warn(f"skipped {folder}, whose recordings are unconfirmed; name it to use them")
    return [unique[key] for key in sorted(unique)]


def name_movements(paths: Sequence[Path], warn: Callable[[str], None]) -> list[str]:
    """Return each demonstration's movement: its name less a final number, or its folder's name.

    The folder is used if the name is only a number, or is repeated in folders that hold one name
    each, as in wave/take_1 and point/take_1.
    """
    absolute = [Path(os.path.abspath(path)) for path in paths]
    names = [path.name if path.is_dir() else path.stem for path in absolute]
    stems_in: dict[Path, set[str]] = defaultdict(set)
    folders_of: dict[str, set[Path]] = defaultdict(set)
    for path, name in zip(absolute, names, strict=True):
        stems_in[path.parent].add(movement_of(name))
        folders_of[name].add(path.parent)
    repeated = {
        movement_of(name)
        for name, folders in folders_of.items()
        if len(folders) > 1 and all(len(stems_in[folder]) == 1 for folder in folders)
    }
    movements, sources = [], defaultdict[str, set[str]](set)
    for path, name in zip(absolute, names, strict=True):
        by_folder = _NAMELESS.fullmatch(name) or movement_of(name) in repeated
        movements.append((by_folder and path.parent.name) or movement_of(name))
        sources[movements[-1]].add(path.parent.name)
    for movement, folders in sources.items():
        if len(folders) > 1:
            warn(f"files in {' and '.join(sorted(folders))} are one movement, {movement}, by name")
    return movements
