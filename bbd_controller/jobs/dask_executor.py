"""Jobs on the workers of a Dask scheduler."""

import asyncio
import itertools
import logging
import queue
import uuid
import warnings
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Any

from bbd_controller.core.errors import Failure, UserError
from bbd_controller.core.log import LOG
from bbd_controller.jobs import serialization
from bbd_controller.jobs.job import Job
from bbd_controller.jobs.worker_process import Kind, Reply

_CONNECTING_S, _LOOK_EVERY_S = 5, 1.0
_TRIES = 3  # For a job whose process dies, as it does just before its worker when both are killed.
# Text, since a function of ours could not be unpickled where we are missing or older. The
# scheduler then needs nothing of ours, and such a worker gives a plain ImportError.
_TASK = "__import__('bbd_controller.jobs.dask_worker', fromlist=['serve']).serve(*given)"
_CURE = "install the same on every worker, and restart them"


class DaskExecutor:
    capacity = 2000

    def __init__(self, address: str) -> None:
        try:
            self._dask = import_module("distributed")
        except ImportError:
            raise UserError(
                "--cluster needs dask.distributed: in the checkout, pip install '.[cluster]'"
            ) from None
        for name in ("distributed", "tornado", "asyncio"):
            logging.getLogger(name).setLevel(logging.CRITICAL)  # We say what went wrong.
        self._address, self._command = address, uuid.uuid4().hex
        self._client = self._connect()
        self._numbers, self._parcels = itertools.count(), dict[str, Any]()
        self._held: dict[Any, tuple[object, bytes, int]] = {}  # A ticket, a job and its tries.
        self._ended: queue.SimpleQueue[Any] = queue.SimpleQueue()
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
                warnings.simplefilter("ignore")  # Of versions that differ in what we do not use.
                # A client would wait for good on a port that is open and silent.
                asyncio.run(asyncio.wait_for(self._greet(), _CONNECTING_S))
                return self._dask.Client(self._address, timeout=_CONNECTING_S, set_as_default=False)
        except Exception as error:  # Which one depends on what answers there.
            reason = " ".join(str(error.__cause__ or error).split()).rpartition(": ")[2][:100]
            raise UserError(
                f"no Dask scheduler answers at {self._address} ({reason or 'timed out'})"
            ) from None

    async def _greet(self) -> None:
        secured = self._dask.Security().get_connection_args("client")
        async with self._dask.rpc(self._address, connection_args=secured) as other:
            if (kind := (await other.identity())["type"]) != "Scheduler":
                raise ValueError(f"it is a {kind}")

    def submit(self, ticket: object, job: Job) -> None:
        self._send(ticket, serialization.pack(job, self._parcels), 1)

    def _send(self, ticket: object, job: bytes, tries: int) -> None:
        task = partial(eval, _TASK, {"given": (self._command, serialization.our_source(), job)})
        self._require_scheduler()
        future = self._client.submit(task, key=f"bbd-{self._command}-{next(self._numbers)}")
        self._held[future] = ticket, job, tries
        future.add_done_callback(self._ended.put)

    def _lost(self) -> Failure:
        return Failure(f"the scheduler at {self._address} is gone, or has cancelled our jobs")

    def _require_scheduler(self) -> None:
        if self._client.status != "running":
            raise self._lost()

    def _next_ended(self) -> Any:
        while True:
            with suppress(queue.Empty):
                return self._ended.get(timeout=_LOOK_EVERY_S)
            self._require_scheduler()
            try:
                has_workers = bool(self._client.nthreads())
            except OSError:
                raise self._lost() from None
            if self._has_workers and not has_workers:
                LOG.info(f"The scheduler at {self._address} has no workers; waiting for one")
            self._has_workers = has_workers

    def take(self) -> tuple[Any, str | Failure]:
        while True:
            future = self._next_ended()
            ticket, job, tries = self._held.pop(future)
            try:
                kind, text, worker = future.result()
            except self._dask.KilledWorker as error:
                deaths = error.allowed_failures + 1
                return ticket, Failure(f"{deaths} workers died under one job; see their logs")
            except ImportError as error:
                wanted = serialization.our_source()
                raise UserError(
                    f"a worker lacks bbd_controller {wanted} ({error}): {_CURE}"
                ) from None
            except Exception as error:
                if future.status != "error":
                    raise self._lost() from None
                raise Failure(f"a worker cannot run jobs: {error!r}") from None
            finally:
                future.release()
            if kind == Kind.OTHER_SOURCE:
                raise UserError(f"on the worker {worker}, {text}: {_CURE}")
            if kind != Kind.DIED:
                return ticket, Reply(Kind(kind), text).result()
            if tries == _TRIES:
                return ticket, Failure(
                    f"{text}, in each of {tries} tries; the last was on {worker}"
                )
            self._send(ticket, job, tries + 1)

    def close(self) -> None:
        with suppress(OSError, TimeoutError):  # The scheduler forgets a client's jobs in any case.
            self._client.close(timeout=_CONNECTING_S)
