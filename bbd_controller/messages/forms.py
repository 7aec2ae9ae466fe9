"""Conversions to a message that set the same fields each time, so a bag can pack them at once."""

from collections.abc import Callable, Mapping, Sequence
from operator import attrgetter
from typing import Any


def _setter(path: str) -> Callable[[Any, Any], None]:
    parent, _, name = path.rpartition(".")
    if not parent:
        return lambda message, value: setattr(message, name, value)
    owner = attrgetter(parent)
    return lambda message, value: setattr(owner(message), name, value)


class Form:
    """Called with a message and a value, it fills the message. Fields are named by dotted paths.

    `numbers` makes a value's floats for `paths`, which are in the message's order, with no
    constant between them.
    """

    def __init__(
        self,
        constants: Mapping[str, Any],
        paths: Sequence[str],
        numbers: Callable[[Any], Sequence[float]],
    ) -> None:
        self.paths, self.numbers = paths, numbers
        self._constants = [(_setter(path), value) for path, value in constants.items()]
        self._setters = [_setter(path) for path in paths]

    def set_constants(self, message: Any) -> None:
        for set_field, constant in self._constants:
            set_field(message, constant)

    def __call__(self, message: Any, value: Any) -> None:
        self.set_constants(message)
        for set_field, number in zip(self._setters, self.numbers(value), strict=True):
            set_field(message, float(number))
