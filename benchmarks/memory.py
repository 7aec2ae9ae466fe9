"""Each node's peak resident memory, from an empty kernel cache, so that compiling counts."""

import os
import re
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from bbd_controller.ros.process import NODES
from tests.support.processes import BBD, Background, isolate
from tests.support.robot_run import stack

AIM_MB = 300


def watch(running: Background, *others: Background) -> dict[str, float]:
    """Return the peaks by node until `running` ends. The kernel keeps each process's own peak."""
    peaks_mb = {}
    while running.process.poll() is None:
        for node in (node for command in (running, *others) for node in command.nodes()):
            with suppress(OSError, psutil.Error, IndexError):  # It has just ended.
                status = Path(f"/proc/{node.pid}/status").read_text()
                peak_kb = re.findall(r"VmHWM:\s+(\d+)", status)[0]
                if (name := node.cmdline()[3]) in NODES:  # Not a fork that is yet to become one.
                    peaks_mb[name] = int(peak_kb) * 1024 / 1e6
        time.sleep(0.02)
    assert running.process.returncode == 0, running.output()
    return peaks_mb


def main() -> bool:
    isolate(os.environ)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CACHE_HOME"] = f"{folder}/first"
        options = "--set", "arena.walls=true", "--speed", 5, "--out", f"{folder}/simulated"
        with Background(*BBD, "run", "phonotaxis", *options) as run:
            peaks = {"simulation": watch(run)}
        os.environ["XDG_CACHE_HOME"] = f"{folder}/second"
        with stack(f"{folder}/real", ("--start", "--duration", 10)) as driven:
            peaks["real robot"] = watch(driven.run, driven.onboard)
    print(f"Peak memory of each node (aim: at most {AIM_MB} MB)")
    for kind, peaks_mb in peaks.items():
        print(f"  {kind:12}" + ", ".join(f"{n} {mb:.0f} MB" for n, mb in sorted(peaks_mb.items())))
    return all(mb <= AIM_MB for peaks_mb in peaks.values() for mb in peaks_mb.values())


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
