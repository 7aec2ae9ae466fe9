"""The parent's handle on a worker process, which runs one job at a time."""

import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from multiprocessing import Pipe
from pathlib import Path
from typing import Literal, NamedTuple

from bbd_controller.core.errors import Failure, UserError
from bbd_controller.core.log import LOG

# The parent handles Ctrl-C. The child gets the parent's sys.path, to import the same modules.
# As in `bbd`, the default garbage collection would slow imports and compilation.
_BOOTSTRAP = """import gc, signal, sys
gc.set_threshold(20_000)
signal.signal(signal.SIGINT, signal.SIG_IGN)
sys.path[:] = sys.argv[3:]
from bbd_controller.jobs.worker_main import serve
serve(int(sys.argv[1]), sys.argv[2])"""
# BLAS results depend on the number of threads, so each worker uses one.
_THREADS = "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"
_STDERR = 2


class Reply(NamedTuple):
    kind: Literal["done", "log", "user error", "failed", "died", "other source"]
    text: str

    def result(self) -> str | Failure:
        if self.kind == "done":
            return self.text
        return UserError(self.text) if self.kind == "user error" else Failure(self.text)


class WorkerProcess:
    """Exits with its parent. Given `workdir_parent`, it runs in an empty folder inside that one."""

    def __init__(self, workdir_parent: str | None = None) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="bbd-", dir=workdir_parent)
        scratch, (self.connection, child_end) = str(Path(self._scratch.name).resolve()), Pipe()
        path = [os.path.abspath(entry) for entry in sys.path]
        with child_end:
            self._child = subprocess.Popen(
                [sys.executable, "-c", _BOOTSTRAP, str(child_end.fileno()), scratch, *path],
                stdin=subprocess.PIPE,
                stdout=_STDERR,
                pass_fds=[child_end.fileno()],
                cwd=workdir_parent and scratch,
                env={**os.environ, **dict.fromkeys(_THREADS, "1"), "TMPDIR": scratch},
            )

    @property
    def is_open(self) -> bool:
        return not self.connection.closed

    def send(self, job: bytes, source: str) -> None:
        with suppress(OSError):  # `receive` reports a dead worker.
            self.connection.send((source, job))

    def receive(self) -> Reply | None:
        """Wait for a message. Return None if it was only a log message."""
        try:
            reply: Reply = self.connection.recv()
        except (EOFError, OSError):
            self.close()
            status = self._child.returncode
            how = f"signal {-status}" if status < 0 else f"exit status {status}"
            return Reply("died", f"a process that ran a job has died, with {how}")
        if reply.kind == "log":
            LOG.info(reply.text)
            return None
        return reply

    def close(self) -> None:
        if self.is_open:
            self._child.kill()
            self._child.communicate()
            self.connection.close()
            self._scratch.cleanup()
