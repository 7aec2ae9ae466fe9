"""The `tuning.lesion` setting of families whose units are numbered."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import BeforeValidator

from bbd_controller.core.errors import UserError


def _normalised(value: Any) -> int | str:
    """Return 0 for none, a number for one unit, and numbers with commas for several."""
    items: Any = value.replace(",", " ").split() if isinstance(value, str) else value
    try:
        numbers = {float(item) for item in (items if isinstance(items, Sequence) else [items])}
    except (TypeError, ValueError):
        numbers = set() if value == "none" else {-1.0}
    if not all(number.is_integer() and 0 <= number <= 10_000 for number in numbers):
        raise ValueError("should list units by number, from 1, as in 2 or [2, 3]")
    units = sorted(int(number) for number in numbers - {0})
    return ",".join(map(str, units)) if len(units) > 1 else sum(units)


Lesion = Annotated[int | str, BeforeValidator(_normalised)]


def lesioned(lesion: int | str, count: int, kind: str) -> list[int]:
    """Return the indices, from 0, of the units that are lesioned among `count`."""
    indices = [int(number) - 1 for number in str(lesion).split(",") if lesion]
    if max(indices, default=0) >= count:
        raise UserError(f"tuning.lesion is {lesion}, but there are {count} {kind}")
    return indices
