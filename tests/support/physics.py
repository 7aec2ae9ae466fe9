"""Marks for tests that run in each physics."""

from ctypes.util import find_library
from importlib.util import find_spec

import pytest

_REASON = "the mujoco extra or EGL is not installed"
_IS_MISSING = not (find_spec("mujoco") and find_library("EGL"))
needs_mujoco = pytest.mark.skipif(_IS_MISSING, reason=_REASON)
in_each_physics = pytest.mark.parametrize(
    "physics", ["kinematic", pytest.param("mujoco", marks=needs_mujoco)]
)


def require_mujoco():
    if _IS_MISSING:
        pytest.skip(_REASON)
