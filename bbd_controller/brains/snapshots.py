"""Taking and restoring a brain's arrays."""

import numpy as np

from bbd_controller.core.brain import Signals


def copies(state: Signals) -> dict[str, np.ndarray]:
    result = {}
    for name, value in state.items():  # At every tick, and a comprehension costs one more call.
        result[name] = value.copy()
    return result


def check_snapshot(state: Signals, snapshot: Signals) -> None:
    """Raises ValueError unless it has the same arrays, by name, type and shape."""
    for name, value in state.items():
        given = snapshot.get(name)
        if given is None or (given.shape, given.dtype) != (value.shape, value.dtype):
            raise ValueError(f"{name} should be {value.dtype} of shape {value.shape}")
    if len(snapshot) > len(state):
        raise ValueError(f"the snapshot should hold only {', '.join(state)}")


def restore_arrays(state: Signals, snapshot: Signals) -> None:
    """Copy a snapshot into `state`. Raises ValueError, and changes nothing, if it does not fit."""
    check_snapshot(state, snapshot)
    for name, value in state.items():
        value[...] = snapshot[name]
