"""A seeded fuzzer for the parsers that we wrote.

A target has `make(random)`, which mutates a valid sample, and `take(path)`, which uses it as the
product would and returns a word for how far it got. It may raise UserError, of one short line.
Anything else is a failure: another exception, a signal, or a limit of time or memory.
"""

import json
import os
import shutil
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from tests.support import ROOT

MEMORY_BYTES, INPUT_CPU_S = 2**30, 30.0  # An input may have a kernel to compile.
CURRENT = "input"


class Failed(NamedTuple):
    target: str
    cause: str
    saved: Path


class Findings(NamedTuple):
    outcomes: dict[str, Counter]  # By target.
    cpu_s: Counter
    slowest_s: float
    failures: list[Failed]


def run_child(folder, **arguments):
    alone = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}  # Threads' stacks count too.
    return subprocess.run(
        [
            sys.executable,
            "-m",
            "tests.support.fuzz.child",
            json.dumps(arguments | {"folder": str(folder)}),
        ],
        cwd=ROOT,
        env=os.environ | alone,
        capture_output=True,
        text=True,
        errors="replace",
    )


def fuzz(counts, seed, folder, limit_s=INPUT_CPU_S):
    """Try so many inputs of each target, named `module.Class`. Failing ones stay in `folder`."""
    outcomes, cpu_s, slowest_s, failures = defaultdict(Counter), Counter(), 0.0, []
    left = {target: (0, count) for target, count in counts.items() if count}
    while left:
        child = run_child(folder, left=left, seed=seed, limit_s=limit_s)
        lines = [json.loads(line) for line in child.stdout.splitlines()]
        if child.returncode:
            assert lines, child.stderr
            assert lines[-1][2] is None, child.stderr  # It died in an input, not in making one.
            target, number, *_ = lines[-1]
            shutil.copy(folder / CURRENT, saved_path(folder, target, seed, number))
            cause = f"died with status {child.returncode}\n{child.stderr[-1500:]}"
            lines.append([target, number, "failed", 0.0, cause])
        for target, number, outcome, took_s, cause in (line for line in lines if line[2]):
            outcomes[target][outcome] += 1
            cpu_s[target], slowest_s = cpu_s[target] + took_s, max(slowest_s, took_s)
            left[target] = number + 1, counts[target]
            if cause:
                failures.append(Failed(target, cause, saved_path(folder, target, seed, number)))
        left = {target: span for target, span in left.items() if span[0] < span[1]}
    return Findings(dict(outcomes), cpu_s, slowest_s, failures)


def saved_path(folder, target, seed, number):
    return folder / f"{target}-{seed}-{number}"
