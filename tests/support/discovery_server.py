"""Fast DDS's own discovery server, on the loopback interface."""

import os
import shutil
import socket
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.processes import Background

_NAME = "fastdds"
_PROGRAM = shutil.which(_NAME, path=Path(sys.executable).parent) or shutil.which(_NAME)
needs_server = pytest.mark.skipif(not _PROGRAM, reason=f"needs {_NAME}")


def free_port():
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def plain_client(port):
    """Return the variables that a TurtleBot4's set-up gives a process with no terminal."""
    return {"ROS_DISCOVERY_SERVER": f"127.0.0.1:{port};", "ROS_SUPER_CLIENT": "False"}


@contextmanager
def discovery_server(port):
    """Yield the server's own process."""
    # The program runs the first python3 on PATH, and Kilted's needs our environment's psutil.
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command = _PROGRAM, "discovery", "-i", 0, "-l", "127.0.0.1", "-p", port
    with Background(*command, env=os.environ | {"PATH": path}) as server:
        server.wait_for("GUID prefix")
        yield next(node for node in server.nodes() if node.name().startswith("fast-discovery"))
