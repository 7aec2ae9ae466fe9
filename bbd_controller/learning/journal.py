"""The record of an evolution: JSON lines, one for its settings and one for each generation."""

import fcntl
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from bbd_controller.core.errors import UserError

FILE_NAME = "evolution.jsonl"


class Entry(BaseModel):
    genes_crc: int  # Shows whether the optimiser, told the same past, asks the same again.
    fitness: list[float]
    validation: float


class Journal:
    """Opens or begins the journal at `path`. One that was begun with other settings is refused."""

    def __init__(self, path: Path, settings: Mapping[str, Any]) -> None:
        self.path = path
        self._file = path.open("a+b")
        try:
            self.entries = self._read(settings)
        except BaseException:
            self.close()
            raise

    def _read(self, settings: Mapping[str, Any]) -> list[Entry]:
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UserError(f"another evolution is writing {self.path}") from None
        self._file.seek(0)
        *lines, cut_short = self._file.read().split(b"\n")
        try:
            begun_with = dict(json.loads(lines[0])) if lines else settings
            entries = [Entry.model_validate_json(line) for line in lines[1:]]
        except (ValidationError, ValueError, TypeError):
            raise UserError(f"{self.path} is damaged; start a new evolution") from None
        for key, value in settings.items():
            if begun_with.get(key) != value:
                raise UserError(
                    f"{self.path} was begun with {key}={begun_with.get(key)}, not {value}; "
                    "resume with the options and code that began it"
                )
        self._file.truncate(self._file.tell() - len(cut_short))  # What a kill left half written.
        if not lines:
            self._write(json.dumps(settings))
        return entries

    def append(self, entry: Entry) -> None:
        self._write(entry.model_dump_json())

    def _write(self, line: str) -> None:
        self._file.write(line.encode() + b"\n")
        self._file.flush()

    def close(self) -> None:
        self._file.close()
