"""The inside of a process that performs jobs."""

import os
import pickle
import shutil
import threading
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection

from bbd_controller.core.errors import UserError
from bbd_controller.core.log import on_log_message
from bbd_controller.jobs import serialization
from bbd_controller.jobs.job import attempt, perform
from bbd_controller.jobs.worker_process import Kind, Reply


def _end_with_parent(scratch: str) -> None:
    os.read(0, 1)  # The parent holds the other end, and never writes.
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(1)


def _perform(packed: bytes) -> str:
    return perform(pickle.loads(packed))


def _answer(source: str, packed: bytes) -> Reply:
    if source != (own := serialization.our_source()):
        return Reply(Kind.OTHER_SOURCE, f"a process has bbd_controller {own}, not {source}")
    if isinstance(result := attempt(partial(_perform, packed)), str):
        return Reply(Kind.DONE, result)
    kind = Kind.MISTAKE if isinstance(result, UserError) else Kind.FAILED
    return Reply(kind, serialization.with_original_paths(str(result)))


def serve(descriptor: int, scratch: str) -> None:
    (watcher := threading.Thread(target=_end_with_parent, args=[scratch], daemon=True)).start()
    connection = Connection(descriptor)
    on_log_message(lambda text: connection.send(Reply(Kind.NOTE, text)))
    with suppress(EOFError, OSError):
        while True:
            connection.send(_answer(*connection.recv()))
    watcher.join()
