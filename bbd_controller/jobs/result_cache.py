"""The results of a command's finished jobs, kept until the command is complete."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from bbd_controller.learning.evolution_log import Lines

FILE_NAME = "unfinished.jsonl"


class _Line(BaseModel):
    job: str
    result: str


class ResultCache:
    def __init__(self, lines: Lines[_Line]) -> None:
        self._lines, self.is_wanted = lines, True
        self.earlier = {line.job: line.result for line in lines.entries}
        self.is_empty = not self.earlier

    def add(self, job: str, result: str) -> None:
        self._lines.append(_Line(job=job, result=result))
        self.is_empty = False


@contextmanager
def open_result_cache(
    folder: Path, settings: Mapping[str, Any], kind: str
) -> Iterator[ResultCache]:
    """The file is removed on leaving if it holds no result, or is no longer wanted."""
    with closing(Lines(folder / FILE_NAME, settings, _Line, kind)) as lines:
        ledger = ResultCache(lines)
        try:
            yield ledger
        finally:
            if ledger.is_empty or not ledger.is_wanted:
                lines.path.unlink()
