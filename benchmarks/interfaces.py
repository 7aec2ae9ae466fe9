"""Every experiment through every interface, from a hundredth of its usual size to ten times it.

Each size is ten times the last. An interface stops before a size that would take longer than
`--limit-s`, so `--limit-s inf` takes them all. Times are of whole commands on one thread, in CPU
seconds; on nodes, in wall seconds.
"""

import argparse
import math
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from bbd_controller.runtime.configure import configure
from bbd_controller.runtime.evaluate import usual_trials
from benchmarks.commands import Timing, bbd, ticks_in, timed

SCALES = 0.01, 0.1, 1, 10
SEED = 83
MOST_MB = 500
LINEAR_WITHIN = 1.5  # A size may take this many times the last one's time for each unit.
NOISE = 0.3  # Of the smallest command's time, which varies this much between repeats.
SWEEP_CELLS, SWEEP_TRIALS = 10, 32
# For each experiment, settings that are not its defaults, and a setting to sweep.
CASES = {
    "phonotaxis": ("task.arrival_m=0.01", "disturbances.sensor_delay_s=0:0.9"),
    "navigation": ("task.arrival_m=0.02", "tuning.input_scale=0.5:1.4"),
    "catcher": ("rays.noise=0.03", "task.fall_mps=0.06:0.15"),
    "preference": ("disturbances.wheel_lag_s=0.2", "sensing.half_distance_m=1:1.9"),
    "intermittency": ("prey.darts_hz=1.5", "tuning.bout_scale=0.5:1.4"),
    "bimanual": ("tuning.noise=0.05", "tuning.coupling_scale=0.5:1.4"),
    "darwin7": ("blocks.count=16", "behaviour.threshold=0.2:0.38"),
    "darwin8": ("shapes.pixel_noise=0.03", "behaviour.gain_hz=3:4.8"),
    "color_sequence": ("task.distractors=4", "tuning.noise_scale=0.5:1.4"),
    "imitation": ("task.scatter_m=0.06", "tuning.feedback=0.55:1"),
    "primitives": ("tuning.feedback=0.7", "tuning.feedback=0.55:1"),
    "rooms": ("task.range_noise_m=0.02", "tuning.top_down=0.5:0.95"),
}
_FROM_PYTHON = """import json, sys, bbd_controller as bbd
name, setting, seed, duration_s = sys.argv[1:]
run = bbd.run(name, settings=[setting], seed=int(seed), duration_s=float(duration_s))
probes_mb = sum(each.nbytes for each in run.probes.values()) / 1e6
print(json.dumps({"ticks": len(run.trajectory["time_s"]), "probes_mb": probes_mb}))"""


class Sample(NamedTuple):
    scale: float
    units: int
    seconds: float
    peak_mb: float


class Interfaces:
    """One experiment's. Each takes a multiple of the usual size, and gives the units of work."""

    def __init__(self, name: str, scratch: str) -> None:
        self._name, (self._setting, self._axis) = name, CASES[name]
        self._setup = configure(name, assignments=[self._setting])
        self._scratch, self._bags = scratch, dict[float, str]()

    def offered(self) -> dict[str, tuple[Callable[[float], tuple[int, Timing]], str]]:
        config = self._setup.config
        evolves = hasattr(config, "evolution")
        trains = hasattr(getattr(config, "training", None), "epochs")
        return {
            **({"evolve": (self.evolve, "generations")} if evolves else {}),
            **({"train": (self.train, "epochs")} if trains else {}),
            "evaluate": (self.evaluate, "trials"),
            "sweep": (self.sweep, "trials"),
            "run": (self.run, "ticks"),
            "replay": (self.replay, "ticks"),
            "analyze": (self.analyze, "ticks"),
            "export": (self.export, "frames"),
            "python": (self.from_python, "ticks"),
            "nodes": (self.on_nodes, "ticks"),
        }

    def _folder(self) -> str:
        return tempfile.mkdtemp(dir=self._scratch)

    def _bbd(self, command: str, *options: object) -> Timing:
        return bbd(command, self._name, "--set", self._setting, "--seed", SEED, *options)

    def _learn(self, command: str, key: str, count: int) -> tuple[int, Timing]:
        options = "--set", f"{key}={count}", "--workers", 1, "--out", self._folder()
        return count, self._bbd(command, *options)

    def evolve(self, scale: float) -> tuple[int, Timing]:
        count = math.ceil(scale * self._setup.config.evolution.generations)
        return self._learn("evolve", "evolution.generations", count)

    def train(self, scale: float) -> tuple[int, Timing]:
        count = math.ceil(scale * self._setup.config.training.epochs)
        return self._learn("train", "training.epochs", count)

    def evaluate(self, scale: float) -> tuple[int, Timing]:
        trials = math.ceil(scale * usual_trials(self._setup, self._setup.load(0)[0]))
        return trials, self._bbd("evaluate", "--trials", trials, "--workers", 1)

    def sweep(self, scale: float) -> tuple[int, Timing]:
        cells = max(2, round(scale * SWEEP_CELLS))
        trials = max(2, round(scale * SWEEP_CELLS * SWEEP_TRIALS / cells))
        options = "--over", f"{self._axis}:{cells}", "--trials", trials, "--workers", 1
        return cells * trials, self._bbd("sweep", *options, "--out", self._folder())

    def _duration_s(self, scale: float) -> float:
        return max(0.2, scale * self._setup.config.duration_s)

    def _run(self, scale: float, folder: str, *options: str) -> tuple[int, Timing]:
        timing = self._bbd("run", "--duration", self._duration_s(scale), "--out", folder, *options)
        return ticks_in(folder), timing

    def run(self, scale: float) -> tuple[int, Timing]:
        self._bags[scale] = self._folder()
        return self._run(scale, self._bags[scale], "--no-ros")

    def on_nodes(self, scale: float) -> tuple[int, Timing]:
        ticks, timing = self._run(scale, self._folder(), "--speed", "max")
        return ticks, timing._replace(cpu_s=timing.wall_s)

    def _bag(self, scale: float) -> str:
        if scale not in self._bags:
            self.run(scale)
        return self._bags[scale]

    def replay(self, scale: float) -> tuple[int, Timing]:
        timing = bbd("replay", bag := self._bag(scale))
        assert timing.result["identical"]
        return ticks_in(bag), timing

    def analyze(self, scale: float) -> tuple[int, Timing]:
        return ticks_in(bag := self._bag(scale)), bbd("analyze", bag, "--out", self._folder())

    def export(self, scale: float) -> tuple[int, Timing]:
        timing = bbd("export", self._bag(scale), Path(self._folder(), "run.mp4"))
        return timing.result["frames"], timing

    def from_python(self, scale: float) -> tuple[int, Timing]:
        """`bbd.run`, with its trajectory and its probes, whose own size does not count."""
        arguments = self._name, self._setting, SEED, self._duration_s(scale)
        timing = timed(sys.executable, "-c", _FROM_PYTHON, *arguments)
        peak_mb = timing.peak_mb - timing.result["probes_mb"]
        return timing.result["ticks"], timing._replace(peak_mb=peak_mb)


