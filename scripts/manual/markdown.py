"""Plain text as Markdown."""

import html
import re
from collections.abc import Iterable, Sequence


def text(plain: str) -> str:
    """Escape all but what is in backticks."""
    parts = " ".join(plain.split()).split("`")
    parts[::2] = (re.sub(r"[\\|*_\[\]]", r"\\\g<0>", html.escape(p, False)) for p in parts[::2])
    return "`".join(parts)


def code(plain: str) -> str:
    return f"`{plain}`" if plain else ""


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))
