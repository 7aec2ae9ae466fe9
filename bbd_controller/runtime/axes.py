"""The settings that a sweep or a study varies, read from `--over` or from a dict."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from bbd_controller.core import user_code
from bbd_controller.core.config import read_assignments, split_assignment
from bbd_controller.core.errors import UserError
from bbd_controller.runtime.naming import as_typed

MAX_AXES, MAX_VALUES, MAX_CELLS = 2, 1000, 100_000
# Values by dotted key, in a list, or in a dict that labels them. Or texts, as `--over` takes them.
Over: TypeAlias = Mapping[str, Iterable[Any]] | Sequence[str]


class Axis(NamedTuple):
    key: str
    labels: list[str]
    typed: list[Any]  # As `--set` would give them.


def read_axes(over: Over, model: Any, unchecked: Collection[str] = ()) -> list[Axis]:
    """Check the keys, except in the `unchecked` sections. The values are not checked."""
    over = [over] if isinstance(over, str) else over
    if not 1 <= len(over) <= MAX_AXES:
        raise UserError("give one or two of --over KEY=LOW:HIGH:COUNT or --over KEY=A,B,C")
    if isinstance(over, Mapping):
        axes = [_axis_of(key, values, model, unchecked) for key, values in over.items()]
    else:
        axes = [_read_axis(str(text), model, unchecked) for text in over]
    if len({axis.key for axis in axes}) < len(axes):
        raise UserError(f"--over names {axes[0].key} twice")
    for key, labels, _ in axes:
        if not 2 <= len(set(labels)) == len(labels) <= MAX_VALUES:
            raise UserError(f"--over {key} takes 2 to {MAX_VALUES:,} different values, as in A,B,C")
    if (cells := math.prod(len(axis.labels) for axis in axes)) > MAX_CELLS:
        raise UserError(f"a sweep has at most {MAX_CELLS:,} cells, not {cells:,}")
    return axes


def _axis_of(key: str, values: Any, model: Any, unchecked: Collection[str]) -> Axis:
    if isinstance(values, str):
        return _read_axis(f"{key}={values}", model, unchecked)
    if not isinstance(values, Iterable):
        raise UserError(f"over should give {key} a list of values, not {values!r}")
    listed = values.values() if isinstance(values, Mapping) else values
    texts = ",".join(as_typed(key, value, is_item=True) for value in listed)
    axis = _read_axis(f"{key}={texts}", model, unchecked)
    if isinstance(values, Mapping):
        return axis._replace(labels=[str(label) for label in values])
    names = [_object_name(label) or label for label in axis.labels]
    counts = Counter(names)
    labels = [
        f"{name} {number}" if name != label and counts[name] > 1 else name
        for number, (name, label) in enumerate(zip(names, axis.labels, strict=True), 1)
    ]
    return axis._replace(labels=labels)


def _object_name(text: str) -> str:
    if not user_code.held_places(text):
        return ""
    return spec.name if (spec := user_code.parse(text)) else Path(text).stem


def _read_axis(text: str, model: Any, unchecked: Collection[str]) -> Axis:
    key, values = split_assignment(text, "--over")
    is_range = ":" in values and "," not in values and key != "brain"
    try:
        typed = read_assignments([f"{key}=[{'' if is_range else values}]"], model, unchecked)[key]
    except UserError as error:
        raise UserError(str(error).replace("--set", "--over")) from None
    if is_range:
        try:
            low, high, count = map(float, values.split(":"))
        except ValueError:
            raise UserError(f"--over {key} takes LOW:HIGH:COUNT, not {values!r}") from None
        if not (math.isfinite(high - low) and count.is_integer() and 2 <= count <= MAX_VALUES):
            raise UserError(
                f"--over {key} takes LOW:HIGH:COUNT with finite ends, and a whole COUNT from 2 "
                f"to {MAX_VALUES:,}, not {values!r}"
            )
        typed = [f"{value:.10g}" for value in np.linspace(low, high, int(count)).round(12) + 0.0]
    labels = [str(value).replace("'", "") for value in typed]
    return Axis(key, labels, labels if key == "brain" else typed)
