"""Names for brains that are in memory: a class, an object, or a brain file's contents."""

import hashlib
from copy import deepcopy
from typing import Any

import numpy as np

from bbd_controller.brains.family import Family
from bbd_controller.brains.own.compiled import is_compiled
from bbd_controller.brains.own.file import open_own
from bbd_controller.brains.own.parameters import declared
from bbd_controller.core import held, user_code
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.errors import UserError


def hold_brain(brain: Any) -> str:
    """Return a text that `open_brain` takes."""
    if isinstance(brain, type):
        return str(user_code.hold(brain))
    file = brain if isinstance(brain, BrainFile) else _file_of_object(brain)
    data = BrainFile(file.header, file.arrays)
    digest = hashlib.sha256(data.to_bytes()).hexdigest()
    values = held.hold(getattr(file, "name", "brain.npz"), held.Held(data, digest))
    return str(user_code.hold(file.code)._replace(values=values)) if file.code else values


def _file_of_object(brain: Any) -> BrainFile:
    if isinstance(brain, Family) or not callable(getattr(brain, "step", None)):
        raise UserError(
            "a brain should be a name, a file, what `load` or `evolve` returns, or your own class "
            f"or object with a step(self, inputs); not a {type(brain).__name__}"
        )
    kind = type(brain) if is_compiled(type(brain)) else _class_of_copies(brain)
    for name in vars(brain).keys() - declared(kind).keys() if is_compiled(kind) else ():
        raise UserError(f"a compiled brain takes only its Parameters from an object, not {name}")
    file = open_own(user_code.hold(kind))
    values = {name: np.array(getattr(brain, name), float) for name in declared(type(brain))}
    return BrainFile(file.header, values, file.code)


def _class_of_copies(brain: Any) -> type:
    """Return a subclass whose instances are copies of `brain` as it is now, for separate trials."""
    kind = type(brain)
    try:
        original = deepcopy(brain)
    except Exception as error:  # An object's own __reduce__ may raise anything.
        raise UserError(
            f"each trial gets a copy of the {kind.__name__}, and it cannot be copied ({error}); "
            "give its class"
        ) from error

    def new(cls: type) -> Any:
        copy = deepcopy(cls.copied_from)  # type: ignore[attr-defined]
        object.__setattr__(copy, "__class__", cls)
        return copy

    members = {"__new__": new, "__init__": lambda self: None, "copied_from": original}
    return type(kind.__name__, (kind,), {**members, "__slots__": (), "__module__": kind.__module__})
