"""Describes a brain's tuning keys for the view's controls, in words with units."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, get_args, get_origin

from bbd_controller.core.brain import Brain, Control, Tunable
from bbd_controller.core.config import Settings, bounds, leaves
from bbd_controller.core.interventions import shown

_UNITS = {"s": "s", "ms": "ms", "hz": "Hz", "m": "m", "mps": "m/s", "rad": "rad", "radps": "rad/s"}
_UNITS |= {"deg": "degrees", "scale": "factor"}


class TuningControl(NamedTuple):
    key: str
    label: str
    hint: str
    value: Any  # At the start.
    bounds: tuple[float, float] | None
    control: Control


def in_words(key: str) -> str:
    """Return "Turn rate (rad/s)" for `turn_rate_radps`."""
    name, _, suffix = key.rpartition("_")
    text = (f"{name} ({_UNITS[suffix]})" if name and suffix in _UNITS else key).replace("_", " ")
    return text[:1].upper() + text[1:]


def tuning_controls(
    model: type[Settings], values: Mapping[str, Any], brain: Brain
) -> tuple[TuningControl, ...]:
    controls = []
    for key, info in leaves(model):
        control, value = Control(), values.get(key, info.default)
        if isinstance(brain, Tunable) and info.annotation is not float:
            control = brain.control(key)
        elif isinstance(brain, Tunable):  # A user's own parameter may be called `lesion`.
            control = Control(acts=brain.control(key).acts)
        if get_origin(info.annotation) is Literal:
            control = control._replace(choices=get_args(info.annotation))
        value = str(value) if control.is_list else value  # One unit alone is a number.
        label, hint = info.title or in_words(key), f"{info.description} It is tuning.{key}."
        controls.append(TuningControl(key, label, hint, value, bounds(info), control))
    return tuple(controls)


def listed(value: object) -> list[str]:
    """Return the names in the value of a key that takes a list, such as `lesion`."""
    return [name for name in str(value).replace(",", " ").split() if name not in ("0", "none")]


def tuning_lines(controls: tuple[TuningControl, ...], values: Mapping[str, Any]) -> list[str]:
    lines = []
    for each in controls:
        if (value := values.get(each.key)) is not None:
            text = ", ".join(listed(value)) or "none" if each.control.is_list else shown(value)
            lines.append(f"{each.label}: {text}")
    return lines
