"""What a user's brain declares and returns. Each check raises ValueError to say what is wrong."""

import reprlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from bbd_controller.core.brain import Channel
from bbd_controller.core.namespaces import TOPIC_TOKEN

RESERVED = ("header", "file", "allow_pickle")  # By brain files, and by numpy.savez.
LARGEST = 1e20  # Beyond it, turning an output into a speed could overflow a float32.


class NotFinite(ValueError):
    pass


def declaration(brain: object, side: str) -> list[Channel | str]:
    given = getattr(brain, side, None)
    given = [given] if isinstance(given, Channel | str) else given
    if not isinstance(given, list | tuple) or not all(isinstance(c, Channel | str) for c in given):
        example = "lights" if side == "inputs" else "motors"
        raise ValueError(f'should list its {side} by name or as Channels: {side} = ["{example}"]')
    if side == "outputs" and not given:
        raise ValueError("should have at least one output")
    return [
        c if isinstance(c, str) else replace(c, shape=tuple(np.ravel(c.shape).tolist()))
        for c in given
    ]


def _numbers(name: str, value: Any) -> np.ndarray:
    try:
        array = np.asarray(value)
    except (ValueError, TypeError, RuntimeError):  # Ragged, or a tensor that is not for reading.
        array = np.array(None)
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{_shown(value)} for {name}, which is not an array of numbers")
    return array


def _shown(value: Any) -> str:
    return " ".join(reprlib.repr(value).split())


def outputs(given: Any, shapes: Mapping[str, tuple[int, ...]]) -> dict[str, np.ndarray]:
    """A brain with one output may return its value alone."""
    if not isinstance(given, (dict, Mapping)):  # The first is quick to check.
        if given is None or len(shapes) > 1:
            raise ValueError(f"{_shown(given)}, not a dict of {', '.join(shapes)}")
        given = dict.fromkeys(shapes, given)
    if given.keys() != shapes.keys():
        has = ", ".join(map(str, given)) or "an empty dict"
        raise ValueError(f"{has}, but the outputs that it declares are {', '.join(shapes)}")
    checked = {}
    for name, shape in shapes.items():
        array = _numbers(name, given[name])
        if array.shape != shape:
            if (array.shape, shape) != ((), (1,)):
                raise ValueError(f"{name} of shape {list(array.shape)}, not {list(shape)}")
            array = array.reshape(1)
        for value in array.ravel().tolist():  # For a few numbers, NumPy's `max` is slower.
            if not -LARGEST < value < LARGEST:
                worst = array.flat[abs(array).argmax()]
                raise NotFinite(f"{'NaN' if np.isnan(worst) else f'{worst:g}'} in {name}")
        checked[name] = array.astype(np.float32)
    return checked


def probes(given: Any, first: Mapping[str, np.ndarray] | None) -> dict[str, np.ndarray]:
    if not isinstance(given, Mapping):
        raise ValueError(f"{_shown(given)}, not a dict of arrays")
    checked = {name: np.array(_numbers(name, v), np.float32, ndmin=1) for name, v in given.items()}
    if first is None:
        for name in checked:
            if not (isinstance(name, str) and TOPIC_TOKEN.fullmatch(name)):
                raise ValueError(f"{name!r}; a probe's name is of letters, digits and underscores")
    elif (now := _shapes(checked)) != (then := _shapes(first)):
        raise ValueError(f"{now}, but after reset {then}; names and shapes must stay the same")
    return {name: checked[name] for name in first or checked}


def _shapes(arrays: Mapping[str, np.ndarray]) -> str:
    return ", ".join(f"{name}{list(arrays[name].shape)}" for name in sorted(arrays, key=str))


def snapshot(given: Any) -> dict[str, np.ndarray]:
    if not isinstance(given, Mapping) or not all(isinstance(name, str) for name in given):
        raise ValueError(f"{_shown(given)}, not a dict of arrays by name")
    for name in given.keys() & RESERVED:
        raise ValueError(f"{name}, a name that the format of snapshots needs; rename it")
    return {
        name: np.array(value if isinstance(value, str) else _numbers(name, value))
        for name, value in given.items()
    }
