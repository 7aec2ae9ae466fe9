"""Results on stdout; progress and remarks on stderr. Nothing is read as markup."""

import json
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn

_STDERR = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
_LOG_LINE_EVERY_S = 1.0


def remark(text: str) -> None:
    _STDERR.print(printable(text))


def warn_of(source: object, problems: Iterable[str]) -> None:
    for problem in problems:
        remark(f"warning: {source}: {problem}")


def printable(text: str) -> str:
    """A name from a file must not be able to steer the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def result(value: Mapping[str, Any], as_json: bool, text: str) -> None:
    print(json.dumps(value, allow_nan=False) if as_json else printable(text))


@contextmanager
def progress(text: str) -> Iterator[Callable[[float, str], None]]:
    """Yield a function that takes the share done and a few words. A log gets occasional lines."""
    if _STDERR.is_terminal:
        columns = SpinnerColumn(), BarColumn(24), TextColumn("{task.description}", markup=False)
        with Progress(*columns, console=_STDERR, transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(text, total=1)
            yield lambda share, text: bar.update(task, completed=share, description=text)
        return
    remark(text)
    told, told_s = text, time.monotonic()

    def log(_: float, text: str) -> None:
        nonlocal told, told_s
        if text != told and time.monotonic() - told_s > _LOG_LINE_EVERY_S:
            told, told_s = text, time.monotonic()
            remark(text)

    yield log
