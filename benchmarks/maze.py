"""A user's compiled task and brain on one thread, against Kheperax on the same maze: 25 s."""

import subprocess
import sys
from collections.abc import Callable

import jax
import numpy as np

from bbd_controller.brains.batch import BrainBatch
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.runtime.evaluate import Scorer
from bbd_controller.runtime.naming import make_setup
from benchmarks import baselines, maze_task

TASK, BRAIN = (f"{maze_task.__file__}:{name}" for name in ("Maze", "Network"))
BRAINS, ROUNDS, GENERATIONS = 1024, 3, 20
LEAST_RATIO, MOST_MB = 80, 300
# In a process of its own, for its memory. The first call compiles, or loads the cached kernel.
EVOLVE = f"""
import re, time, bbd_controller as bbd
for generations in (1, {GENERATIONS}):
    sizes = dict(population={BRAINS}, trials=1, validation_trials=2, generations=generations)
    start_s = time.process_time()
    bbd.evolve({TASK!r}, {BRAIN!r}, settings=dict(evolution=sizes), workers=1, progress=False)
peak_kb = re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
print(time.process_time() - start_s, int(peak_kb) / 1000)
"""


def kheperax() -> tuple[Callable[[], np.ndarray], dict[str, np.ndarray]]:
    """Return its own scoring function on its own random networks, and those networks."""
    jax.tree_leaves, jax.tree_map = jax.tree.leaves, jax.tree.map  # Gone from JAX 0.10.
    from kheperax.tasks.config import KheperaxConfig
    from kheperax.tasks.main import KheperaxTask

    key = jax.random.PRNGKey(0)
    env, network, score = KheperaxTask.create_default_task(KheperaxConfig.get_default(), key)
    inputs = np.zeros((BRAINS, env.observation_size))
    networks = jax.vmap(network.init)(jax.random.split(key, BRAINS), inputs)
    # Without its transitions, which XLA then need not store.
    compiled = jax.jit(lambda networks: score(networks, key)[:2])

    def evaluate() -> np.ndarray:
        fitness, place_m = compiled(networks)
        return np.vstack([fitness, place_m.T])

    layers = dict(zip(("hidden", "motor"), networks["params"].values(), strict=True))
    return evaluate, {
        f"{layer}_{name}": np.moveaxis(np.asarray(arrays[theirs]), 0, -1)
        for layer, arrays in layers.items()
        for name, theirs in (("weight", "kernel"), ("bias", "bias"))
    }


def ours(networks: dict[str, np.ndarray]) -> Callable[[], np.ndarray]:
    """Return what `bbd evolve` does to score a generation."""
    setup = make_setup(TASK, BRAIN)
    scorer = Scorer(setup, setup.brain_file, "evolve", workers=1)

    def evaluate() -> np.ndarray:
        _, fitness, metrics = scorer.score(
            BrainBatch(setup.brain_file, networks), fresh_seeds(0, 1)
        )
        return np.hstack([fitness, metrics["x_m"], metrics["y_m"]]).T

    return evaluate


def main() -> bool:
    baselines.use_one_core()
    theirs, networks = kheperax()
    entrants = {"ours": ours(networks), "Kheperax": theirs}
    mine, other = (evaluate() for evaluate in entrants.values())
    apart_m = np.hypot(*(mine - other)[1:])
    agreed = np.mean((apart_m < baselines.TOLERANCE) & np.isclose(mine[0], other[0], rtol=0.01))
    moved = np.mean(np.hypot(other[1] - 0.15, other[2] - 0.15) > 0.02)
    best_s = baselines.best_times_s({name: [each] for name, each in entrants.items()}, ROUNDS)
    done = subprocess.run([sys.executable, "-c", EVOLVE], stdout=subprocess.PIPE, check=True)
    evolve_s, peak_mb = map(float, done.stdout.split())
    steps = BRAINS * maze_task.STEPS
    rates = {name: steps / time_s for name, time_s in best_s.items()}
    rates["bbd.evolve, with CMA-ES"] = steps * GENERATIONS / evolve_s
    print(f"Kheperax's maze, {BRAINS} networks, one thread; million steps a second of CPU time")
    for name, rate in rates.items():
        print(f"  {name:24}{rate / 1e6:8.2f}{rate / rates['Kheperax']:8.0f} times Kheperax")
    print(f"  {agreed:.1%} agree within 1 cm and 1% of fitness; {moved:.0%} end 2 cm or more away")
    print(f"  Median distance between the two ends: {1e6 * np.median(apart_m):.1f} micrometres")
    print(f"  Peak memory of bbd.evolve: {peak_mb:.0f} MB")
    targets = {
        f"{LEAST_RATIO} times Kheperax": rates["ours"] >= LEAST_RATIO * rates["Kheperax"],
        f"{baselines.LEAST_AGREEMENT:.0%} agree": agreed >= baselines.LEAST_AGREEMENT,
        f"under {MOST_MB} MB": peak_mb < MOST_MB,
    }
    print("  Targets:", "; ".join(name + ", MISSED" * (not met) for name, met in targets.items()))
    return all(targets.values())


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
