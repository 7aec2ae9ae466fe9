"""Lowers the view's CPU priority below the run's."""

import os
import sys
from contextlib import suppress
from pathlib import Path

_NICENESS = 10


def lower_priority(idle: bool = False) -> None:
    """Lower every thread's priority. An `idle` process can starve, so it must not handle Stop."""
    # On Linux each thread has a priority of its own.
    for thread in [int(path.name) for path in Path("/proc/self/task").glob("*")] or [0]:
        with suppress(OSError):  # The thread has exited, or its priority is already lower.
            if os.getpriority(os.PRIO_PROCESS, thread) < _NICENESS:
                os.setpriority(os.PRIO_PROCESS, thread, _NICENESS)
            if sys.platform == "linux":
                policy = os.SCHED_IDLE if idle else os.SCHED_BATCH
                os.sched_setscheduler(thread, policy, os.sched_param(0))
