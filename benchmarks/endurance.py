"""Half an hour of phonotaxis and of Darwin VII by the wall clock: memory, overruns and the bag.

Both run side by side on an rclpy robot, where a timer drives the tick, with default limits.
"""

import argparse
import csv
import json
import os
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from tests.support import forager
from tests.support.processes import BBD, Background, bbd, is_gone, isolate, wait_until
from tests.support.robot import spinning
from tests.support.robot_run import NEVER_HALTS, stack

MINUTES = 30.0
WARM_UP_SHARE = 1 / 6
# Over the other 25 minutes. One float kept for each tick at 50 Hz would be 2.4 MB.
MOST_GROWTH_MB = 1.0
MOST_OVERRUNS = 0.001
_SAMPLE_S, _PATIENCE_S = 2.0, 180
_Driven = tuple[Any, dict[str, Background]]  # The robot, and the commands by name.
_Samples = dict[str, list[tuple[float, float, float]]]  # Time, resident MB and CPU seconds.


@contextmanager
def _phonotaxis(out: Path, duration_s: float) -> Iterator[_Driven]:
    with stack(out, (*NEVER_HALTS[1:], "--duration", duration_s), beacon_m=(400.0, 0.0)) as driven:
        yield driven.robot, {"bbd run": driven.run, "bbd onboard": driven.onboard}


@contextmanager
def _darwin7(out: Path, duration_s: float) -> Iterator[_Driven]:
    options = "--robot", forager.ROBOT, "--set", forager.WITH_GRIPPER, "--out", out
    with (
        spinning(forager.Forager) as robot,
        Background(*BBD, "run", "darwin7", *options, "--duration", duration_s) as run,
    ):
        yield robot, {"bbd run": run}


RUNS = {"phonotaxis": _phonotaxis, "darwin7": _darwin7}


def _watch(commands: dict[str, Background], began_s: float, duration_s: float) -> _Samples:
    processes = {name: command.process for name, command in commands.items()}
    nodes = [node for each in commands.values() for node in each.nodes() if not is_gone(node)]
    processes |= {node.cmdline()[3]: node for node in nodes}
    run, samples = commands["bbd run"], defaultdict(list)
    # Not the last moments: the monitor then loads matplotlib to draw the run.
    while (time_s := time.monotonic() - began_s) < duration_s - 1 and run.process.poll() is None:
        for name, process in processes.items():
            with suppress(psutil.NoSuchProcess):
                memory, cpu_s = process.memory_info(), sum(process.cpu_times()[:2])
                resident_mb = (memory.rss - memory.shared) / 1e6  # Files' pages come and go.
                samples[name].append((time_s, resident_mb, cpu_s))
        run.press_enter()  # A fault fails the benchmark, but the rest is still worth measuring.
        time.sleep(_SAMPLE_S)
    return samples


def growth_mb(resident_mb: np.ndarray) -> float:
    """Return the rise of the floor, from the first fifth to the last. Buffers come and go."""
    first, *_, last = np.array_split(resident_mb, 5)
    return float(last.min() - first.min())


def endure(name: str, folder: Path, duration_s: float, domain: str, ready: Any) -> tuple[bool, str]:
    os.environ["ROS_DOMAIN_ID"] = domain
    out = folder / name
    with RUNS[name](out, duration_s) as (robot, commands):
        commands["bbd run"].wait_for("Press Enter")
        ready.wait(_PATIENCE_S)  # Neither begins while the other is loading or compiling.
        time.sleep(_SAMPLE_S)
        commands["bbd run"].press_enter()
        began_s = wait_until(
            lambda: next((at_s for at_s, *twist in robot.commands if any(twist)), None),
            "the robot moved",
        )
        samples = _watch(commands, began_s, duration_s)
        status = commands["bbd run"].exit_status()
    with (folder / f"{name}_memory.csv").open("w", newline="") as file:
        rows = ((process, *row) for process, each in samples.items() for row in each)
        csv.writer(file).writerows([("process", "time_s", "resident_mb", "cpu_s"), *rows])

    outcome = json.loads((out / "outcome.json").read_bytes())
    replay = json.loads(bbd("replay", out, "--json").stdout)
    ticks, overruns = outcome["ticks"], outcome["overruns"]
    moves_s = [at_s for at_s, *twist in robot.commands if any(twist)]
    longest_rest_s = np.diff([*moves_s, began_s + duration_s]).max()
    checks = {
        f"ran {outcome['time_s']:.0f} s, exit status {status}": (
            status == 0 and outcome["time_s"] > duration_s - 1
        ),
        f"faults: {outcome['faults'] or 'none'}": not outcome["faults"],
        # Darwin VII stands to look at a block and to taste it.
        f"the robot stood for at most {longest_rest_s:.1f} s": longest_rest_s < 10,
        f"{overruns} overruns and {ticks:,} ticks: {overruns / (ticks + overruns):.3%}": (
            overruns < MOST_OVERRUNS * (ticks + overruns)
        ),
        f"{replay['ticks']:,} ticks replayed, identical: {replay['identical']}": (
            replay["identical"] and replay["ticks"] == ticks and not replay["problems"]
        ),
    }
    for process, each in sorted(samples.items()):
        times_s, resident_mb, cpu_s = np.array(each)[round(len(each) * WARM_UP_SHARE) :].T
        grown_mb = growth_mb(resident_mb)
        load = (cpu_s[-1] - cpu_s[0]) / (times_s[-1] - times_s[0])
        text = f"{process:12}{resident_mb[-1]:4.0f} MB, grew {grown_mb:5.2f} MB; {load:5.1%} CPU"
        checks[text] = grown_mb <= MOST_GROWTH_MB
    lines = [f"  {text}{'' if holds else ': MISSED'}" for text, holds in checks.items()]
    return all(checks.values()), "\n".join([f"{name}: {outcome['summary']}", *lines])


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=MINUTES)
    parser.add_argument("--out", type=Path, help="Keep the runs and the samples in this folder.")
    parser.add_argument("--only", choices=RUNS)
    asked = parser.parse_args()
    names = [asked.only] if asked.only else list(RUNS)
    print(
        f"{asked.minutes:g} minutes each. Targets: overruns under {MOST_OVERRUNS:.1%}, and no "
        f"process grows by over {MOST_GROWTH_MB:g} MB after the first sixth",
        flush=True,
    )
    with (
        tempfile.TemporaryDirectory() as scratch,
        ProcessPoolExecutor(len(names), get_context("spawn")) as pool,
        get_context("spawn").Manager() as manager,
    ):
        (folder := asked.out or Path(scratch)).mkdir(parents=True, exist_ok=True)
        futures, ready = [], manager.Barrier(len(names))
        for name in names:
            isolate(os.environ)
            domain = os.environ["ROS_DOMAIN_ID"]
            futures.append(pool.submit(endure, name, folder, 60 * asked.minutes, domain, ready))
        results = [future.result() for future in futures]
    print(*(text for _, text in results), sep="\n")
    return all(passed for passed, _ in results)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
