"""Runs a job on a Dask worker, in a child process.

A thread could not be cancelled, and would share matplotlib, BLAS, signals and the user's modules
with the worker's other threads.
"""

import threading
from importlib import import_module

from bbd_controller.jobs.worker_process import WorkerProcess

_POLL_PERIOD_S, _IDLE_S = 0.2, 5.0
# Each idle process, the command whose user code it has loaded, and the timer that will close it.
_idle: dict[WorkerProcess, tuple[str, threading.Timer]] = {}
_lock = threading.Lock()


def _acquire(command: str) -> WorkerProcess | None:
    with _lock:
        process = next((each for each, (served, _) in _idle.items() if served == command), None)
        if process:
            _idle.pop(process)[1].cancel()
        return process


def _release(process: WorkerProcess, command: str) -> None:
    """Keep a process a few seconds for reuse, since a new one takes a second or two to start."""

    def close_if_idle() -> None:
        with _lock:
            if _idle.get(process) == (command, timer):
                del _idle[process]
                process.close()

    timer = threading.Timer(_IDLE_S, close_if_idle)
    timer.daemon = True
    with _lock:
        _idle[process] = command, timer
    timer.start()


def serve(command: str, source: str, job: bytes) -> tuple[str, str, str]:
    """Run a job, and return the reply's kind and text and the worker's address."""
    worker = import_module("distributed").get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    process = _acquire(command) or WorkerProcess(workdir_parent=worker.local_directory)
    process.send(job, source)
    while task.state != "cancelled":  # Dask cancels it when the client disconnects.
        if process.connection.poll(_POLL_PERIOD_S) and (reply := process.receive()):
            if process.is_open:
                _release(process, command)
            return reply.kind, reply.text, worker.address
    process.close()
    return "died", "a job was cancelled", worker.address
