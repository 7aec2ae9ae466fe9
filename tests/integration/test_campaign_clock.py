"""The fault campaign's faked wall clock."""

import os
import subprocess
import sys
import time

import pytest

from benchmarks.campaign.clock import FakedClock

# multiprocessing's lock waits until a time of day; the others use the monotonic clock.
_REPORT = """
import multiprocessing, sys, threading, time
(lock := multiprocessing.Lock()).acquire()
for _ in sys.stdin:
    began_s = time.monotonic()
    time.sleep(0.05)
    threading.Event().wait(0.05)
    lock.acquire(timeout=0.05)
    print(time.time(), began_s, time.monotonic(), flush=True)
"""


def test_step_moves_a_running_processs_time_of_day_and_neither_its_steady_clock_nor_its_waits(
    tmp_path,
):
    clock = FakedClock(tmp_path / "clock")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = "timeout", "60", sys.executable, "-c", _REPORT
    with subprocess.Popen(command, env=os.environ | clock.environment, **pipes) as process:
        for by_s, offset_s in (0, 0), (3600, 3600), (-7200, -3600):
            clock.step(by_s)
            asked_s = time.monotonic()
            print(file=process.stdin, flush=True)
            time_of_day_s, began_s, ended_s = map(float, process.stdout.readline().split())
            assert clock.offset_s == offset_s == pytest.approx(time_of_day_s - time.time(), abs=60)
            assert asked_s <= began_s <= ended_s - 0.149 <= time.monotonic()
