"""Executors that run jobs on this computer."""

from functools import partial
from multiprocessing.connection import wait
from typing import Any

from bbd_controller.core.errors import Failure
from bbd_controller.jobs import serialization
from bbd_controller.jobs.job import Job, attempt, run_job
from bbd_controller.jobs.scheduler import Executor
from bbd_controller.jobs.worker_process import WorkerProcess


class SerialExecutor:
    capacity = 1

    def submit(self, ticket: object, job: Job) -> None:
        self._ticket, self._job = ticket, job

    def next_result(self) -> tuple[Any, str | Failure]:
        return self._ticket, attempt(partial(run_job, self._job))

    def close(self) -> None:
        """Do nothing: a job runs only inside `next_result`."""


class ProcessExecutor:
    """Starts worker processes on demand. Threads would not do, since a live tick holds the GIL.

    Not loky or concurrent.futures: there one crashed worker fails every pending job, and workers
    outlive a killed parent. A Dask worker needs WorkerProcess in any case.
    """

    def __init__(self, cores: int) -> None:
        self.capacity = cores
        self._idle: list[WorkerProcess] = []
        self._busy: dict[Any, tuple[WorkerProcess, object]] = {}
        self._packed_cache: dict[str, Any] = {}

    def submit(self, ticket: object, job: Job) -> None:
        packed = serialization.pack(job, self._packed_cache, with_files=False)
        process = self._idle.pop() if self._idle else WorkerProcess()
        self._busy[process.connection] = process, ticket
        process.send(packed, serialization.our_source())

    def next_result(self) -> tuple[Any, str | Failure]:
        while True:
            process, ticket = self._busy[wait(list(self._busy))[0]]
            if reply := process.receive():
                del self._busy[process.connection]
                self._idle += [process] * process.is_open
                return ticket, reply.result()

    def close(self) -> None:
        for process in (*self._idle, *(process for process, _ in self._busy.values())):
            process.close()


def local_executor(cores: int) -> Executor:
    return ProcessExecutor(cores) if cores > 1 else SerialExecutor()
