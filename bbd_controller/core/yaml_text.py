"""YAML that people write, as a tree of text."""

from pathlib import Path
from typing import Any

import yaml

from bbd_controller.core.errors import UserError

MAX_CONFIG_BYTES = 100_000


class _TextLoader(yaml.BaseLoader):
    """Leaves every scalar as text for its setting to parse: YAML 1.1 misreads 1e-3, 010 and no."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(
                        None, None, f"{key.value} is set twice", key.start_mark
                    )
                seen.add(key.value)
        return super().construct_mapping(node, deep)


def parse_yaml(text: bytes | str, source: str) -> Any:
    try:
        return yaml.load(text, _TextLoader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        problem = str(error.problem)
        advice = " (use spaces, not tabs)" if "'\\t'" in problem else ""
        raise UserError(f"{source}{line}: {problem}{advice}") from None
    except yaml.YAMLError:
        raise UserError(f"{source} is not UTF-8 text; save it as UTF-8") from None
    except RecursionError:
        raise UserError(f"{source} is nested too deeply to be a config") from None


def read_yaml(path: Path, kind: str) -> Any:
    """Return a file's tree, with every scalar as text. `kind` is what it should be: "a config"."""
    with path.open("rb") as file:
        text = file.read(MAX_CONFIG_BYTES + 1)
    if len(text) > MAX_CONFIG_BYTES:
        raise UserError(f"{path} is over {MAX_CONFIG_BYTES:,} bytes, too large for {kind}")
    return parse_yaml(text, str(path))
