"""The numbers of a user's brain that evolution may set."""

import dataclasses
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bbd_controller.brains.batch import Genome
from bbd_controller.brains.gene_map import Free, GeneMap
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.config import Settings, derived, setting
from bbd_controller.core.errors import UserError


class Parameter:
    """A class attribute of your brain that evolution may set.

    An instance reads it as a float, or as an array of its own, and has it before `__init__` runs. A
    float is also the setting `tuning.NAME`, which `--set`, `--over` and the view can change.

    Args:
        default: A number or an array.
        low: The least value of each number.
        high: The greatest.
    """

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
        try:
            return brain.__dict__[self._name]
        except KeyError:
            return vars(brain).setdefault(self._name, plain(self.default))

    def __set__(self, brain: object, value: Any) -> None:
        if value is not self:  # A dataclass's __init__ hands us ourselves as the default.
            vars(brain)[self._name] = value


class State:
    """A class attribute of a compiled brain: a variable, which is also a probe and is in snapshots.

    Args:
        first: The number or array with which each trial starts.
    """

    def __init__(self, first: ArrayLike = 0.0) -> None:
        self.first = np.array(first, float)


def plain(value: np.ndarray) -> Any:
    return value.copy() if value.ndim else value.item()


def declared(code: type) -> dict[str, Parameter]:
    found = {name: value for base in code.__mro__[::-1] for name, value in vars(base).items()}
    if dataclasses.is_dataclass(code):  # With slots, it keeps its defaults only there.
        found |= {field.name: field.default for field in dataclasses.fields(code)}
    return {name: value for name, value in found.items() if isinstance(value, Parameter)}


def tuning_settings(file: BrainFile) -> type[Settings]:
    """Return the `tuning.*` settings of a class: its scalar parameters, at their present values."""
    fields = tuple(
        (name, each.low, each.high, float(file.arrays[name]))
        for name, each in declared(file.code or object).items()
        if not (each.default.ndim or name.startswith(("_", "model_")) or hasattr(Settings, name))
    )
    return _tuning_type(fields)


@cache
def _tuning_type(fields: tuple[tuple[str, float, float, float], ...]) -> type[Settings]:
    settings = {
        name: (float, setting("A parameter of the class.", *rest)) for name, *rest in fields
    }
    return derived(Settings, settings, _tuning_type, fields)


def genome(file: BrainFile) -> Genome:
    """Return the genome of a user's class. Evolution starts from the file's values."""
    parameters = declared(file.code or object)
    if not parameters:
        raise UserError(
            f"{file.header.source} has nothing to evolve: give it class attributes such as "
            "`gain = Parameter(1.0, low=-5, high=5)`"
        )
    shapes = {name: each.default.shape for name, each in parameters.items()}
    gene_map = GeneMap(shapes, {name: Free((p.low, p.high)) for name, p in parameters.items()}, {})
    shares = [(file.arrays[name] - p.low) / (p.high - p.low) for name, p in parameters.items()]
    # CMA-ES needs two dimensions, so a lone parameter gets an unused second gene.
    first = np.concatenate([*shares, [0.5] * (gene_map.genes == 1)], axis=None)

    def decode(genes: np.ndarray) -> dict[str, np.ndarray]:
        values = gene_map.decode(genes)
        return {name: values[name].clip(p.low, p.high) for name, p in parameters.items()}

    return Genome(file, len(first), decode, first)
