"""Jobs on this computer."""

from functools import partial
from multiprocessing.connection import wait
from typing import Any

from bbd_controller.core.errors import Failure
from bbd_controller.jobs import serialization
from bbd_controller.jobs.job import Job, attempt, perform
from bbd_controller.jobs.scheduler import Executor
from bbd_controller.jobs.worker_process import Process


class InThisProcess:
    capacity = 1

    def submit(self, ticket: object, job: Job) -> None:
        self._ticket, self._job = ticket, job

    def take(self) -> tuple[Any, str | Failure]:
        return self._ticket, attempt(partial(perform, self._job))

    def close(self) -> None:
        """Nothing runs between two calls."""


class InProcesses:
    """Processes, since a live tick holds the GIL. None is started until a job needs it."""

    def __init__(self, cores: int) -> None:
        self.capacity = cores
        self._idle: list[Process] = []
        self._busy: dict[Any, tuple[Process, object]] = {}

    def submit(self, ticket: object, job: Job) -> None:
        process = self._idle.pop() if self._idle else Process()
        self._busy[process.connection] = process, ticket
        process.send(serialization.pack(job), serialization.our_source())

    def take(self) -> tuple[Any, str | Failure]:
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
    return InProcesses(cores) if cores > 1 else InThisProcess()
