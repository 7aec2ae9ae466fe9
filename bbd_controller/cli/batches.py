"""Helpers of the commands that run many trials without ROS."""

import fcntl
import os
import shlex
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from bbd_controller.cli import terminal
from bbd_controller.core.errors import Failure, UserError
from bbd_controller.core.files import output_dir, remove_if_empty, user_path

if TYPE_CHECKING:
    from bbd_controller.jobs.scheduler import Executor


def cores(workers: int | None, cluster: str | None = None) -> int:
    from bbd_controller.kernels.rollout import all_cores

    if workers and cluster is not None:
        raise UserError("--workers counts local cores; with --cluster, each job takes one thread")
    return workers or all_cores()


@contextmanager
def open_executor(cluster: str | None, local_cores: int) -> Iterator["Executor"]:
    from threadpoolctl import threadpool_limits

    from bbd_controller.jobs.dask_executor import DaskExecutor
    from bbd_controller.jobs.local_executor import local_executor

    executor = local_executor(local_cores) if cluster is None else DaskExecutor(cluster)
    with closing(executor), threadpool_limits(1):  # BLAS results depend on the thread count.
        yield executor


@contextmanager
def locked_folder(
    out: Path | None, resume: bool, label: str, kind: str, record: str, results: Iterable[str]
) -> Iterator[Path]:
    """Yield a folder that no other command writes: a new one, or one with a `record` to resume."""
    if resume:
        folder = _folder_to_resume(out, label, kind, record)
    elif out and (existing := user_path(out) / record).exists():
        raise UserError(f"{existing} exists already; add --resume, or choose another output folder")
    else:
        folder = output_dir(out, label, results)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UserError(f"another command is writing {folder}") from None
        except OSError:
            pass  # NFS cannot lock a folder. The record files have their own locks.
        try:
            yield folder
        except KeyboardInterrupt:
            if (folder / record).exists():
                terminal.notify(f"What is finished is kept in {folder}; go on with --resume.")
            raise
        finally:
            remove_if_empty(folder)
    finally:
        os.close(descriptor)


def _folder_to_resume(out: Path | None, label: str, kind: str, record: str) -> Path:
    wanted = user_path(out) / record if out else Path("runs", f"{label}-*", record)
    found = [path for path in ([wanted] if out else Path().glob(str(wanted))) if path.exists()]
    if not found:
        raise UserError(f"there is no {kind} to resume: no {wanted}")
    return max(found, key=lambda path: path.stat().st_mtime_ns).parent.resolve()


def command(
    words: Sequence[str], config: str | None, more: Sequence[str], assignments: list[str] | None
) -> str:
    """Return a command line without this computer's folders. The caller appends the seed."""
    given = ["--config", Path(config).name] if config else []
    changes = [word for assignment in assignments or [] for word in ("--set", assignment)]
    return shlex.join(["bbd", *words, *given, *more, *changes])


def labelled(failure: Failure, part: str) -> Failure:
    """Return the failure with the name of the part that failed."""
    return type(failure)(f"{part}: {failure}")
