"""Explains why a user's equation does not compile, at its line and without numba's terms."""

import dis
import linecache
import re
import traceback
from collections.abc import Callable
from typing import Any

from numba.core import ir

from bbd_controller.core.user_calls import CodeError

_MODULE = "bbd_controller.equations"
_BY_ENTRY = "a field with a shape is used one entry at a time, as in `field[i]`"
_NO_COLLECTIONS = "an equation cannot make lists, dicts or arrays; declare a field with a shape"
# By the start of an instruction's name and argument. numba would compile some of these wrongly.
_REFUSED = {
    r"BUILD_(LIST|MAP|SET|CONST_KEY_MAP)": _NO_COLLECTIONS,
    r"MAKE_FUNCTION": "an equation cannot hold a comprehension or a function; use a `for` loop",
    r"RAISE_VARARGS|SETUP_FINALLY|SETUP_WITH|BEFORE_WITH|PUSH_EXC_INFO": (
        "an equation cannot use `raise`, `assert`, `try` or `with`"
    ),
    r"LOAD_GLOBAL (print|breakpoint)$": "this works only uncompiled: set BBD_UNCOMPILED=1",
    r"LOAD_(GLOBAL|ATTR|METHOD) random$": (
        f"that could not be replayed; use `random_uniform` or `random_normal` of {_MODULE}"
    ),
}
# The first pattern that numba's message matches gives the explanation.
_CAUSES = {
    r">>> (?:bool|not_|truth)\((?:Mask|Lanes)": (
        "`if`, `while`, `and`, `or`, `not` and `a < x < b` cannot test a value that differs "
        "between trials; use where(condition, a, b), and join conditions with &, | and ~"
    ),
    r"(?:Unknown attribute|^KeyError:)\W*(\w+)": "there is no field {0}",
    r"Untyped global name|\(List\(": (
        "an equation can name only other equations, numbers, tuples of numbers and arrays"
    ),
    r"name '(\w+)' is not defined": "{0} is not defined",
    r">>> [sg]etitem\(nestedarray.*\), (?:Lanes|Mask)": "an index must be the same in every trial",
    r"(?:>>> \w+\(|Cannot (?:cast|unify)|setattr).*\bMask\d": (
        "a condition is not a number; make it one with where(condition, 1, 0)"
    ),
    r"(?:>>> \w+\(|Cannot (?:cast|unify)|setattr).*nestedarray": _BY_ENTRY,
    r">>> where\(": "`where` takes a comparison first, as in where(x > 0, a, b)",
    r">>> (?:max|min)\(": f"use `larger` or `smaller` of {_MODULE}",
    r">>> (\w+)\(.*\bLanes\d": (
        f"this `{{0}}` cannot take a field; there are + - * / %, whole powers, abs and {_MODULE}"
    ),
    r">>> (?:zeros|ones|empty|full|array)\b|NRT": _NO_COLLECTIONS,
    r">>> (\w+)\((?:float|int|Literal)": "`{0}` takes a field; for plain numbers, use `math`",
}
_GENERAL = f"an equation can use numbers, fields, `for` loops, other equations and {_MODULE}"


def _refusal(function: Callable[..., Any], line: int, cause: str) -> CodeError:
    file = function.__code__.co_filename
    source = linecache.getline(file, line).strip()
    shown = f" `{source}`" if source else ""
    return CodeError(f"{file}, line {line}: {function.__name__} cannot compile{shown}: {cause}")


def check_instructions(function: Callable[..., Any]) -> None:
    starts, line = dict(dis.findlinestarts(function.__code__)), function.__code__.co_firstlineno
    for each in dis.get_instructions(function):
        line = starts.get(each.offset) or line
        for pattern, cause in _REFUSED.items():
            if re.match(pattern, f"{each.opname} {each.argval}"):
                raise _refusal(function, line, cause)


def explain(function: Callable[..., Any], error: Exception) -> CodeError:
    text = re.sub(r"\x1b\[\d+m", "", f"{type(error).__name__}: {error}")
    text = text.partition("There are")[0]  # What follows is about the functions that it calls.
    found = ((re.search(pattern, text), cause) for pattern, cause in _CAUSES.items())
    cause = next((cause.format(*match.groups()) for match, cause in found if match), _GENERAL)
    # Only numba's own errors carry a place. For the others, its frames hold one.
    frames = (frame.f_locals for frame, _ in traceback.walk_tb(error.__traceback__))
    holders = [*(each.get(name) for each in frames for name in ("inst", "self")), error]
    places = (getattr(each, "loc", None) for each in reversed(holders))
    code = function.__code__
    here = (at.line for at in places if isinstance(at, ir.Loc) and at.filename == code.co_filename)
    return _refusal(function, next(here, code.co_firstlineno), cause)
