"""The context passed to an experiment's `claims.protocol`, and helpers for its figures."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from bbd_controller.jobs.job import Job, Plan, write_files
from bbd_controller.jobs.scheduler import Executor
from bbd_controller.plotting.formats import also_saved_as
from bbd_controller.reproduce.claim import Claim

Protocol: TypeAlias = Plan[list[Claim]]
# Contents by file name, because a remote job cannot write to the output folder.
FigureFiles: TypeAlias = dict[str, bytes]


class Findings(NamedTuple):
    claims: list[Claim]
    pictures: FigureFiles


@dataclass(frozen=True)
class ReproduceContext:
    folder: Path
    seed: int
    is_quick: bool = False

    def size(self, full: int, quick: int) -> int:
        return min(full, quick) if self.is_quick else full

    def seeds(self, full: int, quick: int) -> range:
        """Return a seed for each repeat of an evolution or a training."""
        return range(self.seed * full, self.seed * full + self.size(full, quick))

    def keep(self, pictures: FigureFiles) -> None:
        write_files(self.folder, pictures)


def render_figure(name: str, draw: Callable[..., Any], *arguments: Any) -> FigureFiles:
    """Return the bytes that `draw(path, *arguments)` saves, by file name."""
    with tempfile.TemporaryDirectory() as scratch:
        draw(Path(scratch, name), *arguments)
        return {file.name: file.read_bytes() for file in sorted(Path(scratch).iterdir())}


def _with_copies(figure_format: str, job: Job) -> Any:
    with also_saved_as(figure_format):
        return job()


class CopyingFigures:
    """An executor whose jobs save each figure in one more format. The report needs the PNG."""

    def __init__(self, executor: Executor, figure_format: str) -> None:
        self._executor, self._format = executor, figure_format

    def __getattr__(self, name: str) -> Any:
        return getattr(self._executor, name)

    def submit(self, ticket: object, job: Job) -> None:
        self._executor.submit(ticket, partial(_with_copies, self._format, job))
