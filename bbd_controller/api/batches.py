"""Helpers of the calls that run many trials without ROS."""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from bbd_controller.api.session import whole_number
from bbd_controller.core.errors import Failure, UserError

if TYPE_CHECKING:
    from bbd_controller.jobs.scheduler import Executor

MAX_WORKERS = 1024


def cores(workers: int | None, cluster: str | None = None) -> int:
    from bbd_controller.kernels.rollout import all_cores

    if workers and cluster is not None:
        raise UserError("--workers counts local cores; with --cluster, each job takes one thread")
    return all_cores() if workers is None else whole_number("workers", workers, 1, MAX_WORKERS)


@contextmanager
def open_executor(
    cluster: str | None, local_cores: int, defer: bool = False
) -> Iterator["Executor"]:
    from threadpoolctl import threadpool_limits

    from bbd_controller.jobs.dask_executor import DaskExecutor
    from bbd_controller.jobs.local_executor import local_executor

    executor = local_executor(local_cores, defer) if cluster is None else DaskExecutor(cluster)
    with closing(executor), threadpool_limits(1):  # BLAS results depend on the thread count.
        yield executor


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
