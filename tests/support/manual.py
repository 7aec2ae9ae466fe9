"""The manual's pages, taken apart: commands, programs, files to save, links and names in code."""

import re
import shlex
from functools import cache
from typing import NamedTuple

from markdown_it import MarkdownIt

from bbd_controller.core.files import share_dir

ROOT = share_dir()
PAGES = [
    str(path.relative_to(ROOT))
    for pattern in ("README.md", "CONTRIBUTING.md", "docs/**/*.md", "hardware/**/README.md")
    for path in sorted(ROOT.glob(pattern))
]
_ONLY_SHOWN = "text", "yaml", "ini", "csv"
_SAVE_AS = re.compile(r"Save \w+ as `([^`]+)`")


class Command(NamedTuple):
    text: str  # As written, on one line and without its comment.

    @property
    def words(self):
        return shlex.split(self.text)


class Program(NamedTuple):
    text: str


class File(NamedTuple):
    name: str
    text: str


class Page(NamedTuple):
    steps: list  # In order.
    links: list
    headings: list  # (level, text)
    spans: list  # Code within sentences and tables.
    rows: list  # Of tables, as lists of cells.

    @property
    def commands(self):
        return [step for step in self.steps if isinstance(step, Command)]

    @property
    def anchors(self):
        """As GitHub makes them."""
        return {
            re.sub(r"[^\w\- ]", "", text).lower().replace(" ", "-") for _, text in self.headings
        }


def commands_of(block):
    for line in block.replace("\\\n", " ").splitlines():
        line = re.sub(r"(^|\s)#.*", "", line).strip().removesuffix(" &")
        yield from (Command(" ".join(part.split())) for part in line.split(" && ") if part)


def parse(markdown):
    """A block that follows the words "Save this as `NAME`" is also a file."""
    page, said = Page([], [], [], [], []), ""
    tokens = MarkdownIt("commonmark").enable("table").parse(markdown)
    for before, token in zip([None, *tokens], tokens, strict=False):
        assert token.type != "code_block", f"say in a fence what this is:\n{token.content}"
        if token.type == "fence":
            page.steps.extend(_steps(token.info, token.content, _SAVE_AS.search(said)))
            said = ""
        elif token.type == "tr_open":
            page.rows.append([])
        elif token.type == "inline":
            said = " ".join(token.content.split())
            if before.type == "heading_open":
                text = "".join(child.content for child in token.children)
                page.headings.append((int(before.tag[1]), text))
            elif before.type in ("th_open", "td_open"):
                page.rows[-1].append(token.content)
            for child in token.children:
                if child.type == "code_inline":
                    page.spans.append(child.content)
                elif child.type in ("link_open", "image"):
                    page.links.append(child.attrs.get("href") or child.attrs["src"])
    return page


def _steps(language, text, saved):
    assert language in ("sh", "python", *_ONLY_SHOWN), f"a block of {language!r}:\n{text}"
    if saved:
        yield File(saved[1], text)
    if language == "python":
        yield Program(text)
    elif language == "sh":
        yield from commands_of(text)


@cache
def page(name):
    return parse((ROOT / name).read_text(encoding="utf-8"))
