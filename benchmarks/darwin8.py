"""Darwin VIII's cycle with plasticity on one thread, beside NumPy and scipy.sparse: 10 s."""

import resource
import sys
import time
from typing import Any

import numpy as np

from bbd_controller.brains.darwin.network import Network
from bbd_controller.brains.darwin.wiring import generate_synapses
from bbd_controller.experiments.base import RunContext
from bbd_controller.runtime.configure import configure
from bbd_controller.runtime.episode import Episode
from benchmarks.darwin import TURN_CYCLES, Inputs, Ours
from benchmarks.darwin_scipy import PhasedScipy
from benchmarks.verdict import report

REAL_TIME_TARGET, PEER_TARGET, MEMORY_TARGET_MB = 10, 4, 1000
TRIALS = 2


def new_episode() -> Episode:
    return configure("darwin8").episode(RunContext())


def whole_loop() -> bool:
    episode = new_episode()
    began_s = time.process_time()
    episode.run(episode.config.ticks)
    speed = episode.config.duration_s / (time.process_time() - began_s)
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    text = f"  The whole loop: {speed:.0f} times real time"
    is_fast = report(text, speed >= REAL_TIME_TARGET, REAL_TIME_TARGET)
    text = f"  Peak memory: {peak_mb:.0f} MB"
    return report(text, peak_mb < MEMORY_TARGET_MB, f"under {MEMORY_TARGET_MB}") and is_fast


def check(network: Network, inputs: Inputs) -> None:
    """The peer takes the phases that we drew, and must find them allowed and get our rates."""
    ours, peer = Ours(network), PhasedScipy(network)
    assert network.phases
    initial = ours.learned()
    for each in inputs:
        ours.step(each)
        peer.forced = np.concatenate([bins.ravel() for bins in network.phases.bins.values()])
        peer.step(each)
        assert peer.allowed > 0.99, "the peer would draw other phases"
        for name in network.rates.keys() - each.keys():
            wrong = np.abs(peer.read(name) - ours.read(name)) > 1e-3
            assert wrong.sum() <= 2, f"the peer's rates differ in {name}"  # At a threshold.
            peer.read(name)[:] = ours.read(name)
    learned = peer.learned() - initial, ours.learned() - initial
    assert learned[1] > 0, "nothing was learned"
    assert np.isclose(*learned, rtol=0.01), f"the peer learned {learned}"


def race() -> bool:
    episode = new_episode()
    brain: Any = episode.runner.brain
    anatomy, config, inputs = brain.anatomy, episode.config, []
    for _ in range(config.lesson_ticks + TRIALS * config.trial_ticks):
        episode.run(1)
        inputs.append(
            {n: brain.network.rates[n].flatten() for c in anatomy.inputs.values() for n in c}
        )
    check(Network(anatomy, generate_synapses(anatomy, 0)), inputs[: config.lesson_ticks // 2])
    network = Network(anatomy, generate_synapses(anatomy, 0))
    runners: dict[str, Any] = {"ours": Ours(network), "scipy.sparse": PhasedScipy(network)}
    spent_s = dict.fromkeys(runners, 0.0)
    for first in range(0, len(inputs), TURN_CYCLES):
        for name, runner in runners.items():
            began_s = time.process_time()
            for each in inputs[first : first + TURN_CYCLES]:
                runner.step(each)
            spent_s[name] += time.process_time() - began_s
    ratio = spent_s["scipy.sparse"] / spent_s["ours"]
    times = ", ".join(f"{name} {1000 * s / len(inputs):.3f}" for name, s in spent_s.items())
    print(f"  {anatomy.units:,} units and {network.count_synapses():,} synapses")
    text = f"    ms a cycle: {times}. Ours is {ratio:.1f} times"
    return report(text, ratio >= PEER_TARGET, PEER_TARGET)


if __name__ == "__main__":
    print(__doc__)
    sys.exit(not all([whole_loop(), race()]))
