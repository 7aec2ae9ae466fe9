"""Executors that run jobs on this computer."""

import time
from collections import deque
from functools import partial
from multiprocessing.connection import wait
from threading import Timer
from typing import Any

from bbd_controller.core.errors import Failure
from bbd_controller.jobs import serialization
from bbd_controller.jobs.job import Job, attempt, run_job
from bbd_controller.jobs.scheduler import Executor
from bbd_controller.jobs.worker_process import WorkerProcess

_WORKERS_AFTER_S = 0.4  # About half the time that one takes to start.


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
        self._send(ticket, self._pack(job))

    def _pack(self, job: Job) -> bytes:
        return serialization.pack(job, self._packed_cache, with_files=False)

    def _send(self, ticket: object, packed: bytes) -> None:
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


class DeferredProcessExecutor(ProcessExecutor):
    """Runs jobs in this process for the first `delay_s`, so that a short call starts no worker."""

    def __init__(self, cores: int, delay_s: float = _WORKERS_AFTER_S) -> None:
        super().__init__(cores)
        self._left_s = delay_s
        self._waiting: deque[tuple[object, Job, bytes]] = deque()

    def submit(self, ticket: object, job: Job) -> None:
        # Packed now, so that a job which cannot be is refused however long the call takes.
        self._waiting.append((ticket, job, self._pack(job)))

    def _send_waiting(self) -> None:
        while self._waiting:
            ticket, _, packed = self._waiting[0]
            self._send(ticket, packed)
            self._waiting.popleft()

    def next_result(self) -> tuple[Any, str | Failure]:
        if self._left_s <= 0 or self._busy:
            self._send_waiting()
            return super().next_result()
        (ticket, job, _), began_s = self._waiting.popleft(), time.monotonic()
        (timer := Timer(self._left_s, self._send_waiting)).start()  # This job may be a long one.
        try:
            return ticket, attempt(partial(run_job, job))
        finally:
            timer.cancel()
            timer.join()
            self._left_s -= time.monotonic() - began_s


def local_executor(cores: int, defer: bool = False) -> Executor:
    if cores == 1:
        return SerialExecutor()
    return DeferredProcessExecutor(cores) if defer else ProcessExecutor(cores)
