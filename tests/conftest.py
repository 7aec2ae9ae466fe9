import gc
import os
import signal

import cv2  # noqa: F401  (It changes LD_LIBRARY_PATH, which the fork server must see.)
import pytest
from hypothesis import settings

from tests.support import processes
from tests.support.fork_server import ForkServer

os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"  # Or rclpy sends a wrongly typed number as garbage.
# A shell's background job ignores Ctrl-C, and so would every command that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_collection_finish():
    # As `bbd` does: the collector would walk every library's objects while numba compiles.
    gc.freeze()
    gc.set_threshold(20_000)
    processes.fork_server = ForkServer()


@pytest.fixture
def prepend_search_paths(monkeypatch):
    """Return a function that prepends to search paths, and gives the test its own fork server."""

    def prepend(**paths):
        for name, path in paths.items():
            monkeypatch.setenv(name, str(path), prepend=os.pathsep)
        monkeypatch.setattr(processes, "fork_server", ForkServer())

    return prepend


@pytest.fixture(autouse=True)
def _own_domain_and_folder(tmp_path, monkeypatch):
    processes.isolate(os.environ)
    monkeypatch.setenv("ROS_LOG_DIR", str(tmp_path.parent / "ros_log"))
    monkeypatch.chdir(tmp_path)
