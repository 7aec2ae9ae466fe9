"""Settings: declared once with a description and a range, read from YAML and from `--set`."""

import copyreg
import reprlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from copy import copy
from operator import attrgetter
from pathlib import Path
from typing import Annotated, Any, TypeVar, cast

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    create_model,
    field_validator,
)
from pydantic.fields import FieldInfo

from bbd_controller.core.errors import UserError, unknown
from bbd_controller.core.yaml_text import parse_yaml, read_yaml


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @field_validator("*")
    @classmethod
    def _within_bounds(cls, value: Any, info: ValidationInfo) -> Any:
        allowed = bounds(cls.model_fields[str(info.field_name)])
        numbers = value if isinstance(value, tuple) else (value,)
        if allowed and not all(allowed[0] <= number <= allowed[1] for number in numbers):
            raise ValueError(f"should be from {allowed[0]:g} to {allowed[1]:g}")
        return value


_Model = TypeVar("_Model", bound=Settings)


def _as_pair(value: Any) -> Any:
    if not isinstance(value, list | tuple):
        return (value, value)
    if len(value) != 2:
        raise ValueError("should be one number, or two as [low, high]")
    return value


def _ordered(pair: tuple[float, float]) -> tuple[float, float]:
    if pair[0] > pair[1]:
        raise ValueError("should have its low end first")
    return pair


def _parse_count(value: Any) -> Any:
    """Let a count be typed as 1e3."""
    try:
        return float(value) if isinstance(value, str) and "e" in value.lower() else value
    except ValueError:
        return value


Count = Annotated[int, BeforeValidator(_parse_count)]
Span = Annotated[tuple[float, float], BeforeValidator(_as_pair), AfterValidator(_ordered)]


def setting(
    description: str,
    low: float | None = None,
    high: float | None = None,
    default: Any = ...,
    *,
    label: str | None = None,
) -> Any:
    """Declare a setting, as a field of a config class.

    Args:
        description: What it means, as the manual and `ros2 param describe` show it.
        low: The least value allowed. Give it together with `high`.
        high: The greatest value allowed.
        default: Its value where no config gives one.
        label: Names a tuning key's control in the view, where the key would not be clear.
    """
    allowed: dict[str, Any] = {"low": low, "high": high}
    return Field(default, title=label, description=description, json_schema_extra=allowed)


def derived(
    base: type[_Model], fields: Mapping[str, Any], make: Callable[..., Any], *arguments: Any
) -> type[_Model]:
    """Return a subclass with more fields. `make(*arguments)` must return it again, to unpickle."""
    model: Any = create_model(base.__name__, __base__=base, **fields)
    model.__class__ = _Derived
    model.__recipe__ = make, arguments
    return cast(type[_Model], model)


class _Derived(type(Settings)):  # type: ignore[misc]
    """The metaclass of settings that are made at run time, which pickle cannot find by name."""


copyreg.pickle(_Derived, lambda model: model.__recipe__)


def bounds(field: FieldInfo) -> tuple[float, float] | None:
    extra: Any = field.json_schema_extra
    return None if not extra or extra["low"] is None else (extra["low"], extra["high"])


def leaves(model: type[Settings], prefix: str = "") -> Iterator[tuple[str, FieldInfo]]:
    """Yield every setting with its dotted key. A section's own default gives its keys theirs."""
    for name, field in model.model_fields.items():
        section: Any = field.annotation
        if Settings not in getattr(section, "__mro__", ()):  # issubclass raises on 3.10's generics.
            yield prefix + name, field
            continue
        for key, inner in leaves(section):
            if isinstance(field.default, Settings):
                inner = copy(inner)
                inner.default = attrgetter(key)(field.default)
            yield f"{prefix}{name}.{key}", inner


def flatten(settings: Settings, defaults: bool = True) -> dict[str, Any]:
    """Return the values by dotted key as JSON types, optionally without those at a default."""
    flat = _dotted(settings.model_dump(mode="json"), type(settings), "")
    if defaults:
        return flat
    fields = dict(leaves(type(settings)))
    return {k: v for k, v in flat.items() if attrgetter(k)(settings) != fields[k].default}


