"""Marks for tests that run in each physics."""

from ctypes.util import find_library
from importlib.util import find_spec

import pytest

needs_mujoco = pytest.mark.skipif(
    not (find_spec("mujoco") and find_library("EGL")), reason="needs the mujoco extra and EGL"
)
in_each_physics = pytest.mark.parametrize(
    "physics", ["kinematic", pytest.param("mujoco", marks=needs_mujoco)]
)
