"""Where a call's files go: nowhere, unless the caller gives `out`."""

import fcntl
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from bbd_controller.api import terminal
from bbd_controller.core.errors import UserError
from bbd_controller.core.files import output_dir, remove_if_empty, user_path
from bbd_controller.plotting.formats import FORMATS, with_format

# A folder; True for a new one under runs/, as the commands make; or None to keep no file.
Out: TypeAlias = str | os.PathLike[str] | bool | None


class Output:
    """The arguments `out`, `format` and `resume`, checked."""

    def __init__(self, out: Out, figure_format: str = "png", resume: bool = False) -> None:
        if not (out is None or isinstance(out, str | os.PathLike | bool)) or out == "":
            raise UserError(f"out should be a folder, or True for a new one, not {out!r}")
        if figure_format not in FORMATS:
            raise UserError(f"format should be one of {', '.join(FORMATS)}, not {figure_format!r}")
        if not out and (resume or figure_format != "png"):
            raise UserError(f"{'resume' if resume else 'format'} is for files: give `out` too")
        self.is_kept, self.format, self.resume = bool(out), figure_format, resume
        self._folder = None if out is None or isinstance(out, bool) else Path(out)

    def figure(self, name: str) -> str:
        return with_format(name, self.format)

    def place(self, folder: Path) -> str:
        """Return the end of a progress text."""
        return f" in {folder}" if self.is_kept else ""

    def new_folder(self, label: str, results: Iterable[str]) -> Path:
        return output_dir(self._folder, label, results)

    @contextmanager
    def locked_folder(
        self, label: str, kind: str, record: str, results: Iterable[str]
    ) -> Iterator[Path]:
        """Yield a folder that nothing else writes: a new one, or one with a `record` to resume.

        If no file is to be kept, it is a temporary one.
        """
        if not self.is_kept:
            with tempfile.TemporaryDirectory(prefix="bbd-") as scratch:
                yield Path(scratch)
            return
        if self.resume:
            folder = self._folder_to_resume(label, kind, record)
        elif self._folder and (existing := user_path(self._folder) / record).exists():
            raise UserError(
                f"{existing} exists already; add --resume, or choose another output folder"
            )
        else:
            folder = self.new_folder(label, results)
        with _locked(folder):
            try:
                yield folder
            except KeyboardInterrupt:
                if (folder / record).exists():
                    terminal.notify(f"What is finished is kept in {folder}; go on with --resume.")
                raise
            finally:
                remove_if_empty(folder)

    def _folder_to_resume(self, label: str, kind: str, record: str) -> Path:
        out = self._folder
        wanted = user_path(out) / record if out else Path("runs", f"{label}-*", record)
        found = [path for path in ([wanted] if out else Path().glob(str(wanted))) if path.exists()]
        if not found:
            raise UserError(f"there is no {kind} to resume: no {wanted}")
        return max(found, key=lambda path: path.stat().st_mtime_ns).parent.resolve()


def file_to_write(path: str | os.PathLike[str]) -> Path:
    """Return the path of a file that the caller names, once its folder exists."""
    if (file := user_path(Path(path))).is_dir():
        raise UserError(f"{file} is a folder; name a file")
    file.parent.mkdir(parents=True, exist_ok=True)
    return file


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UserError(f"another command is writing {folder}") from None
        except OSError:
            pass  # NFS cannot lock a folder. The record files have their own locks.
        yield
    finally:
        os.close(descriptor)
