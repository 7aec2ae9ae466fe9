"""Blocks, lanes and the primitives on them in NumPy, so that equations also run under a debugger.

Each operation gives the bytes of its compiled form.
"""

import os
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

VARIABLE = "BBD_UNCOMPILED"


def is_wanted() -> bool:
    return os.environ.get(VARIABLE, "0") not in ("", "0")


class Lanes(np.ndarray):
    """One number for each agent. Plain numbers are rounded to float32, and `+=` makes a new one."""

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **_: Any) -> Any:
        plain = (np.asarray(x, bool if np.result_type(x).kind == "b" else "f4") for x in inputs)
        return np.asarray(getattr(ufunc, method)(*plain)).view(Lanes)

    def __mod__(self, other: Any) -> Any:
        return self - other * np.floor(self / other)

    def __rmod__(self, other: Any) -> Any:
        return _lanes(other) % self

    __imod__ = __mod__

    def __pow__(self, power: Any, modulus: None = None, /) -> Any:
        result: Any = np.ones_like(self)
        for _ in range(abs(power)):
            result = result * self
        return 1 / result if power < 0 else result

    __ipow__ = __pow__


def _lanes(values: ArrayLike) -> Lanes:
    return np.array(values, np.float32, ndmin=1).view(Lanes)


class Rows:
    """A field with a shape. Its array has the agents as one more axis."""

    def __init__(self, array: np.ndarray) -> None:
        self.array, self.shape = array, array.shape[:-1]

    def __len__(self) -> int:
        return int(self.shape[0])

    def __getitem__(self, index: Any) -> Any:
        return _read(self.array[np.index_exp[index] + np.index_exp[:]])

    def __setitem__(self, index: Any, value: Any) -> None:
        self.array[np.index_exp[index] + np.index_exp[:]] = value

    def __repr__(self) -> str:
        return repr(self.array)


def _read(field: np.ndarray) -> Any:
    return field.item() if field.ndim == 0 else _lanes(field) if field.ndim == 1 else Rows(field)


class Block:
    """A record's fields as attributes. `read` turns a field's array into what is returned."""

    _record: np.ndarray
    _read: Callable[[np.ndarray], Any]

    def __init__(self, record: np.ndarray, read: Callable[[np.ndarray], Any] = _read) -> None:
        vars(self).update(_record=record, _read=read)

    def __dir__(self) -> list[str]:
        return list(self._record.dtype.names or ())

    def _field(self, name: str) -> np.ndarray:
        if name not in (self._record.dtype.fields or ()):
            raise AttributeError(f"there is no field {name}, only {', '.join(dir(self))}")
        return self._record[name]

    def __getattr__(self, name: str) -> Any:
        field = self._field(name)
        return Block(field, self._read) if field.dtype.names else self._read(field)

    def __setattr__(self, name: str, value: Any) -> None:
        field = self._field(name)
        field[...] = np.reshape(value, field.shape) if np.size(value) == field.size else value

    def __repr__(self) -> str:
        return f"Block({', '.join(f'{name}={getattr(self, name)!r}' for name in dir(self))})"


def run(step: Callable[[Any], None], blocks: np.ndarray) -> None:
    with np.errstate(all="ignore"):
        for index in range(len(blocks)):
            step(Block(blocks[index, ...]))


def copy_where(mask: Lanes, target: Block, source: Block) -> None:
    for name in set(dir(target)) & set(dir(source)):
        into, out_of = target._record[name], source._record[name]
        if into.dtype.names:
            copy_where(mask, Block(into), Block(out_of))
        elif into.ndim:
            np.copyto(into, out_of, where=np.asarray(mask))


def fma(*terms: Any) -> Lanes:
    """The float64 sum is rounded to odd, so that rounding it again is like rounding once."""
    a, b, c = (np.array(_lanes(each), float) for each in terms)
    product = a * b  # Exact.
    total = product + c
    from_c = total - product
    error = (product - (total - from_c)) + (c - from_c)
    is_wrong = (np.abs(error) > 0) & (total.view(np.int64) & 1 == 0)
    return _lanes(np.where(is_wrong, np.nextafter(total, np.copysign(np.inf, error)), total))


def where(mask: Lanes, yes: Any, no: Any) -> Lanes:
    return _lanes(np.where(mask, _lanes(yes), _lanes(no)))


def _bits(lanes: Lanes) -> np.ndarray:
    return np.array(lanes).view(np.uint32)


def xorshift(lanes: Lanes) -> Lanes:
    state = _bits(lanes)
    state ^= state << 13
    state ^= state >> 17
    state ^= state << 5
    return _lanes(state.view(np.float32))


def byte_sum(lanes: Lanes) -> Lanes:
    return _lanes(_bits(lanes).view(np.uint8).reshape(-1, 4).sum(axis=1))


def top_bits(lanes: Lanes) -> Lanes:
    return _lanes(_bits(lanes) >> 8)