def samples(measure: Callable[[float], tuple[int, Timing]], limit_s: float) -> list[Sample]:
    taken: list[Sample] = []
    for scale in SCALES:
        if len(taken) > 1 and 10 * (taken[-1].seconds - taken[0].seconds) > limit_s:
            break
        units, timing = measure(scale)
        if timing.compiled:
            units, timing = measure(scale)
        if taken and units <= taken[-1].units:  # The task ends by itself.
            break
        taken.append(Sample(scale, units, timing.cpu_s, timing.peak_mb))
    return taken


def faults(taken: list[Sample]) -> Iterator[str]:
    if max(sample.peak_mb for sample in taken) > MOST_MB:
        yield f"over {MOST_MB} MB"
    if len(taken) > 2:
        first, *_, before, last = taken
        noise_s = NOISE * first.seconds
        unit_s = (max(before.seconds - first.seconds, 0) + noise_s) / (before.units - first.units)
        allowed_s = LINEAR_WITHIN * unit_s * (last.units - first.units) + noise_s
        if last.seconds - first.seconds > allowed_s:
            yield "more than linear"


def time_experiment(interfaces: list[str], limit_s: float, name: str) -> bool:
    passed = True
    with tempfile.TemporaryDirectory() as scratch:
        for interface, (measure, unit) in Interfaces(name, scratch).offered().items():
            if interface not in interfaces:
                continue
            first, last = (taken := samples(measure, limit_s))[0], taken[-1]
            extra_s = last.seconds - first.seconds
            is_known = extra_s > NOISE * first.seconds
            rate = f"{(last.units - first.units) / extra_s:,.0f}" if is_known else "-"
            missed = "".join(f"  MISSED: {fault}" for fault in faults(taken))
            passed &= not missed
            largest = f"{last.scale:7g} x{last.seconds:7.1f} s{last.peak_mb:6.0f} MB{last.units:9,}"
            row = f"{name:15}{interface:9}{first.seconds:6.1f} s{largest}{rate:>9} {unit}{missed}"
            print(f"{row}\n", end="", flush=True)  # In one write, since two threads print.
    return passed


def main() -> bool:
    in_process = ["evolve", "train", "evaluate", "sweep", "run"]
    in_process += ["replay", "analyze", "export", "python"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--experiments", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--interfaces", nargs="+", choices=[*in_process, "nodes"])
    parser.add_argument("--limit-s", type=float, default=4)
    parser.add_argument("--jobs", type=int, default=2, help="experiments at once, but on nodes")
    given = parser.parse_args()
    chosen = given.interfaces or in_process + ["nodes"] * bool(find_spec("rclpy"))
    print(f"{'':24}smallest  largest size, time and memory    units  a second")
    passed = []
    for names, jobs in ((in_process, given.jobs), (["nodes"], 1)):
        with ThreadPoolExecutor(jobs) as pool:
            timer = partial(time_experiment, [n for n in names if n in chosen], given.limit_s)
            passed += pool.map(timer, given.experiments)
    return all(passed)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
