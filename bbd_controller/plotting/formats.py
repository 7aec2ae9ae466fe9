"""The file formats of figures. Unlike `drawing`, this loads no matplotlib."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Literal, TypeAlias, get_args

Format: TypeAlias = Literal["png", "pdf", "svg"]
FORMATS: tuple[str, ...] = get_args(Format)
COPY_FORMAT = ContextVar("copy_format", default="")


def with_format(name: str, figure_format: str) -> str:
    return str(Path(name).with_suffix(f".{figure_format}"))


@contextmanager
def also_saved_as(figure_format: str) -> Iterator[None]:
    """Within, each figure that is saved gets a copy in this format."""
    token = COPY_FORMAT.set(figure_format)
    try:
        yield
    finally:
        COPY_FORMAT.reset(token)
