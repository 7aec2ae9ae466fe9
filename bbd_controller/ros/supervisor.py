"""Runs each node of a graph as a process, and ends all when one exits or a signal arrives."""

import json
import os
import select
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO

from bbd_controller.core.errors import Failure, UserError
from bbd_controller.core.files import PACKAGE_DIR
from bbd_controller.core.log import LOG
from bbd_controller.core.signals import MAY_BE_MOVING
from bbd_controller.ros import lifetime, starter
from bbd_controller.ros.forking import adopting_orphans
from bbd_controller.ros.graph import Graph
from bbd_controller.ros.lifetime import ERROR_PREFIX

_GRACE_S = 10.0  # A node may be compiling or drawing.
_WAIT_S = 0.005


class _Child:
    """A node's process, which this one has adopted."""

    def __init__(self, name: str, pid: int, log: IO[bytes]) -> None:
        self.name, self._pid, self.log = name, pid, log
        self.status: int | None = None  # Minus the number of a signal that killed it.

    def has_ended(self, options: int = os.WNOHANG) -> bool:
        try:
            if self.status is None and (reaped := os.waitpid(self._pid, options))[0]:
                self.status = os.waitstatus_to_exitcode(reaped[1])
        except ChildProcessError:  # The caller ignores SIGCHLD, so the status is lost.
            self.status = 0
        return self.status is not None

    def send(self, number: int) -> None:
        if not self.has_ended():
            os.kill(self._pid, number)


def node_command(graph: Graph, name: str) -> list[str]:
    command = [sys.executable, "-m", "bbd_controller.ros.process", name]
    command += ["--ros-args", "-r", f"__ns:={graph.namespace}"]
    for name_here, name_on_robot in graph.remappings.items():
        command += ["-r", f"{name_here}:={name_on_robot}"]
    for key, value in graph.nodes[name].items():
        command += ["-p", f"{key}:={json.dumps(value, ensure_ascii=False)}"]  # JSON is YAML.
    return command


def supervise(graph: Graph, poll: Callable[[], None]) -> int | None:
    """Run the graph, repeatedly calling `poll`, which should take 50 ms at most.

    Return the signal that ended the run, if any. Re-raise a node's failure.
    """
    children: list[_Child] = []
    with lifetime.ending_signals() as received, ExitStack() as logs:
        try:
            _start(graph, children, logs, received)
            while not received and not (ended := _ended(children)):
                poll()
        finally:
            _end_all(children)
            if any(f"\n{MAY_BE_MOVING}" in _read(child.log) for child in children):
                print(f"{MAY_BE_MOVING}.", file=sys.stderr)
        if received:
            for child in children:  # For example, a NAO that did not confirm resting.
                for error in _errors(child):
                    print(ERROR_PREFIX + error, file=sys.stderr)
            return received[0]
        for child in [*ended, *children]:
            _check(child, unasked=child in ended and child.name != graph.concluding)
    return None


def _start(graph: Graph, children: list[_Child], logs: ExitStack, received: list[int]) -> None:
    """Add each node to `children`, unless a signal is `received` before they are forked."""
    environment = {**os.environ, **graph.environment, lifetime.PARENT_VARIABLE: str(os.getpid())}
    environment[lifetime.FOLDER_VARIABLE] = os.getcwd()
    with tempfile.TemporaryDirectory(prefix="bbd_nodes_") as folder, adopting_orphans():
        nodes = {name: (graph.nodes[name], node_command(graph, name)) for name in graph.nodes}
        Path(folder, starter.GRAPH_FILE).write_text(json.dumps(nodes))
        errors, *node_logs = (
            logs.enter_context(Path(folder, name).open("w+b"))  # noqa: SIM115
            for name in ("errors", *graph.nodes)
        )
        process = subprocess.Popen(
            [sys.executable, "-m", starter.__name__, folder],
            env=environment,
            cwd=PACKAGE_DIR.parent,  # `python -m` imports from here, not the user's folder.
            bufsize=0,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=errors,
            preexec_fn=os.setpgrp,
        )
        with process:
            pids = [*_pids_from(process, received)]
        children += map(_Child, graph.nodes, pids, node_logs)
        if process.returncode and not received:
            raise Failure(f"the nodes could not be started:\n{_read(errors)}")


def _pids_from(process: "subprocess.Popen[bytes]", received: list[int]) -> Iterator[int]:
    """Pass on the starter's log messages meanwhile, and end it if a signal is `received`."""
    assert process.stdout
    while True:
        if received:
            os.killpg(process.pid, signal.SIGTERM)
        if select.select([process.stdout], [], [], _WAIT_S)[0]:
            if not (line := process.stdout.readline()):
                return
            if (line := line.strip()).isdigit():
                yield int(line)
            else:
                LOG.info(line.decode(errors="replace"))


def _ended(children: list[_Child]) -> list[_Child]:
    return [child for child in children if child.has_ended()]


def _end_all(children: list[_Child]) -> None:
    for child in children:
        child.send(signal.SIGTERM)
        child.send(signal.SIGCONT)  # A stopped process must continue to handle it.
    for child in children:
        give_up_s = time.monotonic() + _GRACE_S
        while not child.has_ended() and time.monotonic() < give_up_s:
            time.sleep(_WAIT_S)
        child.send(signal.SIGKILL)
        child.has_ended(options=0)


def _read(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read().decode(errors="replace")


def _errors(child: _Child) -> list[str]:
    lines = _read(child.log).splitlines()
    return [line.removeprefix(ERROR_PREFIX) for line in lines if line.startswith(ERROR_PREFIX)]


def _check(child: _Child, unasked: bool) -> None:
    status = child.status or 0
    if status in (0, -signal.SIGTERM) and not unasked:
        return
    for error in _errors(child):
        raise (UserError if status == UserError.exit_status else Failure)(error)
    if status > 0:
        raise Failure(f"the {child.name} node crashed:\n{_read(child.log)}")
    how = f"was killed by {signal.Signals(-status).name}" if status else "was terminated"
    raise Failure(f"the {child.name} node {how}, so the run has ended")
