"""Parses hand-written YAML into a tree of strings, with limits and helpful errors."""

import re
from copy import deepcopy
from functools import lru_cache
from pathlib import Path
from typing import Any

import yaml

from bbd_controller.core.errors import UserError

MAX_CONFIG_BYTES = 100_000
_MAX_CHARACTERS = 10 * MAX_CONFIG_BYTES  # Once every alias is written out.
_NO_BREAK = re.compile("(^ *|[:-])\N{NO-BREAK SPACE}", re.MULTILINE)  # As in text from a web page.
_NO_TEXT = re.compile("[\0\ud800-\udfff]")


class _TextLoader(yaml.BaseLoader):
    """Leaves every scalar as text for its setting to parse: YAML 1.1 misreads 1e-3, 010 and no."""

    def construct_scalar(self, node: Any) -> str:
        if _NO_TEXT.search(text := str(super().construct_scalar(node))):
            raise yaml.MarkedYAMLError(None, None, "an escape is no character", node.start_mark)
        return text

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    problem = f"{key.value} is set twice"
                    raise yaml.MarkedYAMLError(None, None, problem, key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


def _is_too_large(tree: Any) -> bool:
    """Whether the tree is too large once expanded: nested aliases grow exponentially."""
    waiting, size = [tree], 0
    while waiting and size <= _MAX_CHARACTERS:
        value = waiting.pop() or ""
        size += len(value)
        if not isinstance(value, str):
            waiting += [*value, *value.values()] if isinstance(value, dict) else value
    return size > _MAX_CHARACTERS


def _advice(error: yaml.MarkedYAMLError) -> str:
    """Return a hint about an invisible character, which may precede the line that fails."""
    if "'\\t'" in str(error.problem):
        return " (use spaces, not tabs)"
    read = str(getattr(error.problem_mark, "buffer", ""))
    if found := _NO_BREAK.search(read):
        line = read.count("\n", 0, found.end()) + 1
        return f" (line {line} has a no-break space; type a plain one)"
    return ""


def parse_yaml(text: bytes | str, source: str) -> Any:
    return deepcopy(_parse(text, source))


@lru_cache(64)  # Parsing is most of the time that configuring an experiment takes.
def _parse(text: bytes | str, source: str) -> Any:
    try:
        tree = yaml.load(text, _TextLoader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise UserError(f"{source}{line}: {error.problem}{_advice(error)}") from None
    except yaml.YAMLError:
        raise UserError(f"{source} is not UTF-8 text; save it as UTF-8") from None
    except RecursionError:
        raise UserError(f"{source} is nested too deeply to be a config") from None
    except (ValueError, OverflowError):
        raise UserError(f"{source} has an escape or a directive that is out of range") from None
    if _is_too_large(tree):
        raise UserError(f"{source} is over {_MAX_CHARACTERS:,} characters, with its aliases")
    return tree


def read_yaml(path: Path, kind: str) -> Any:
    """Return a file's tree, with every scalar as text. `kind` is what it should be: "a config"."""
    with path.open("rb") as file:
        text = file.read(MAX_CONFIG_BYTES + 1)
    if len(text) > MAX_CONFIG_BYTES:
        raise UserError(f"{path} is over {MAX_CONFIG_BYTES:,} bytes, too large for {kind}")
    return parse_yaml(text, str(path))
