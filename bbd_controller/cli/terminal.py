"""Terminal output: results on stdout, progress and messages on stderr, never parsed as markup."""

import json
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn

_STDERR = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
_LOG_LINE_EVERY_S = 1.0


def notify(text: str) -> None:
    _STDERR.print(printable(text))


def warn_about(source: object, problems: Iterable[str]) -> None:
    for problem in problems:
        notify(f"warning: {source}: {problem}")


def printable(text: str) -> str:
    """Escape control characters, so that text from a file cannot control the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def result(value: Mapping[str, Any], as_json: bool, *lines: str) -> None:
    print(json.dumps(value, allow_nan=False) if as_json else printable("\n".join(lines)))


@contextmanager
def progress(text: str) -> Iterator[Callable[[float, str], None]]:
    """Yield a callback(fraction done, text) that draws a bar, or in a log prints a few lines."""
    if _STDERR.is_terminal:
        columns = SpinnerColumn(), BarColumn(24), TextColumn("{task.description}", markup=False)
        with Progress(*columns, console=_STDERR, transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(text, total=1)
            yield lambda fraction, text: bar.update(task, completed=fraction, description=text)
        return
    notify(text)
    last_text, last_s = text, time.monotonic()

    def log(_: float, text: str) -> None:
        nonlocal last_text, last_s
        if text != last_text and time.monotonic() - last_s > _LOG_LINE_EVERY_S:
            last_text, last_s = text, time.monotonic()
            notify(text)

    yield log
