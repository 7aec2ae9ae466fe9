"""The imports and first calls that the fork server makes once, for all the commands it starts."""

import gc
import inspect
import io
import pkgutil
import sys
from contextlib import suppress
from importlib import import_module

import numba

import bbd_controller
from bbd_controller.core.errors import UserError

# These are run as programs, or are slow to import and serve few tests.
_SKIPPED = (
    "__main__",
    "ros.process",
    "ros.starter",
    "launching",
    "dask",
    "worker",
    "drivers.capture",
)
_LIBRARIES = (
    *("matplotlib.backends.backend_agg", "matplotlib.backends.backend_svg", "rich.progress"),
    *("rosbags.typesys.stores.ros2_jazzy", "scipy.spatial.transform", "cv2"),
)


def preload():
    gc.disable()
    modules = pkgutil.walk_packages(bbd_controller.__path__, "bbd_controller.", onerror=str)
    ours = [module.name for module in modules]
    for name in (*ours, *_LIBRARIES):
        if not any(part in name for part in _SKIPPED):
            with suppress(ImportError, UserError):  # An extra that is not installed.
                import_module(name)
    _draw_a_figure()
    numba.njit(lambda x: x + 1)(1.0)  # The first compilation or load sets up numba's registries.
    _load_message_types()
    inspect.stack()  # As rclpy's first log call does, this indexes the files of all modules.
    gc.freeze()
    gc.enable()


def _load_message_types():
    for name, package in list(sys.modules.items()):
        if name.endswith((".msg", ".srv")):
            for kind in vars(package).values():
                getattr(type(kind), "__import_type_support__", int)()


def _draw_a_figure():
    from matplotlib.figure import Figure

    (figure := Figure(figsize=(1, 1))).subplots()
    figure.savefig(io.BytesIO())
