"""A drafted profile as YAML with a comment for each value, and the marks that are left in one."""

import math
import re
from collections.abc import Iterator, Mapping
from itertools import groupby
from pathlib import Path
from textwrap import wrap
from typing import Any, NamedTuple

import yaml

from bbd_controller.api.terminal import one_line
from bbd_controller.core.config import leaves
from bbd_controller.core.profile import Profile

MARK = "UNKNOWN:"
_COMMENT_COLUMN, _COMMENT_WIDTH, _COMMENT_LINES = 28, 70, 6
_CONTINUED = f"\n{' ' * _COMMENT_COLUMN}# "
_MARKED = re.compile(
    rf"^ {{0,8}}(?:# )?([\w.]+): [^#\n]*# {MARK} (.*(?:{_CONTINUED}.*)*)", re.MULTILINE
)
_PLAIN = re.compile(r"-?[\w/.][\w/.+-]*", re.ASCII)
_FIRST_SECTIONS = "summary", "namespace", "base", "topics"
_HEADER = (
    "# Drafted by `bbd doctor --robot ros`. Each comment says where its value came from.",
    "# Check each line that is marked as unknown, and then delete its mark.",
)


class Entry(NamedTuple):
    value: Any
    comment: str
    is_set: bool = True  # If not, it is an example that is commented out.


def guessed(value: Any, remedy: str, is_set: bool = True) -> Entry:
    return Entry(value, f"{MARK} {remedy}", is_set)


def as_yaml(entries: Mapping[str, Entry]) -> str:
    """`entries` are by dotted key."""
    keys = [key for key, _ in leaves(Profile) if key in entries]
    keys.sort(key=lambda key: key.partition(".")[0] not in _FIRST_SECTIONS)
    lines = list(_HEADER)
    for section, own in groupby(keys, lambda key: key.rpartition(".")[0]):
        lines += [f"{section}:"] * bool(section)
        for key in own:
            value, comment, is_set = entries[key]
            indent = "  " * bool(section) + "# " * (not is_set)
            setting = f"{indent}{key.rpartition('.')[2]}: {_as_text(value)} "
            wrapped = wrap(one_line(comment), _COMMENT_WIDTH, max_lines=_COMMENT_LINES)
            lines.append(f"{setting:{_COMMENT_COLUMN}}# {_CONTINUED.join(wrapped)}")
    return "\n".join(lines) + "\n"


def _as_text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_as_text, value))}]"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{_as_text(k)}: {_as_text(v)}' for k, v in value.items())}}}"
    if isinstance(value, bool):
        return str(value).lower()
    text = f"{round(value, 5) + 0:g}" if isinstance(value, float) else str(value)
    if _PLAIN.fullmatch(text):
        return text
    return str(yaml.safe_dump(text, default_style='"', width=math.inf)).strip()


def marks(text: str) -> Iterator[tuple[int, str, str]]:
    """Yield the number, the key and the remedy of each line that is marked as unknown."""
    for found in _MARKED.finditer(text := "\n".join(text.splitlines())):
        yield text.count("\n", 0, found.start()) + 1, found[1], found[2].replace(_CONTINUED, " ")


def read_text(path: Path) -> str:
    """Decode a profile as the YAML parser does."""
    return str(yaml.reader.Reader(path.read_bytes()).buffer).rstrip("\0")
