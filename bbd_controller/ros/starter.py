"""Imports what a graph's nodes share, forks a process for each, and leaves them to the supervisor.

So the libraries are loaded once, and their memory is shared. No thread or DDS participant exists
yet when it forks. `python -m bbd_controller.ros.starter FOLDER` reads each node's command from
that folder, sends the node's output to its file there, and prints its process id.
"""

import gc
import inspect
import json
import os
import signal
import sys
import time
from importlib import import_module
from pathlib import Path
from typing import IO

from bbd_controller.ros import process
from bbd_controller.ros.forking import set_command_line

COMMANDS_FILE = "commands.json"
_SHARED = "rclpy_init", "onboard_node", "cmd_vel_publisher", "sensor_subscriptions"
_SHARED_IN_A_RUN = "run_node", "nodes.safety_gate.node"


def _import_shared(has_brain: bool) -> None:
    gc.disable()
    for name in _SHARED + _SHARED_IN_A_RUN * has_brain:
        import_module(f"bbd_controller.ros.{name}")
    import_module("bbd_controller.messages.type_store").jazzy()  # It builds a class for each type.
    inspect.stack()  # rclpy's first log call does this, which indexes the files of all modules.
    gc.freeze()  # A collection writes to every object, and each node would then copy its page.
    gc.enable()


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


def main(folder: Path) -> None:
    commands: dict[str, list[str]] = json.loads((folder / COMMANDS_FILE).read_bytes())
    _import_shared("brain" in commands)
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])  # No node may go unreported.
    starter = os.getpid()
    for name, command in commands.items():
        with (folder / name).open("wb") as log:
            if not (pid := os.fork()):
                _become(command, log, starter)
                return
        print(pid, flush=True)
    os._exit(0)  # Freeing the modules would keep the nodes waiting.


if __name__ == "__main__":
    main(Path(sys.argv[1]))