def _dotted(
    tree: Mapping[str, Any], model: type[Settings], source: str, unchecked: Collection[str] = ()
) -> dict[str, Any]:
    """Flatten a tree to dotted keys. Unknown keys are refused, except in `unchecked` sections."""
    known = [key for key, _ in leaves(model)]
    flat: dict[str, Any] = {}
    pending = list(tree.items())
    for key, value in pending:
        children = [] if key in known else [name for name in known if name.startswith(f"{key}.")]
        if key in flat:
            raise UserError(f"{source}: {key} is set twice")
        section, dot, _ = key.partition(".")
        is_open = section in unchecked
        is_empty_section = key in model.model_fields and value == {}
        if key in known or (is_open and dot and not children):
            flat[key] = value
        elif (children or is_open or is_empty_section) and isinstance(value, Mapping):
            pending += [(f"{key}.{name}", inner) for name, inner in value.items()]
        elif children and value != "":  # A section with every line commented out sets nothing.
            raise UserError(f"{source}: {key} is a section; set its keys, such as {children[0]}")
        elif not children and not (is_open and value == ""):
            raise UserError(f"{source}: {_unknown_key(key, known)}")
    return {key: flat[key] for key in (*known, *flat) if key in flat}


def _unknown_key(key: str, known: list[str]) -> UserError:
    section = key.rpartition(".")[0]
    misplaced = [name for name in known if name.rpartition(".")[2] == key.rpartition(".")[2]]
    siblings = {".".join(name.split(".")[: key.count(".") + 1]) for name in known}
    inside = [name for name in siblings if section and name.startswith(f"{section}.")]
    return unknown("key", key, misplaced or inside or {*known, *siblings})


def read_file(path: Path, model: type[Settings], unchecked: Collection[str] = ()) -> dict[str, Any]:
    """Return the settings in a YAML file by dotted key. It may hold only some of them."""
    tree = read_yaml(path, "a config") or {}
    if not isinstance(tree, dict):
        raise UserError(f"{path} should hold lines of `key: value`")
    return _dotted(tree, model, str(path), unchecked)


def split_assignment(assignment: str, option: str) -> tuple[str, str]:
    key, equals, text = assignment.partition("=")
    if not equals:
        raise UserError(f"{option} takes KEY=VALUE, not {assignment!r}")
    return key.strip(), text.strip()


def read_assignments(
    assignments: Iterable[str], model: type[Settings], unchecked: Collection[str] = ()
) -> dict[str, Any]:
    """Return the settings in KEY=VALUE arguments by dotted key. The last one of a key wins."""
    flat = {}
    for assignment in assignments:
        key, text = split_assignment(assignment, "--set")
        value = parse_yaml(text, f"--set {key}") if text.startswith(("[", "{")) else text
        flat.update(_dotted({key: value}, model, "--set", unchecked))
    return flat


def require_known(flat: Mapping[str, Any], model: type[Settings], source: str) -> None:
    _dotted(flat, model, source)


def validate(flat: Mapping[str, Any], model: type[_Model]) -> _Model:
    """Return checked settings from values by dotted key."""
    tree: dict[str, Any] = {}
    for key, field in leaves(model):
        if key not in flat and field.is_required():
            raise UserError(f"{key} is missing. {field.description}")
        *sections, name = key.split(".")
        branch = tree
        for section in sections:
            branch = branch.setdefault(section, {})
        branch[name] = flat.get(key, field.default)
    try:
        return model.model_validate(tree)
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(part for part in first["loc"] if isinstance(part, str))
        raise UserError(validation_message(key, first)) from None


def changed(settings: _Model, changes: Mapping[str, Any], source: str) -> _Model:
    """Return checked settings with some values, by dotted key, replaced."""
    model = type(settings)
    return validate(flatten(settings) | _dotted(changes, model, source), model)


def validation_message(key: str, found: Mapping[str, Any]) -> str:
    """Return a one-line message for one of pydantic's errors."""
    problem = found["msg"].removeprefix("Value error, ").removeprefix("Input ").split(", unable")[0]
    if isinstance(found["input"], dict) and found["type"] == "value_error":  # A rule across keys.
        return str(problem)
    return f"{key} {problem}, not {reprlib.repr(found['input'])}"
