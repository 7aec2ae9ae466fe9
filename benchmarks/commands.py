"""Times whole `bbd` commands, of this tree or of release 0.3.0."""

import json
import os
import subprocess
import tempfile
import time
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from tests.support.processes import BBD, isolate

ROOT = Path(__file__).parents[1]
RELEASE, RELEASE_COMMIT = "0.3.0", "539b2a2"
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1"}


class Timing(NamedTuple):
    result: Any  # What `--json` printed.
    wall_s: float
    cpu_s: float  # With its workers and nodes.
    peak_mb: float  # Of its largest process.
    compiled: bool  # Whether it compiled a kernel, which is then part of its time.


def ticks_in(run: Path | str) -> int:
    return Path(run, "trajectory.csv").read_bytes().count(b"\n") - 1


@cache
def released_tree() -> Path:
    """Return the release's files, from the git history. It runs on this environment's libraries."""
    folder = ROOT / "build" / f"release-{RELEASE}"
    if not (folder / "COLCON_IGNORE").exists():
        folder.mkdir(parents=True, exist_ok=True)
        archive = subprocess.check_output(["git", "archive", RELEASE_COMMIT], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
        (folder / "COLCON_IGNORE").touch()
    return folder


def bbd(*arguments: object, tree: Path = ROOT) -> Timing:
    return timed(*BBD, *arguments, "--json", tree=tree)


def timed(*words: object, tree: Path = ROOT) -> Timing:
    """Run a command that prints JSON in a tree, on one thread. Fails if the command does."""
    environment = os.environ | _ONE_THREAD | {"PYTHONPATH": str(tree)}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its bytecode.
    isolate(environment)
    command = list(map(str, words))
    with tempfile.TemporaryFile("w+") as printed, tempfile.TemporaryFile("w+") as remarks:
        streams = {"stdin": subprocess.DEVNULL, "stdout": printed, "stderr": remarks}
        began_s = time.perf_counter()
        process = subprocess.Popen(command, cwd=tree, env=environment, **streams)
        _, status, usage = os.wait4(process.pid, 0)
        wall_s = time.perf_counter() - began_s
        process.returncode = os.waitstatus_to_exitcode(status)
        printed.seek(0), remarks.seek(0)
        said = remarks.read()
        if process.returncode:
            raise RuntimeError(f"`{' '.join(command)}` failed in {tree}:\n{said}")
        cpu_s, peak_mb = usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6
        return Timing(json.load(printed), wall_s, cpu_s, peak_mb, "Compiling " in said)
