"""Validation helpers and error messages, shared by anatomy files and architecture files."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Annotated, Any, TypeVar, get_args

from pydantic import BaseModel, BeforeValidator, StringConstraints, ValidationError

from bbd_controller.core.config import validation_message
from bbd_controller.core.errors import UserError, unknown

Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_]{0,39}$")]
_Model = TypeVar("_Model", bound=BaseModel)


def listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _joined(value: Any) -> Any:
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else value


Listing = Annotated[str, BeforeValidator(_joined)]  # Comma-separated names, or `none`.


def names_in(listing: str) -> list[str]:
    return [] if listing == "none" else listing.replace(",", " ").split()


def require(kind: str, name: str, known: Collection[str], place: str) -> None:
    if name not in known:
        by_lower = {other.lower(): other for other in known}
        problem = f"there is no {kind} {name!r}"
        if name.lower() in by_lower:
            problem = f"unknown {kind} {name!r}; it is spelt {by_lower[name.lower()]!r}"
        elif known:
            problem = str(unknown(kind, name, known))
        raise UserError(f"{place}: {problem}")


def within(count: int, limit: int, owner: str, noun: str) -> None:
    if count > limit:
        raise UserError(f"{owner} has {count:,} {noun}, over the limit of {limit:,}")


@contextmanager
def errors_at(place: str) -> Iterator[None]:
    """Prefix the message of a UserError with where it happened."""
    try:
        yield
    except UserError as error:
        raise UserError(f"{place}: {error}") from None


def validated(tree: dict[str, Any], model: type[_Model]) -> _Model:
    try:  # A section with every line commented out is an empty string.
        return model.model_validate({key: value for key, value in tree.items() if value != ""})
    except ValidationError as error:
        raise UserError(_explain(error, model)) from None


def _explain(error: ValidationError, model: type[BaseModel]) -> str:
    # A misspelt key also leaves one missing, and the misspelling is the cause.
    first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
    place = first["loc"]
    key = ".".join(str(part + 1) if isinstance(part, int) else part for part in place)
    if first["type"] == "extra_forbidden":
        return f"{key}: {unknown('key', str(place[-1]), _keys(model, list(place[:-1])))}"
    if first["type"] == "missing":
        return f"{key} is missing"
    if first["type"] == "string_pattern_mismatch":
        return f"{first['input']!r} should be a name of up to 40 letters, digits and underscores"
    return validation_message(key, first)


def _keys(model: Any, place: list[Any]) -> list[str]:
    """Return the valid keys at a location in a model."""
    if not hasattr(model, "model_fields"):  # A dictionary, a tuple, an annotation or an option.
        origin, inner = getattr(model, "__origin__", None), get_args(model)
        is_indexed = origin in (dict, tuple)
        return _keys(inner[origin is dict], place[is_indexed:])
    fields = {field.alias or name: field for name, field in model.model_fields.items()}
    return _keys(fields[place[0]].annotation, place[1:]) if place else list(fields)
