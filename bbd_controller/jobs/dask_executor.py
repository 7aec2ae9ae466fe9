"""An executor that runs jobs on the workers of a Dask cluster."""

import asyncio
import itertools
import logging
import queue
import uuid
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Any

from bbd_controller.core.errors import Failure, UserError
from bbd_controller.core.log import LOG
from bbd_controller.jobs import serialization
from bbd_controller.jobs.job import Job
from bbd_controller.jobs.worker_process import Reply

_CONNECTING_S, _POLL_PERIOD_S = 5, 1.0
_TRIES = 3  # A job's process can die just before its worker does, so one death proves nothing.
# Sent as text, so that the scheduler need not have this package, and a worker that lacks it or
# has an older one raises a plain ImportError instead of failing to unpickle the task.
_TASK = "__import__('bbd_controller.jobs.dask_worker', fromlist=['serve']).serve(*given)"
_REMEDY = "install the same on every worker, and restart them"


class DaskExecutor:
    capacity = 2000

    def __init__(self, address: str) -> None:
        try:
            self._dask = import_module("distributed")
        except ImportError:
            raise UserError(
                "--cluster needs dask.distributed: in the checkout, pip install '.[cluster]'"
            ) from None
        loggers = map(logging.getLogger, ("distributed", "tornado", "asyncio"))
        self._log_levels = {logger: logger.level for logger in loggers}
        for logger in self._log_levels:
            logger.setLevel(logging.CRITICAL)  # Errors are reported here.
        self._address, self._command_id = address, uuid.uuid4().hex
        self._client = self._connect()
        self._numbers, self._packed_cache = itertools.count(), dict[str, Any]()
        self._pending: dict[Any, tuple[object, bytes, int]] = {}  # Ticket, packed job, tries.
        self._finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._has_workers = True

    def _connect(self) -> Any:
        port = self._address.rpartition(":")[2]
        if not (port.isdecimal() and ":" in self._address and 0 < int(port) < 2**16):
            raise UserError(
                f"--cluster takes a scheduler's address, as in tcp://127.0.0.1:8786, not "
                f"{self._address!r}"
            )
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # Version mismatches in unused libraries.
                # Client() hangs on a port that is open but never answers.
                check = asyncio.wait_for(self._check_is_scheduler(), _CONNECTING_S)
                with ThreadPoolExecutor(1) as other:  # A notebook's own thread has a loop already.
                    other.submit(asyncio.run, check).result()
                return self._dask.Client(self._address, timeout=_CONNECTING_S, set_as_default=False)
        except Exception as error:  # Its type depends on what is listening there.
            reason = " ".join(str(error.__cause__ or error).split()).rpartition(": ")[2][:100]
            raise UserError(
                f"no Dask scheduler answers at {self._address} ({reason or 'timed out'})"
            ) from None

    async def _check_is_scheduler(self) -> None:
        security = self._dask.Security().get_connection_args("client")
        async with self._dask.rpc(self._address, connection_args=security) as other:
            if (kind := (await other.identity())["type"]) != "Scheduler":
                raise ValueError(f"it is a {kind}")

    def submit(self, ticket: object, job: Job) -> None:
        self._send(ticket, serialization.pack(job, self._packed_cache, with_files=True), 1)

    def _send(self, ticket: object, job: bytes, tries: int) -> None:
        task = partial(eval, _TASK, {"given": (self._command_id, serialization.our_source(), job)})
        self._require_scheduler()
        future = self._client.submit(task, key=f"bbd-{self._command_id}-{next(self._numbers)}")
        self._pending[future] = ticket, job, tries
        future.add_done_callback(self._finished.put)

    def _scheduler_lost(self) -> Failure:
        return Failure(f"the scheduler at {self._address} is gone, or has cancelled the jobs")

    def _require_scheduler(self) -> None:
        if self._client.status != "running":
            raise self._scheduler_lost()

    def _next_finished(self) -> Any:
        while True:
            with suppress(queue.Empty):
                return self._finished.get(timeout=_POLL_PERIOD_S)
            self._require_scheduler()
            try:
                has_workers = bool(self._client.nthreads())
            except OSError:
                raise self._scheduler_lost() from None
            if self._has_workers and not has_workers:
                LOG.info(f"The scheduler at {self._address} has no workers; waiting for one")
            self._has_workers = has_workers

    def next_result(self) -> tuple[Any, str | Failure]:
        while True:
            future = self._next_finished()
            ticket, job, tries = self._pending.pop(future)
            try:
                kind, text, worker = future.result()
            except self._dask.KilledWorker as error:
                deaths = error.allowed_failures + 1
                return ticket, Failure(f"{deaths} workers died under one job; see their logs")
            except ImportError as error:
                wanted = serialization.our_source()
                raise UserError(
                    f"a worker lacks bbd_controller {wanted} ({error}): {_REMEDY}"
                ) from None
            except Exception as error:
                if future.status != "error":
                    raise self._scheduler_lost() from None
                raise Failure(f"a worker cannot run jobs: {error!r}") from None
            finally:
                future.release()
            if kind == "other source":
                raise UserError(f"on the worker {worker}, {text}: {_REMEDY}")
            if kind != "died":
                return ticket, Reply(kind, text).result()
            if tries == _TRIES:
                text += f", in each of {tries} tries; the last was on {worker}"
                return ticket, Failure(text)
            self._send(ticket, job, tries + 1)

    def close(self) -> None:
        with suppress(OSError, TimeoutError):  # The scheduler drops a lost client's jobs anyway.
            self._client.close(timeout=_CONNECTING_S)
        for logger, level in self._log_levels.items():
            logger.setLevel(level)
