"""The main loop of a worker process."""

import os
import pickle
import shutil
import threading
from contextlib import suppress
from multiprocessing.connection import Connection

from bbd_controller.core.errors import UserError
from bbd_controller.core.log import on_log_message
from bbd_controller.jobs import serialization
from bbd_controller.jobs.job import attempt, run_job
from bbd_controller.jobs.worker_process import Reply


def _exit_with_parent(scratch: str) -> None:
    os.read(0, 1)  # Returns at EOF: the parent holds stdin open and never writes.
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(1)


def _handle(source: str, packed: bytes) -> Reply:
    if source != (local := serialization.our_source()):
        return Reply("other source", f"a process has bbd_controller {local}, not {source}")
    if isinstance(result := attempt(lambda: run_job(pickle.loads(packed))), str):
        return Reply("done", result)
    text = serialization.with_original_paths(str(result))
    return Reply("user error" if isinstance(result, UserError) else "failed", text)


def serve(descriptor: int, scratch: str) -> None:
    (watcher := threading.Thread(target=_exit_with_parent, args=[scratch], daemon=True)).start()
    connection = Connection(descriptor)
    on_log_message(lambda text: connection.send(Reply("log", text)))
    with suppress(EOFError, OSError):
        while True:
            connection.send(_handle(*connection.recv()))
    watcher.join()
