"""What a Dask worker does with a job: it hands it to a process of its own, and watches.

A thread could not be stopped, and would share matplotlib, BLAS, signals and the user's modules
with the worker's other threads.
"""

import threading
from importlib import import_module

from bbd_controller.jobs.worker_process import Kind, Process

_LOOK_EVERY_S, _IDLE_S = 0.2, 5.0
# With the command that each has served, whose code it has loaded, and the timer that will end it.
_idle: dict[Process, tuple[str, threading.Timer]] = {}
_lock = threading.Lock()


def _take(command: str) -> Process | None:
    with _lock:
        process = next((each for each, (served, _) in _idle.items() if served == command), None)
        if process:
            _idle.pop(process)[1].cancel()
        return process


def _rest(process: Process, command: str) -> None:
    """Keep it for a while, since a new one takes a second or two to start."""

    def dismiss() -> None:
        with _lock:
            if _idle.get(process) == (command, timer):
                del _idle[process]
                process.close()

    timer = threading.Timer(_IDLE_S, dismiss)
    timer.daemon = True
    with _lock:
        _idle[process] = command, timer
    timer.start()


def serve(command: str, source: str, job: bytes) -> tuple[str, str, str]:
    """Return the kind and the text of the reply, and the worker's address."""
    worker = import_module("distributed").get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    process = _take(command) or Process(room_in=worker.local_directory)
    process.send(job, source)
    while task.state != "cancelled":  # As it is once the client has gone, however that went.
        if process.connection.poll(_LOOK_EVERY_S) and (reply := process.receive()):
            if process.is_open:
                _rest(process, command)
            return reply.kind.value, reply.text, worker.address
    process.close()
    return Kind.DIED.value, "a job was cancelled", worker.address
