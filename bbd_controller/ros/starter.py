"""Imports what a graph's nodes share, forks a process for each, and leaves them to the supervisor.

So the libraries are loaded once, and their memory is shared. No DDS participant exists yet when it
forks. `python -m bbd_controller.ros.starter FOLDER` reads the graph from that folder, sends each
node's output to its file there, and prints log messages and each node's process id.
"""

import atexit
import gc
import inspect
import json
import os
import signal
import sys
import time
from importlib import import_module
from pathlib import Path
from typing import IO, Any

from bbd_controller.core.log import on_log_message
from bbd_controller.ros import process
from bbd_controller.ros.forking import set_command_line

GRAPH_FILE = "graph.json"  # By node, its parameters and its command.
_SHARED = "rclpy_init", "nodes.safety_gate.node"


def _import_shared(is_run: bool) -> None:
    gc.disable()
    for name in (*_SHARED, *["run_node"] * is_run):
        import_module(f"bbd_controller.ros.{name}")
    import_module("bbd_controller.messages.type_store").jazzy()  # It builds a class for each type.
    inspect.stack()  # rclpy's first log call does this, which indexes the files of all modules.
    gc.freeze()  # A collection writes to every object, and each node would then copy its page.
    gc.enable()


def _compile_gate(parameters: dict[str, Any]) -> None:
    """Fill the kernel cache in a process of its own: the gate would keep the compiler's 70 MB."""
    from bbd_controller.core.config import validate
    from bbd_controller.core.profile import Profile
    from bbd_controller.kernels.cache import cache_dir
    from bbd_controller.safety.gate import Gate

    if pid := os.fork():
        os.waitpid(pid, 0)
        return
    try:
        on_log_message(lambda text: print(text, flush=True))
        cache_dir().mkdir(parents=True, exist_ok=True)
        if os.access(cache_dir(), os.W_OK):
            del parameters["robot"]
            Gate(validate(parameters, Profile), period_ns=1, armed=False)
    finally:
        os._exit(0)  # The gate's node will meet any error itself, and report it.


def _become(command: list[str], log: IO[bytes], starter: int) -> None:
    os.setpgrp()  # So that the gate can send its zero if the supervisor's group is killed.
    for stream in (sys.stdout, sys.stderr):
        os.dup2(log.fileno(), stream.fileno())
    set_command_line(command[:4])
    sys.argv = command[2:]
    while os.getppid() == starter:  # A node ends unless the supervisor is its parent.
        time.sleep(0.001)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGTERM])
    process.main()


def _fork_nodes(folder: Path) -> None:
    nodes = json.loads((folder / GRAPH_FILE).read_bytes())
    _import_shared(is_run := "brain" in nodes)
    if not is_run:
        _compile_gate(nodes["safety_gate"][0])
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])  # No node may go unreported.
    starter = os.getpid()
    for name, (_, command) in nodes.items():
        with (folder / name).open("wb") as log:
            if not (pid := os.fork()):
                _become(command, log, starter)
                return
        print(pid, flush=True)


def _exit_at_once(status: list[Any]) -> None:
    """Skip the C libraries' destructors: LTTng's cancels threads that no fork has, and crashes."""
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status[0])


def main(folder: Path) -> None:
    status: list[Any] = [1]  # That of an exception which nothing catches.
    atexit.register(_exit_at_once, status)  # First, so that it runs last.
    try:
        _fork_nodes(folder)
        status[0] = 0
    except SystemExit as request:
        status[0] = request.code or 0


if __name__ == "__main__":
    main(Path(sys.argv[1]))
