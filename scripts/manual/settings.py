"""Tables of settings, from their declarations and the shipped configs."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple, get_args, get_origin

import yaml
from pydantic.fields import FieldInfo

from bbd_controller.brains import EVOLVABLE
from bbd_controller.core.config import bounds, flatten, leaves
from bbd_controller.core.files import share_dir
from bbd_controller.core.profile import Profile
from bbd_controller.core.run_config import RunConfig
from bbd_controller.runtime.configure import configure
from scripts.manual.markdown import code, table, text

_SHARED = "phonotaxis"  # Its defaults stand for the settings that all experiments have.


class Row(NamedTuple):
    default: str  # As it would be typed.
    allowed: str
    meaning: str


def _typed(value: Any) -> str:
    if value is None or isinstance(value, str):
        return (value or "").removeprefix(f"{share_dir()}/")
    flow = yaml.safe_dump([value], default_flow_style=True, width=10_000).strip()[1:-1]
    return flow.replace(".0,", ",").replace(".0]", "]").removesuffix(".0")


def _row(field: FieldInfo, value: Any) -> Row:
    allowed = "{:g} to {:g}".format(*limits) if (limits := bounds(field)) else ""
    if get_origin(field.annotation) is Literal:
        allowed = ", ".join(map(str, get_args(field.annotation)))
    return Row(_typed(value), allowed, field.description or "")


def _of_config(config: Any) -> dict[str, Row]:
    values = flatten(config)
    return {key: _row(field, values[key]) for key, field in leaves(type(config))}


def _of_profile() -> Iterator[tuple[str, Row]]:
    for key, field in leaves(Profile):
        yield key, _row(field, None if field.is_required() else field.default)


def rows(name: str) -> dict[str, Row]:
    """`name` is "shared", "profile", a family or an experiment. None repeats a shared row."""
    usual = _of_config(configure(_SHARED).config)
    shared = {key: usual[key] for key, _ in leaves(RunConfig) if key != "brain"}
    if name == "shared":
        return shared
    if name == "profile":
        return {key: row for key, row in _of_profile() if key not in shared}
    if name in EVOLVABLE:
        own = _of_config(configure("preference", brain=name, makes_brain=True).config)
        return {key: row for key, row in own.items() if key.startswith(("network.", "tuning."))}
    own = _of_config(configure(name).config)
    shared_last = sorted(own.items(), key=lambda item: item[0] in shared)
    return {key: row for key, row in shared_last if row != shared.get(key)}


def settings(name: str) -> str:
    cells = (
        (code(key), code(default), text(allowed), text(meaning))
        for key, (default, allowed, meaning) in rows(name).items()
    )
    return table(("Key", "Default", "Allowed", "Meaning"), cells)
