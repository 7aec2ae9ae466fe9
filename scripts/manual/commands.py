"""The reference of `bbd`'s commands, from their help."""

from collections.abc import Iterator
from textwrap import dedent
from typing import Any

import typer

from bbd_controller.cli.main import app
from scripts.manual.markdown import code, table, text


def _blocks(name: str, command: Any) -> Iterator[str]:
    context = typer.Context(command, info_name=name)
    yield f"## bbd {name}"
    arguments = [each.metavar for each in command.params if each.param_type_name == "argument"]
    yield f"```text\n{' '.join(['bbd', name, *arguments, '[OPTIONS]'])}\n```"
    for paragraph in command.help.split("\n\n"):
        is_verbatim = paragraph.startswith("\b")
        yield f"```text\n{dedent(paragraph[2:])}\n```" if is_verbatim else text(paragraph)
    records = filter(None, (parameter.get_help_record(context) for parameter in command.params))
    # typer follows an argument with its Python type, as in NAME <str>.
    rows = ((code(words.partition(" <")[0]), text(help)) for words, help in records)
    yield table(("Option", "Meaning"), rows)


def commands() -> str:
    group: Any = typer.main.get_command(app)
    return "\n\n".join(block for each in group.commands.items() for block in _blocks(*each))
