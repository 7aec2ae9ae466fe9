"""Append-only JSON Lines logs that survive a kill: a line of settings, then one per entry."""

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
    genes_crc: int  # Checks on resuming that the optimiser proposes the same genes again.
    fitness: list[float]
    validation: float


def read_entries(path: Path) -> list[Entry]:
    """Return the generations in an evolution's log, without opening it to write."""
    try:
        return [Entry.model_validate_json(line) for line in path.read_bytes().split(b"\n")[1:-1]]
    except ValidationError:
        raise UserError(f"{path} is damaged") from None


def require_same(path: Path, original: Mapping[str, Any], settings: Mapping[str, Any]) -> None:
    for key in {**settings, **original}:
        if original.get(key) != settings.get(key):
            raise UserError(
                f"{path} was begun with {key}={original.get(key, 'its default')}, not "
                f"{settings.get(key, 'its default')}; resume with the options, files and code "
                "that began it"
            )


class JsonLinesLog(Generic[_Entry]):
    """Opens or creates the log at `path`. Refuses one that was started with other settings."""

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
        *lines, incomplete = self._file.read().split(b"\n")
        try:
            original = dict(json.loads(lines[0])) if lines else settings
            entries = [entry.model_validate_json(line) for line in lines[1:]]
        except (ValidationError, ValueError, TypeError):
            raise UserError(f"{self.path} is damaged; start a new {kind}") from None
        require_same(self.path, original, settings)
        self._file.truncate(self._file.tell() - len(incomplete))  # Drop a half-written line.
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


class EvolutionLog(JsonLinesLog[Entry]):
    """One entry per generation."""

    def __init__(self, path: Path, settings: Mapping[str, Any]) -> None:
        super().__init__(path, settings, Entry, "evolution")
