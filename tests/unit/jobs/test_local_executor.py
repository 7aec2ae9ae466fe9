import os
from contextlib import closing
from functools import partial
from pathlib import Path

from bbd_controller.jobs.local_executor import DeferredProcessExecutor
from bbd_controller.jobs.scheduler import in_order
from tests.support.processes import wait_until


def process_id(make: Path | None = None, wait_for: Path | None = None) -> int:
    if make:
        make.touch()
    if wait_for:
        wait_until(wait_for.exists, "the other job ran")
    return os.getpid()


def test_short_jobs_start_no_worker():
    with closing(DeferredProcessExecutor(2, delay_s=60)) as executor:
        assert list(in_order(executor, [partial(process_id)] * 5)) == [os.getpid()] * 5


def test_workers_take_the_other_jobs_while_a_long_first_one_runs(tmp_path):
    first = partial(process_id, wait_for=tmp_path / "done")
    others = [partial(process_id, make=tmp_path / "done")] * 3
    with closing(DeferredProcessExecutor(2, delay_s=0.01)) as executor:
        here, *elsewhere = in_order(executor, [first, *others])
    assert here == os.getpid()
    assert len(elsewhere) == 3
    assert here not in elsewhere
