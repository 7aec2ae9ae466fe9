"""Darwin VII's cycle with plasticity on one thread, beside scipy.sparse and ANNarchy.

It takes 80 s. The first time, ANNarchy compiles for three minutes more.
"""

import json
import multiprocessing
import os
import resource
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from bbd_controller.brains.darwin.anatomy import Anatomy
from bbd_controller.brains.darwin.anatomy_file import checked_anatomy
from bbd_controller.brains.darwin.network import Network
from bbd_controller.brains.darwin.wiring import generate_synapses
from bbd_controller.experiments.base import RunContext
from bbd_controller.runtime.configure import configure
from bbd_controller.runtime.episode import Episode
from benchmarks.verdict import report

CYCLES = {1: 1500, 10: 300}  # By size.
TARGETS = {1: 4, 10: 2}
TURN_CYCLES, CHECKED_CYCLES = 25, 25
REAL_TIME_TARGET, MEMORY_TARGET_MB = 200, 500
Inputs = list[dict[str, np.ndarray]]


def foraging() -> Episode:
    return configure("darwin7").episode(RunContext())


def variant(anatomy: Anatomy, size: int, all_active: bool) -> Anatomy:
    """Return it with `size` times the units; perhaps with no threshold, and no inhibition."""
    tree = json.loads(anatomy.to_json())
    for area in tree["areas"].values():
        rows, columns = area["shape"]
        if rows * columns > 1:
            factors = (1, size) if rows == 1 else (size**0.5,) * 2
            area["shape"] = [
                round(side * f) for side, f in zip((rows, columns), factors, strict=True)
            ]
        area |= {"threshold": 0} if all_active else {}
    for projection in tree["projections"] if all_active else ():
        if "kernel" in projection:
            projection["kernel"] = np.abs(projection["kernel"]).tolist()
        if "weight" in projection:
            projection["weight"] = sorted(np.abs(projection["weight"]).tolist())
    return checked_anatomy(tree, "the benchmark")


def recorded_inputs(cycles: int) -> Inputs:
    episode = foraging()
    brain: Any = episode.runner.brain
    names = [name for names in brain.anatomy.inputs.values() for name in names]
    return [{n: brain.network.rates[n].copy() for n in names} for _ in episode.follow(cycles)]


def fitted(inputs: Inputs, anatomy: Anatomy, all_active: bool) -> Inputs:
    """A larger retina sees the picture tiled, so that the same share of it is active."""
    random = np.random.default_rng(0)

    def fit(name: str, values: np.ndarray) -> np.ndarray:
        rows, columns = anatomy.areas[name].shape
        if all_active:
            return random.uniform(0.1, 1, rows * columns).astype(np.float32)
        return np.tile(values, (4, 10))[:rows, :columns].flatten()

    return [{name: fit(name, values) for name, values in each.items()} for each in inputs]


class Ours:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._rates = {name: rates.reshape(-1) for name, rates in network.rates.items()}

    def step(self, inputs: dict[str, np.ndarray]) -> None:
        for name, values in inputs.items():
            self._rates[name][:] = values
        self._network.step()

    def read(self, area: str) -> np.ndarray:
        return self._rates[area]

    def learned(self) -> float:
        return float(self._network.learned.sum(dtype=float))


def race(anatomy: Anatomy, inputs: Inputs, size: int, label: str) -> bool:
    from benchmarks.darwin_annarchy import Annarchy
    from benchmarks.darwin_scipy import Scipy

    network = Network(anatomy, generate_synapses(anatomy, 0))
    build = Path("build", f"annarchy-{anatomy.units}").absolute()  # Kept between runs.
    peers = {"scipy.sparse": Scipy(network), "ANNarchy": Annarchy(network, build)}
    ours = Ours(network)
    runners: dict[str, Any] = {"ours": ours, **peers}
    spent_s, active, initial = dict.fromkeys(runners, 0.0), [], ours.learned()
    inner = [name for name in anatomy.areas if name not in inputs[0]]
    for first in range(0, len(inputs), TURN_CYCLES):
        for name, runner in runners.items():
            began_s = time.process_time()
            for each in inputs[first : first + TURN_CYCLES]:
                runner.step(each)
            spent_s[name] += time.process_time() - began_s
        rates = np.concatenate([ours.read(name) for name in inner])
        active.append((rates > 0).mean())
        # Rounding flips a unit at its threshold now and then, so they part in the long run.
        for name, peer in peers.items() if first + TURN_CYCLES == CHECKED_CYCLES else ():
            theirs = np.concatenate([peer.read(area) for area in inner])
            assert np.isclose(theirs, rates, atol=1e-3).mean() > 0.99, f"{name}'s rates differ"
            learned = peer.learned() - initial, ours.learned() - initial
            assert np.isclose(*learned, rtol=0.02, atol=1e-6 * initial), f"{name} learned {learned}"
    ratio = min(spent_s[name] for name in peers) / spent_s["ours"]
    times = ", ".join(f"{name} {1000 * s / len(inputs):.3f}" for name, s in spent_s.items())
    print(f"  {network.count_synapses():,} synapses, {label} ({np.mean(active):.0%} of units)")
    text = f"    ms a cycle: {times}. Ours is {ratio:.1f} times"
    return report(text, ratio >= TARGETS[size], TARGETS[size])


def whole_loop() -> bool:
    episode, ticks = foraging(), 4500
    episode.tick()
    began_s = time.process_time()
    for _ in range(ticks):
        episode.tick()
    speed = ticks * episode.config.dt_s / (time.process_time() - began_s)
    text = f"  The whole loop, rendering included: {speed:.0f} times real time"
    return report(text, speed >= REAL_TIME_TARGET, REAL_TIME_TARGET)


def print_own_memory(size: int) -> None:
    anatomy = variant(foraging().runner.brain.anatomy, size, False)  # type: ignore[attr-defined]
    (network := Network(anatomy, generate_synapses(anatomy, 0))).step()
    print(network.count_synapses(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)


def memory() -> bool:
    command = sys.executable, "-m", "benchmarks.darwin"
    found = [subprocess.check_output([*command, str(size)]).split() for size in (1, 5, 10)]
    for synapses, peak_mb in found:
        print(f"  Peak memory with {int(synapses):,} synapses: {float(peak_mb):.0f} MB")
    most_mb = max(float(peak_mb) for _, peak_mb in found)
    return report(f"  At most {most_mb:.0f} MB", most_mb < MEMORY_TARGET_MB, MEMORY_TARGET_MB)


def main() -> bool:
    print(__doc__, flush=True)
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"  # cmake
    passed = [memory(), whole_loop()]
    shipped, real = foraging().runner.brain.anatomy, recorded_inputs(max(CYCLES.values()))
    for size, cycles in CYCLES.items():
        for label, all_active in (("real activity", False), ("all active", True)):
            anatomy = variant(shipped, size, all_active)
            inputs = fitted(real[:cycles], anatomy, all_active)
            # ANNarchy compiles anew for each further network of a process.
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                passed.append(process.submit(race, anatomy, inputs, size, label).result())
    return all(passed)


if __name__ == "__main__":
    sys.exit(print_own_memory(int(sys.argv[1])) if sys.argv[1:] else not main())
