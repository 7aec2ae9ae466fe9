"""A user's class as a brain file, which holds its parameters and says what code they are for."""

import inspect
import sys
from dataclasses import replace
from pathlib import Path

from bbd_controller.brains.own.checks import RESERVED
from bbd_controller.brains.own.parameters import declared
from bbd_controller.core import held, user_code
from bbd_controller.core.brain_file import OWN, BrainFile, Header, Source, load_brain
from bbd_controller.core.errors import UserError
from bbd_controller.core.user_calls import CodeError, place_of

_told: set[str] = set()  # A command opens its brain several times.


def open_own(spec: user_code.Spec) -> BrainFile:
    """Its channels are empty until it has been fitted to a robot's."""
    code = user_code.load(spec)
    if not isinstance(code, type) or not callable(getattr(code, "step", None)):
        raise CodeError(f"{spec.place}: {spec.name} should be a class with a step(self, inputs)")
    for name in declared(code).keys() & RESERVED:
        raise CodeError(f"{place_of(code)}: brain files need the name {name}; rename the parameter")
    found = held.find(spec.place)
    digest = found.source_digest if found else user_code.source_digest(Path(inspect.getfile(code)))
    source = Source(name=spec.name, place=Path(spec.place).name, digest=digest)
    header = Header(family=OWN, inputs=(), outputs=(), source=source)
    file = BrainFile(header, {name: each.default for name, each in declared(code).items()}, code)
    if not spec.values:
        return file
    saved = load_brain(Path(spec.values))
    if not is_same_class(saved, file):
        made_for = saved.header.source or f"a {saved.header.family} brain"
        raise UserError(f"{spec.values} holds the parameters of {made_for}, not of {spec.name}")
    if problem := misfit(saved, code):
        raise UserError(f"{spec.values} does not fit {source} as it is now: {problem}")
    if (change := change_since(saved, file, f"{spec.values} was made")) and change not in _told:
        _told.add(change)
        print(f"warning: {held.shown(change)}", file=sys.stderr)
    return replace(file, arrays=saved.arrays)


def is_same_class(saved: BrainFile, given: BrainFile) -> bool:
    """By name alone: its file may have been moved, renamed or installed since."""
    one, other = saved.header.source, given.header.source
    return bool(one and other and one.name == other.name)


def change_since(saved: BrainFile, given: BrainFile, event: str) -> str:
    """Return a warning if the class's source is no longer what it was."""
    then, now = saved.header.source, given.header.source
    if then and now and then.digest != now.digest:
        return f"{now.place}, or a file that it imports, has changed since {event}"
    return ""


def misfit(saved: BrainFile, code: type) -> str:
    """Return why the class cannot take the file's parameters, or nothing."""
    parameters = declared(code)
    for name in sorted(parameters.keys() ^ saved.arrays.keys()):
        return f"the parameter {name} is {'new' if name in parameters else 'gone'}"
    for name, parameter in parameters.items():
        if (was := saved.arrays[name].shape) != (now := parameter.default.shape):
            return f"the parameter {name} had the shape {list(was)}, and now has {list(now)}"
        if not parameter.allows(saved.arrays[name]):
            return f"the parameter {name} is not from {parameter.low:g} to {parameter.high:g}"
    return ""


def lacks_code(file: BrainFile) -> bool:
    return file.header.family == OWN and file.code is None
