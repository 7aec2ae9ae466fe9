import runpy
import sys
from pathlib import Path

import pytest

from bbd_controller.kernels.fingerprint import fingerprint

GAIN = """
import enum
import numba
import numpy as np
from .base import VALUE

GAIN = 2 * VALUE
NESTED = (1, (2, VALUE))
TABLE = np.zeros(5000)
TABLE[2500] = VALUE
Mode = enum.IntEnum("Mode", {"FAST": VALUE})

def with_default(gain=VALUE):
    return gain

@numba.njit
def jitted():
    return VALUE

@numba.extending.intrinsic
def intrinsic(context):
    return numba.int32(), lambda context, *_: context.get_constant(numba.int32, VALUE)

def enclosing(value):
    return lambda: value

enclosed = enclosing(VALUE)
"""


def fingerprint_of(imports, expression, value):
    """Import a package whose base.VALUE is `value`, and return the fingerprint of its kernel."""
    Path("mine").mkdir(exist_ok=True)
    Path("mine/base.py").write_text(f"VALUE = {value}")
    Path("mine/gain.py").write_text(GAIN)
    Path("mine/trial.py").write_text(f"{imports}\ndef kernel():\n    return {expression}\n")
    try:
        return fingerprint(runpy.run_module("mine.trial")["kernel"])
    finally:
        for name in [name for name in sys.modules if name.partition(".")[0] == "mine"]:
            del sys.modules[name]


@pytest.mark.parametrize(
    ("imports", "expression"),
    [
        ("from .gain import GAIN", "GAIN"),
        ("from .gain import *", "GAIN"),
        ("from . import gain", "gain.GAIN"),
        ("import mine.gain", "mine.gain.GAIN"),
        ("import mine.gain as other", "other.GAIN"),
        ("if True:\n    from mine.gain import GAIN as OTHER", "OTHER"),
        ("from .gain import GAIN", "(lambda: GAIN)()"),
        ("from .gain import NESTED", "NESTED[1][1]"),
        ("from .gain import TABLE", "TABLE[2500]"),
        ("from .gain import Mode", "Mode.FAST"),
        ("from .gain import with_default", "with_default()"),
        ("from .gain import jitted", "jitted()"),
        ("from .gain import intrinsic", "intrinsic()"),
        ("from .gain import enclosed", "enclosed()"),
    ],
)
def test_changed_constant_is_noticed_however_it_arrives(imports, expression, monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    first, changed, again = (fingerprint_of(imports, expression, value) for value in (2, 3, 2))
    assert first == again != changed


def test_code_that_is_loaded_counts_whatever_its_file_says_now():
    Path("edited.py").write_text("def kernel(x): return x + 1")
    before = runpy.run_path("edited.py")["kernel"]
    Path("edited.py").write_text("def kernel(x): return x - 1")
    assert fingerprint(before) != fingerprint(runpy.run_path("edited.py")["kernel"])


def test_closures_with_one_name_are_told_apart_when_one_is_repeated():
    def enclosing(value):
        return lambda: value

    one, two = enclosing(1), enclosing(2)
    assert fingerprint(one, two, one) != fingerprint(one, two, two)
