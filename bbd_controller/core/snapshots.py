"""Restoring a brain's arrays."""

from bbd_controller.core.brain import Signals


def restore_arrays(state: Signals, snapshot: Signals) -> None:
    """Copy a snapshot into `state`. Raises ValueError, and changes nothing, if it does not fit."""
    for name, value in state.items():
        given = snapshot.get(name)
        if given is None or (given.shape, given.dtype) != (value.shape, value.dtype):
            raise ValueError(f"{name} should be {value.dtype} of shape {value.shape}")
    for name, value in state.items():
        value[...] = snapshot[name]
