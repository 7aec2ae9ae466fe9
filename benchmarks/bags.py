"""Replay and analysis of long bags, each as the whole command, start-up included."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from mcap.reader import make_reader

from tests.support.bags import storage_file
from tests.support.processes import BBD

HOURS = (1, 10)
REPLAY_TARGET = 200
MAX_MB = 500
LINEAR_WITHIN = 1.3  # Of the longest bag's time for an hour, over the shortest's.


def measure(*arguments: object) -> tuple[Any, float, float]:
    """Return a command's result, its seconds and its peak megabytes."""
    began_s = time.perf_counter()
    command = [*BBD, *map(str, arguments), "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout
        result = json.load(process.stdout)
        *_, usage = os.wait4(process.pid, 0)
    return result, time.perf_counter() - began_s, usage.ru_maxrss * 1024 / 1e6


def peer_read_s(run: Path) -> float:
    """How long the mcap library takes only to hand over the ticks."""
    began_s = time.perf_counter()
    with storage_file(run).open("rb") as file:
        for _ in make_reader(file).iter_messages("/sim/recorded/brain/ticks", log_time_order=False):
            pass
    return time.perf_counter() - began_s


def main() -> bool:
    print("Bags of phonotaxis at 50 Hz, with a brain that never halts")
    passed, per_hour_s = True, []
    with tempfile.TemporaryDirectory() as folder:
        record = "run", "phonotaxis", "--no-ros", "--brain", "phonotaxis_thesis", "--duration"
        measure(*record, 1, "--out", f"{folder}/warm", "--report")  # Compiles the kernels.
        for hours in HOURS:
            run = Path(folder, f"{hours}h")
            outcome, took_s, _ = measure(*record, hours * 3600, "--out", run)
            size_mb = storage_file(run).stat().st_size / 1e6
            print(
                f"  {hours:2} h simulated and recorded in {took_s:.0f} s: {size_mb:.0f} MB",
                flush=True,
            )
            if hours == 1:
                result, took_s, _ = measure("replay", run)
                passed &= result["identical"] and result["ticks"] == outcome["ticks"]
                passed &= 3600 / took_s >= REPLAY_TARGET
                print(
                    f"       replayed in {took_s:.1f} s, {3600 / took_s:.0f} times real time "
                    f"(target {REPLAY_TARGET})\n"
                    f"       the mcap library takes {peer_read_s(run):.1f} s only to read its ticks"
                )
            result, took_s, peak_mb = measure("analyze", run, "--out", run)
            passed &= result["topics"]["/sim/recorded/brain/ticks"] == outcome["ticks"]
            passed &= peak_mb < MAX_MB
            per_hour_s.append(took_s / hours)
            print(f"       analysed in {took_s:.0f} s and {peak_mb:.0f} MB (target {MAX_MB})")
    growth = per_hour_s[-1] / per_hour_s[0]
    print(f"  An hour of the long bag took {growth:.2f} times an hour of the short (linear: 1)")
    return passed and growth <= LINEAR_WITHIN


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
