"""What the commands share that run many trials without ROS."""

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
    from bbd_controller.runtime.setup import Setup


def simulated_setup(
    name: str,
    config: str | None,
    assignments: list[str] | None,
    robot: str,
    brain: str | None,
    makes_brain: bool = False,
) -> "Setup":
    """Trials are always simulated, so a real robot's name means its body."""
    from bbd_controller.core.robot import is_simulated
    from bbd_controller.runtime.configure import configure
    from bbd_controller.runtime.registry import require_experiment

    require_experiment(name)
    robot = robot if is_simulated(robot) else f"sim:{robot}"
    setup = configure(name, config, assignments or [], robot, brain, makes_brain)
    refuse_sound(setup.config)
    return setup


def refuse_sound(settings: object) -> None:
    from bbd_controller.core.equipment import Equipment

    if isinstance(settings, Equipment) and settings.listens:
        raise UserError(
            "batches of trials model the range with `disturbances` and make no sound; only "
            "`bbd run` takes beacon=microphone"
        )


def cores(workers: int | None, cluster: str | None = None) -> int:
    from bbd_controller.kernels.rollout import all_cores

    if workers and cluster is not None:
        raise UserError("--workers counts local cores; with --cluster, each job takes one thread")
    return workers or all_cores()


@contextmanager
def crew(cluster: str | None, local_cores: int) -> Iterator["Executor"]:
    from threadpoolctl import threadpool_limits

    from bbd_controller.jobs.dask_executor import DaskExecutor
    from bbd_controller.jobs.local_executor import local_executor

    chosen = local_executor(local_cores) if cluster is None else DaskExecutor(cluster)
    with closing(chosen), threadpool_limits(1):  # As in a job's process: BLAS rounds by threads.
        yield chosen


@contextmanager
def own_folder(
    out: Path | None, resume: bool, label: str, kind: str, record: str, results: Iterable[str]
) -> Iterator[Path]:
    """Yield a folder that no other command writes: a new one, or one with a `record` to resume."""
    folder = _to_resume(out, label, kind, record) if resume else _new(out, label, record, results)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UserError(f"another command is writing {folder}") from None
        except OSError:
            pass  # NFS locks no folders. The records lock themselves.
        try:
            yield folder
        except KeyboardInterrupt:
            if (folder / record).exists():
                terminal.remark(f"What is finished is kept in {folder}; go on with --resume.")
            raise
        finally:
            remove_if_empty(folder)
    finally:
        os.close(descriptor)


def _new(out: Path | None, label: str, record: str, results: Iterable[str]) -> Path:
    if out and (begun := user_path(out) / record).exists():
        raise UserError(f"{begun} exists already; add --resume, or choose another output folder")
    return output_dir(out, label, results)


def _to_resume(out: Path | None, label: str, kind: str, record: str) -> Path:
    wanted = user_path(out) / record if out else Path("runs", f"{label}-*", record)
    found = [path for path in ([wanted] if out else Path().glob(str(wanted))) if path.exists()]
    if not found:
        raise UserError(f"there is no {kind} to resume: no {wanted}")
    return max(found, key=lambda path: path.stat().st_mtime_ns).parent.resolve()


def command(
    words: Sequence[str], config: str | None, more: Sequence[str], assignments: list[str] | None
) -> str:
    """Return how to repeat a command, without this computer's folders. Add its seed."""
    given = ["--config", Path(config).name] if config else []
    changes = [word for assignment in assignments or [] for word in ("--set", assignment)]
    return shlex.join(["bbd", *words, *given, *more, *changes])


def named(failure: Failure, part: str) -> Failure:
    """Return the failure as that of one part among several."""
    return type(failure)(f"{part}: {failure}")
