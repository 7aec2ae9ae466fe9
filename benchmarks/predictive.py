"""An MTRNN's training and error regression on one thread, beside JAX and PyTorch: 20 s."""

import os
import sys
import time
from collections.abc import Callable, Mapping

import numpy as np

from bbd_controller.brains.predictive.equations import MEAN, WEIGHT
from bbd_controller.brains.predictive.network import parts
from bbd_controller.brains.predictive.objective import SETTLING, NetworkObjective, buffer_of
from bbd_controller.brains.predictive.trained import TrainedNetwork
from bbd_controller.learning.descent import Descent, descend
from bbd_controller.runtime.configure import configure
from benchmarks import predictive_peers as peers
from benchmarks.verdict import report

SEQUENCES, STEPS, EPOCHS = 32, 300, 5
WINDOW, ITERATIONS, REPEATS = 20, 50, 20
ROUNDS = 11
TRAINING_TARGETS, REGRESSION_TARGET, SHARE_OF_TICK = {"JAX jit+scan": 1.5, "PyTorch": 3.5}, 1.5, 0.1
_SETTINGS = [
    *("network.feedback=0", "network.noise=0", "tuning.rate=0.01", f"tuning.window={WINDOW}"),
    "network.prior_variance=10",  # Below 1 ours counts offsets in deviations, and the peers do not.
]
SETUP = configure("imitation", "imitation_wide", [*_SETTINGS, f"tuning.iterations={ITERATIONS}"])


def race(contenders: Mapping[str, Callable[[], object]], repeats: int) -> dict[str, np.ndarray]:
    """Return the seconds of a call in each round. Turns are short, so a slow spell meets all."""
    spent_s = {name: np.zeros(ROUNDS) for name in contenders}
    for turn in range(ROUNDS):
        for name, contender in contenders.items():
            begun_s = time.process_time()
            for _ in range(repeats):
                contender()
            spent_s[name][turn] = (time.process_time() - begun_s) / repeats
    return spent_s


def descriptions(name: str, spent_s: Mapping[str, np.ndarray], target: float, gap: float) -> bool:
    ratio = np.median(spent_s[name] / spent_s["ours"])
    text = (
        f"  {name:14}{np.median(spent_s[name]) * 1e3:8.2f} ms   ours is {ratio:.1f} times as fast"
    )
    agrees = report(f"  {name}'s results differ by {gap:.1e}", gap < 0.01, "under 0.01")
    return report(text, ratio >= target, target) and agrees


def job_of(objective: NetworkObjective, sequences: np.ndarray) -> peers.Job:
    def named(flat: np.ndarray) -> peers.Arrays:
        matrix, state, offsets = objective.split(flat)
        own = parts(matrix, len(state), sequences.shape[2]) | {"state": state, "offsets": offsets}
        return {name: np.array(value, np.float32) for name, value in own.items()}

    design, weight = objective.design, (np.arange(STEPS) >= SETTLING).astype("f4")[:, None, None]
    arrays = named(objective.start), named(objective.scales > 0), design.rate
    seen = np.ascontiguousarray(sequences.swapaxes(0, 1))
    return peers.Job(*arrays, seen, weight, design.variance_floor, design.prior_variance)


def training(objective: NetworkObjective, job: peers.Job) -> bool:
    loss, gradient = objective.gradient(objective.start, np.arange(SEQUENCES), 0)
    slope = parts(objective.split(gradient)[0], len(job.rate), 1)["recurrent"]
    theirs = {"JAX jit+scan": peers.jax_training(job), "PyTorch": peers.torch_training(job)}
    settings = Descent(epochs=EPOCHS, batch=SEQUENCES, rate=1e-3)
    # Each is taken past its first look at the takes, and then runs its epochs in one go.
    trainings = [descend(objective, settings, 0) for _ in range(ROUNDS)]
    for each in trainings:
        next(each)

    def several(epoch: Callable[[], None]) -> Callable[[], object]:
        return lambda: [epoch() for _ in range(EPOCHS)]

    contenders = {name: several(epoch) for name, (epoch, *_) in theirs.items()}
    spent_s = race({"ours": lambda: next(trainings.pop()), **contenders}, 1)
    spent_s = {name: each / EPOCHS for name, each in spent_s.items()}
    print(f" An epoch of {SEQUENCES} demonstrations of {STEPS} steps, with Adam's update")
    print(f"  {'ours':14}{np.median(spent_s['ours']) * 1e3:8.2f} ms")
    passed = True
    for name, (_, own_loss, own_slope) in theirs.items():
        gap = max(abs(own_loss / loss - 1), np.abs(own_slope - slope).max() / np.abs(slope).max())
        passed &= descriptions(name, spent_s, TRAINING_TARGETS[name], gap)
    return passed


def regression(job: peers.Job) -> bool:
    """The shipped Wide network expects one order, and is shown another."""
    file, runner = SETUP.load(0)
    model, tuning = TrainedNetwork(file), SETUP.config.tuning
    window = model.scale.normalise(model.scale.denormalise(model.imagine(-2, WINDOW)[:, MEAN]))
    buffer, first = buffer_of([window])[0], model.initial[0]
    buffer[:, WEIGHT, : window.shape[1]] = 1
    bounds = model.bounds(tuning.rate, model.design.regressed)
    job = job._replace(parameters={k: v.copy() for k, v in model.network.parts.items()})
    theirs = peers.jax_regression(job, bounds[0, : len(first)], ITERATIONS)

    def ours() -> np.ndarray:
        return model.network.regress(first, buffer, bounds, ITERATIONS)[0]

    gap = np.abs(theirs(first, window) - ours()).max() / np.abs(ours() - first).max()
    ball, angles = np.split(model.scale.denormalise(model.opening[-1]), [2])
    contenders = {
        "ours": ours,
        "JAX jit+scan": lambda: theirs(first, window),
        "tick": lambda: runner.brain.step({"ball": ball, "angles": angles}),
    }
    spent_s = race(contenders, REPEATS)
    print(f" Error regression over {WINDOW} steps, {ITERATIONS} iterations")
    print(f"  {'ours':14}{np.median(spent_s['ours']) * 1e3:8.2f} ms")
    passed = descriptions("JAX jit+scan", spent_s, REGRESSION_TARGET, gap)
    share = np.median(spent_s["tick"]) / SETUP.config.dt_s
    text = f"  The brain's whole step takes {share:.2%} of a tick"
    return report(text, share < SHARE_OF_TICK, f"{SHARE_OF_TICK:.0%}") and passed


def main() -> bool:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})  # Before JAX starts its threads.
    print(f"A stochastic MTRNN of 40 units and 6 signals on one thread; medians of {ROUNDS} rounds")
    random = np.random.default_rng(0)
    phase = np.arange(STEPS)[:, None] / 5 + random.uniform(0, 7, (SEQUENCES, 1, 6))
    sequences = (0.7 * np.sin(phase)).astype(np.float32)
    objective = NetworkObjective(SETUP.config.network, list(sequences), range(SEQUENCES), 0)
    job = job_of(objective, sequences)
    return training(objective, job) & regression(job)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
