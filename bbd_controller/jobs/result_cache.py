"""The results of finished jobs, stored so that an interrupted command can resume."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from bbd_controller.learning.evolution_log import JsonLinesLog

FILE_NAME = "unfinished.jsonl"


class _Record(BaseModel):
    job: str
    result: str


class ResultCache:
    def __init__(self, log: JsonLinesLog[_Record]) -> None:
        self._log, self.is_wanted = log, True
        self.earlier = {record.job: record.result for record in log.entries}
        self.is_empty = not self.earlier

    def add(self, job: str, result: str) -> None:
        self._log.append(_Record(job=job, result=result))
        self.is_empty = False


@contextmanager
def open_result_cache(
    folder: Path, settings: Mapping[str, Any], kind: str
) -> Iterator[ResultCache]:
    """Open the folder's cache. On exit, delete it if it is empty or `is_wanted` is false."""
    with closing(JsonLinesLog(folder / FILE_NAME, settings, _Record, kind)) as log:
        cache = ResultCache(log)
        try:
            yield cache
        finally:
            if cache.is_empty or not cache.is_wanted:
                log.path.unlink()
