"""Starting `bbd` from a fork server that has imported the libraries, which saves a second a call.

The command still has a process, session, environment and streams of its own, and imports all of
bbd_controller itself. The nodes that it starts are new interpreters.
"""

import atexit
import multiprocessing
import os
import runpy
import sys

import psutil

_CONTEXT = multiprocessing.get_context("forkserver")
_LIBRARIES = [  # One that is not installed is skipped.
    *("cv2", "jinja2", "numba", "psutil", "pydantic.main", "rich.progress", "typer", "yaml"),
    *("matplotlib.figure", "matplotlib.backends.backend_agg", "matplotlib.backends.backend_svg"),
    *("rclpy.node", "rosbags.typesys.stores.ros2_jazzy", "scipy.spatial.transform"),
]
# These take effect when an interpreter starts, so a fork cannot honor a change to them.
_START_UP_VARIABLES = "PYTHONPATH", "LD_LIBRARY_PATH"


class ForkServer:
    """The server's process starts at the first fork, and ends with this one."""

    def __init__(self):
        _CONTEXT.set_forkserver_preload(_LIBRARIES)
        self._path, self._variables = list(sys.path), _start_up_variables()

    def can_fork(self):
        return _start_up_variables() == self._variables

    def fork(self, arguments, stdout_path, stderr_path):
        return ForkedBbd(arguments, self._path, stdout_path, stderr_path)


class ForkedBbd(psutil.Process):
    """As much of psutil.Popen as the tests use."""

    def __init__(self, arguments, path, *output_paths):
        reader, writer = _CONTEXT.Pipe(duplex=False)
        with reader, writer:
            self._child = _CONTEXT.Process(target=_run_bbd, args=(reader, path, output_paths))
            self._child.start()
            super().__init__(self._child.pid)  # While it waits, and so cannot have ended.
            writer.send((arguments, dict(os.environ)))
            self.stdin = os.fdopen(os.dup(writer.fileno()), "wb")

    def poll(self):
        return self._child.exitcode

    def wait(self, timeout=None):
        self._child.join(timeout)
        if self.poll() is None:
            raise psutil.TimeoutExpired(timeout, self.pid)
        return self.poll()


def _start_up_variables():
    return [os.environ.get(name) for name in _START_UP_VARIABLES]


def _run_bbd(stdin, path, output_paths):
    os.setsid()
    arguments, environment = stdin.recv()
    os.environ.clear()
    os.environ.update(environment)
    os.dup2(stdin.fileno(), 0)
    sys.stdin = os.fdopen(0, closefd=False)
    for descriptor, output_path in enumerate(output_paths, 1):
        with open(output_path, "ab") as file:
            os.dup2(file.fileno(), descriptor)
    sys.argv[1:], sys.path[:] = arguments, [os.getcwd(), *path]
    try:
        runpy.run_module("bbd_controller", run_name="__main__", alter_sys=True)
    finally:
        atexit._run_exitfuncs()  # multiprocessing ends its processes without them.
