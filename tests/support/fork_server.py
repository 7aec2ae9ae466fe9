"""Starts `python -m MODULE` or `python -c CODE` by forking a server that has done the imports.

A run has about six processes, and each new interpreter spends a second or two on imports. A forked
command has its own process, arguments, environment, folder and streams, and is a child of the
process that asked for it, so signals and exit statuses are those of a new interpreter.
"""

import atexit
import inspect
import os
import pickle
import runpy
import socket
import subprocess
import sys
import threading
import time
import traceback
from unittest import mock

from bbd_controller.ros.forking import adopting_orphans, set_command_line
from tests.support import ROOT

NAME = "fork-server"  # The command line of the server that a command has for its children.
# A fork cannot honor a change to a variable that is read at start-up or on import.
_START_UP_PREFIXES = (
    *("PYTHON", "LD_", "NUMBA_", "NPY_", "OMP_", "OPENBLAS_", "MPL", "RMW_IMPLEMENTATION"),
    *("HOME", "XDG_", "TMPDIR", "LANG", "LC_", "TZ"),
)
_COMMAND_LINE_BYTES, _REQUEST_BYTES = 30_000, 200_000
_Popen = subprocess.Popen


class ForkServer:
    """A client. The server starts at the first fork, and ends when this object is gone."""

    def __init__(self, connection=None):
        self._connection, self._lock = connection, threading.Lock()
        self._environment = dict(os.environ)

    def patch_popen(self):
        """Return a patch under which subprocess.Popen forks whatever it can."""
        return mock.patch("subprocess.Popen", type("Popen", (_ForkingPopen,), {"server": self}))

    def can_fork(self, command, environment):
        names = {*environment, *self._environment}
        is_python = command[:2] in ([sys.executable, "-m"], [sys.executable, "-c"])
        return is_python and all(
            environment.get(name) == self._environment.get(name)
            for name in names
            if name.startswith(_START_UP_PREFIXES)
        )

    def fork(self, request, streams):
        """Return the new process's id. The request has the arguments of `_run`."""
        with self._lock:
            self._connection = self._connection or self._start_server()
            with adopting_orphans():
                socket.send_fds(self._connection, [pickle.dumps(request)], streams)
                return int(self._connection.recv(16))

    def _start_server(self):
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        room = " " * _COMMAND_LINE_BYTES  # Each fork writes its own command line over this.
        with theirs:
            self._process = _Popen(
                [sys.executable, "-m", __name__, str(theirs.fileno()), room],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                env=self._environment,
                cwd=ROOT,
            )
        ours.recv(16)  # It has done its imports.
        return ours


class _ForkingPopen(_Popen):
    server: ForkServer

    def __init__(self, command, **options):
        self._options = options
        super().__init__(command, **options)

    def _execute_child(self, command, *rest):
        options = self._options
        environment = dict(options.get("env") or os.environ)
        prepare = [os.setsid] if options.get("start_new_session") else []
        prepare += filter(None, [options.get("preexec_fn")])
        # Only a built-in function, or a partial of one, is sure to unpickle in the server.
        is_plain = all(inspect.isbuiltin(getattr(each, "func", each)) for each in prepare)
        is_plain &= "pass_fds" not in options
        if not (is_plain and self.server.can_fork(list(command), environment)):
            super()._execute_child(command, *rest)
            return
        ends = rest[9:15]  # The child's end and ours of stdin; ours and the child's of the others.
        streams = [own if end < 0 else end for own, end in enumerate((ends[0], ends[3], ends[5]))]
        folder = os.path.abspath(options.get("cwd") or os.curdir)
        self.pid = self.server.fork((list(command), environment, folder, prepare), streams)
        self._child_created = True
        self._close_pipe_fds(*ends)


def _serve(connection):
    while True:
        request, streams, *_ = socket.recv_fds(connection, _REQUEST_BYTES, 3)
        if not request:
            os._exit(0)
        if not (parent := os.fork()):
            parent = os.getpid()
            if os.fork():
                os._exit(0)  # The client adopts the orphan.
            while os.getppid() == parent:
                time.sleep(0.001)
            _run(connection, streams, *pickle.loads(request))
        os.waitpid(parent, 0)
        for stream in streams:
            os.close(stream)


def _run(connection, streams, command, environment, folder, prepare):
    """Become the command. This never returns."""
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    for function in prepare:
        function()
    set_command_line(command)
    connection.send(b"%d" % os.getpid())
    connection.close()
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.stdin = os.fdopen(0, closefd=False)
    _, option, program, *arguments = command
    sys.argv, sys.path[0] = [option, *arguments], folder
    if _has_children(arguments):
        _fork_server_for_children().patch_popen().start()
        set_command_line(command)
    status = _exit_status_of(option, program)
    # Python's own exit would also free every module, which takes longer than most commands.
    threading._shutdown()
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


def _has_children(arguments):
    """Return whether a command of `bbd` starts nodes, or a view starts its render worker."""
    starts_some = {"run", "onboard", "tutor", "view"} & {*arguments[:1]} or "--view-at" in arguments
    return starts_some and not {"--no-ros", "--graph"} & {*arguments}


def _exit_status_of(option, program):
    try:
        if option == "-m":
            runpy.run_module(program, run_name="__main__", alter_sys=True)
        else:
            exec(program, {"__name__": "__main__"})
    except SystemExit as request:
        if not isinstance(request.code, int | None):
            print(request.code, file=sys.stderr)
            return 1
        return request.code or 0
    except BaseException:
        traceback.print_exc()
        return 1
    return 0


def _fork_server_for_children():
    """Only an ancestor can adopt a process, so a command with children needs its own server."""
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    set_command_line([NAME])  # Before the fork, so that the server is never taken for a node.
    if not os.fork():
        ours.close()
        _serve(theirs)
    theirs.close()
    return ForkServer(ours)


if __name__ == "__main__":
    from tests.support.preload import preload

    preload()
    server_socket = socket.socket(fileno=int(sys.argv[1]))
    server_socket.send(b"ready")
    _serve(server_socket)
