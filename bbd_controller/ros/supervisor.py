"""Runs each node of a graph as a process, and ends all when one exits or a signal arrives."""

import json
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import IO, NamedTuple

from bbd_controller.core.errors import Failure, UserError
from bbd_controller.core.files import PACKAGE_DIR
from bbd_controller.core.signals import MAY_BE_MOVING
from bbd_controller.ros import lifetime
from bbd_controller.ros.graph import Graph
from bbd_controller.ros.lifetime import ERROR_PREFIX

_GRACE_S = 10.0  # A node may be compiling or drawing.


class _Child(NamedTuple):
    name: str
    process: "subprocess.Popen[bytes]"
    log: IO[bytes]


def node_command(graph: Graph, name: str) -> list[str]:
    command = [sys.executable, "-m", "bbd_controller.ros.process", name]
    command += ["--ros-args", "-r", f"__ns:={graph.namespace}"]
    for name_here, name_on_robot in graph.remappings.items():
        command += ["-r", f"{name_here}:={name_on_robot}"]
    for key, value in graph.nodes[name].items():
        command += ["-p", f"{key}:={json.dumps(value, ensure_ascii=False)}"]  # JSON is YAML.
    return command


def supervise(graph: Graph, poll: Callable[[], None]) -> int | None:
    """Run the graph, repeatedly calling `poll`, which should take about 20 ms.

    Return the signal that ended the run, if any. Re-raise a node's failure.
    """
    environment = {**os.environ, **graph.environment, lifetime.PARENT_VARIABLE: str(os.getpid())}
    environment[lifetime.FOLDER_VARIABLE] = os.getcwd()
    children: list[_Child] = []
    with lifetime.ending_signals() as received, ExitStack() as logs:
        try:
            for name in graph.nodes:
                log = logs.enter_context(tempfile.TemporaryFile())
                # Separate process groups, so that the gate can send its zero if this one is killed.
                process = subprocess.Popen(
                    node_command(graph, name),
                    env=environment,
                    cwd=PACKAGE_DIR.parent,  # `python -m` imports from here, not the user's folder.
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    preexec_fn=os.setpgrp,
                )
                children.append(_Child(name, process, log))
            while not received and not (ended := _ended(children)):
                poll()
        finally:
            _end_all(children)
            if any(f"\n{MAY_BE_MOVING}" in _read_log(child) for child in children):
                print(f"{MAY_BE_MOVING}.", file=sys.stderr)
        if received:
            for child in children:  # For example, a NAO that did not confirm resting.
                for error in _errors(child):
                    print(ERROR_PREFIX + error, file=sys.stderr)
            return received[0]
        for child in [*ended, *children]:
            _check(child, unasked=child in ended and child.name != graph.concluding)
    return None


def _ended(children: list[_Child]) -> list[_Child]:
    return [child for child in children if child.process.poll() is not None]


def _end_all(children: list[_Child]) -> None:
    for child in children:
        child.process.terminate()
        child.process.send_signal(signal.SIGCONT)  # A stopped process must continue to handle it.
    for child in children:
        with suppress(subprocess.TimeoutExpired):
            child.process.wait(_GRACE_S)
        child.process.kill()
        child.process.wait()


def _read_log(child: _Child) -> str:
    child.log.seek(0)
    return child.log.read().decode(errors="replace")


def _errors(child: _Child) -> list[str]:
    lines = _read_log(child).splitlines()
    return [line.removeprefix(ERROR_PREFIX) for line in lines if line.startswith(ERROR_PREFIX)]


def _check(child: _Child, unasked: bool) -> None:
    status = child.process.returncode
    if status in (0, -signal.SIGTERM) and not unasked:
        return
    for error in _errors(child):
        raise (UserError if status == UserError.exit_status else Failure)(error)
    if status > 0:
        raise Failure(f"the {child.name} node crashed:\n{_read_log(child)}")
    how = f"was killed by {signal.Signals(-status).name}" if status else "was terminated"
    raise Failure(f"the {child.name} node {how}, so the run has ended")
