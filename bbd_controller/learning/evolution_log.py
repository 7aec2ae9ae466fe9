"""Records that a kill cannot spoil: JSON lines, one for the settings and one for each entry."""

import fcntl
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ValidationError

from bbd_controller.core.errors import UserError

FILE_NAME = "evolution.jsonl"
_Entry = TypeVar("_Entry", bound=BaseModel)


class Entry(BaseModel):
    genes_crc: int  # Shows whether the optimiser, told the same past, asks the same again.
    fitness: list[float]
    validation: float


def require_same(path: Path, begun_with: Mapping[str, Any], settings: Mapping[str, Any]) -> None:
    for key in {**settings, **begun_with}:
        if begun_with.get(key) != settings.get(key):
            raise UserError(
                f"{path} was begun with {key}={begun_with.get(key, 'its default')}, not "
                f"{settings.get(key, 'its default')}; resume with the options, files and code "
                "that began it"
            )


class Lines(Generic[_Entry]):
    """Opens or begins the record at `path`. One that was begun with other settings is refused."""

    def __init__(
        self, path: Path, settings: Mapping[str, Any], entry: type[_Entry], kind: str
    ) -> None:
        self.path = path
        self._file = path.open("a+b")
        try:
            self.entries = self._read(settings, entry, kind)
        except BaseException:
            self.close()
            raise

    def _read(self, settings: Mapping[str, Any], entry: type[_Entry], kind: str) -> list[_Entry]:
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UserError(f"another {kind} is writing {self.path}") from None
        self._file.seek(0)
        *lines, cut_short = self._file.read().split(b"\n")
        try:
            begun_with = dict(json.loads(lines[0])) if lines else settings
            entries = [entry.model_validate_json(line) for line in lines[1:]]
        except (ValidationError, ValueError, TypeError):
            raise UserError(f"{self.path} is damaged; start a new {kind}") from None
        require_same(self.path, begun_with, settings)
        self._file.truncate(self._file.tell() - len(cut_short))  # What a kill left half written.
        if not lines:
            self._write(json.dumps(settings))
        return entries

    def append(self, entry: _Entry) -> None:
        self._write(entry.model_dump_json())

    def _write(self, line: str) -> None:
        self._file.write(line.encode() + b"\n")
        self._file.flush()

    def close(self) -> None:
        self._file.close()


class EvolutionLog(Lines[Entry]):
    """An evolution's, with an entry for each generation."""

    def __init__(self, path: Path, settings: Mapping[str, Any]) -> None:
        super().__init__(path, settings, Entry, "evolution")
