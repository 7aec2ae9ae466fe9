"""The main loop of a worker process."""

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
from bbd_controller.jobs.job import attempt, run_job
from bbd_controller.jobs.worker_process import Reply, ReplyKind


def _exit_with_parent(scratch: str) -> None:
    os.read(0, 1)  # Returns at EOF: the parent holds stdin open and never writes.
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(1)


def _run_packed(packed: bytes) -> str:
    return run_job(pickle.loads(packed))


def _handle(source: str, packed: bytes) -> Reply:
    if source != (local := serialization.our_source()):
        return Reply(ReplyKind.OTHER_SOURCE, f"a process has bbd_controller {local}, not {source}")
    if isinstance(result := attempt(partial(_run_packed, packed)), str):
        return Reply(ReplyKind.DONE, result)
    kind = ReplyKind.USER_ERROR if isinstance(result, UserError) else ReplyKind.FAILED
    return Reply(kind, serialization.with_original_paths(str(result)))


def serve(descriptor: int, scratch: str) -> None:
    (watcher := threading.Thread(target=_exit_with_parent, args=[scratch], daemon=True)).start()
    connection = Connection(descriptor)
    on_log_message(lambda text: connection.send(Reply(ReplyKind.LOG, text)))
    with suppress(EOFError, OSError):
        while True:
            connection.send(_handle(*connection.recv()))
    watcher.join()
