"""The numbers of a user's brain that evolution may set."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike


class Parameter:
    """A class attribute, which an instance reads as a float, or as an array of its own."""

    def __init__(self, default: ArrayLike, low: float, high: float) -> None:
        self.default, self.low, self.high = np.array(default, float), float(low), float(high)
        if not -np.inf < self.low < self.high < np.inf:
            raise ValueError(f"a Parameter needs a finite low below its high, not {low} and {high}")
        if not self.allows(self.default):
            raise ValueError(f"a Parameter's default should be from {low} to {high}")

    def allows(self, value: ArrayLike) -> bool:
        numbers = np.asarray(value)
        return bool(((self.low <= numbers) & (numbers <= self.high)).all())

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, brain: object, owner: type | None = None) -> Any:
        if brain is None:
            return self
        if self._name not in vars(brain):
            vars(brain)[self._name] = plain(self.default)
        return vars(brain)[self._name]

    def __set__(self, brain: object, value: Any) -> None:
        if value is not self:  # A dataclass's __init__ hands us ourselves as the default.
            vars(brain)[self._name] = value


def plain(value: np.ndarray) -> Any:
    return value.copy() if value.ndim else value.item()


def declared(code: type) -> dict[str, Parameter]:
    found = {name: value for base in code.__mro__[::-1] for name, value in vars(base).items()}
    if dataclasses.is_dataclass(code):  # With slots, it keeps its defaults only there.
        found |= {field.name: field.default for field in dataclasses.fields(code)}
    return {name: value for name, value in found.items() if isinstance(value, Parameter)}


def encode(parameters: Mapping[str, Parameter], values: Mapping[str, np.ndarray]) -> np.ndarray:
    """Return genes in [0, 1]."""
    shares = [(values[name] - p.low) / (p.high - p.low) for name, p in parameters.items()]
    return np.concatenate([np.ravel(share) for share in shares])


def decode(parameters: Mapping[str, Parameter], genes: np.ndarray) -> dict[str, np.ndarray]:
    parts = np.split(genes, np.cumsum([each.default.size for each in parameters.values()]))
    return {
        name: np.clip(p.low + part * (p.high - p.low), p.low, p.high).reshape(p.default.shape)
        for (name, p), part in zip(parameters.items(), parts, strict=False)
    }
