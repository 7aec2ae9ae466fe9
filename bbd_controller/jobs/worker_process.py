"""A process that performs one job at a time, as its parent sees it."""

import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from enum import Enum
from multiprocessing import Pipe
from pathlib import Path
from typing import NamedTuple

from bbd_controller.core.errors import Failure, UserError
from bbd_controller.core.log import LOG

# Ctrl-C is the parent's to act on. With its path, the child finds the very modules that it has.
_START = """import signal, sys
signal.signal(signal.SIGINT, signal.SIG_IGN)
sys.path[:] = sys.argv[3:]
from bbd_controller.jobs.worker_main import serve
serve(int(sys.argv[1]), sys.argv[2])"""
# BLAS rounds by its number of threads.
_THREADS = "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"
_STDERR = 2


class Kind(str, Enum):
    DONE = "done"
    NOTE = "note"
    MISTAKE = "mistake"
    FAILED = "failed"
    DIED = "died"
    OTHER_SOURCE = "other source"


class Reply(NamedTuple):
    kind: Kind
    text: str

    def result(self) -> str | Failure:
        if self.kind == Kind.DONE:
            return self.text
        return UserError(self.text) if self.kind == Kind.MISTAKE else Failure(self.text)


class Process:
    """It ends with its parent. With `room_in`, it works in an empty folder inside that one."""

    def __init__(self, room_in: str | None = None) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="bbd-", dir=room_in)
        scratch, (self.connection, theirs) = str(Path(self._scratch.name).resolve()), Pipe()
        path = [os.path.abspath(entry) for entry in sys.path]
        with theirs:
            self._child = subprocess.Popen(
                [sys.executable, "-c", _START, str(theirs.fileno()), scratch, *path],
                stdin=subprocess.PIPE,
                stdout=_STDERR,
                pass_fds=[theirs.fileno()],
                cwd=room_in and scratch,
                env={**os.environ, **dict.fromkeys(_THREADS, "1"), "TMPDIR": scratch},
            )

    @property
    def is_open(self) -> bool:
        return not self.connection.closed

    def send(self, job: bytes, source: str) -> None:
        with suppress(OSError):  # If it has died, `receive` says so.
            self.connection.send((source, job))

    def receive(self) -> Reply | None:
        """Wait for a message. Return None if the job goes on."""
        try:
            reply: Reply = self.connection.recv()
        except (EOFError, OSError):
            self.close()
            status = self._child.returncode
            how = f"signal {-status}" if status < 0 else f"exit status {status}"
            return Reply(Kind.DIED, f"a process that ran a job has died, with {how}")
        if reply.kind == Kind.NOTE:
            LOG.info(reply.text)
            return None
        return reply

    def close(self) -> None:
        if self.is_open:
            self._child.kill()
            self._child.communicate()
            self.connection.close()
            self._scratch.cleanup()
