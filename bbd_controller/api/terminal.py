"""Terminal and notebook output: results on stdout, progress and messages on stderr."""

import html
import json
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn

from bbd_controller.core import held

_STDERR = Console(
    stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True, force_jupyter=False
)
_LOG_LINE_EVERY_S, _NOTEBOOK_EVERY_S = 1.0, 0.2
_shows_progress = ContextVar("shows_progress", default=True)


def notify(text: str) -> None:
    _STDERR.print(printable(held.shown(text)))


def warn_about(source: object, problems: Iterable[str]) -> None:
    for problem in problems:
        notify(f"warning: {source}: {problem}")


def printable(text: str) -> str:
    """Escape control characters, so that text from a file cannot control the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def one_line(text: str) -> str:
    return printable(text).replace("\n", r"\n")


def result(value: Mapping[str, Any], as_json: bool, *lines: str) -> None:
    print(json.dumps(value, allow_nan=False) if as_json else printable("\n".join(lines)))


def _in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return hasattr(ipython and ipython.get_ipython(), "kernel")


def has_keyboard() -> bool:
    """A notebook's kernel may share the terminal of its server, where nobody is watching."""
    return os.isatty(0) and not _in_notebook()


@contextmanager
def progress_shown(is_shown: bool) -> Iterator[None]:
    token = _shows_progress.set(is_shown)
    try:
        yield
    finally:
        _shows_progress.reset(token)


@contextmanager
def _notebook_bar(text: str) -> Iterator[Callable[[float, str], None]]:
    """Plain HTML, since rich's own bar would need ipywidgets there."""
    display, shown_s = sys.modules["IPython"].display.display, time.monotonic()

    def bar(fraction: float, text: str) -> dict[str, str]:
        markup = f'<progress value="{fraction:.3f}"></progress> {html.escape(text)}'
        return {"text/html": markup, "text/plain": f"{fraction:.0%} {printable(text)}"}

    def show(fraction: float, text: str) -> None:
        nonlocal shown_s
        if time.monotonic() - shown_s > _NOTEBOOK_EVERY_S:
            shown_s = time.monotonic()
            handle.update(bar(fraction, text), raw=True)

    handle = display(bar(0, text), raw=True, display_id=True)
    try:
        yield show
    finally:
        handle.update({"text/html": "", "text/plain": ""}, raw=True)


@contextmanager
def progress(text: str) -> Iterator[Callable[[float, str], None]]:
    """Yield a callback(fraction done, text) that draws a bar, or in a log prints a few lines."""
    if not _shows_progress.get():
        yield lambda *_: None
        return
    if _in_notebook():
        with _notebook_bar(text) as show:
            yield show
        return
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
