"""Closed-loop population evaluation on one thread, beside scalar C and JAX jit+vmap."""

import ctypes
import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from bbd_controller.brains.oscillator import kuramoto
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.experiments.phonotaxis import genome, scores, task
from bbd_controller.experiments.phonotaxis.config import PhonotaxisConfig
from bbd_controller.experiments.setup import configure

AGENTS = 80 * 32  # The thesis's population, 32 trials each.
BASELINE_AGENTS = 160  # The first of those: more would be no faster, and would make turns long.
ROUNDS = 41
TARGET = 30
Evaluator = Callable[[], tuple[np.ndarray, np.ndarray]]  # Gives each agent's F_D and F_P.


def ours(config: PhonotaxisConfig, parameters: dict[str, np.ndarray]) -> Evaluator:
    def evaluate() -> tuple[np.ndarray, np.ndarray]:
        result = scores.score(
            task.run_trials(config, parameters, fresh_seeds(0, AGENTS), 1), config
        )
        return result.f_d, result.f_p

    return evaluate


def as_rows(config: PhonotaxisConfig, parameters: dict[str, np.ndarray]) -> np.ndarray:
    """Return the same agents and trials as the baselines take them: see STRIDE in scalar.c."""
    seeds = fresh_seeds(0, AGENTS)
    world: Any = task.world_values(config, seeds)
    theta = np.array(kuramoto.initial_state(seeds, 4)["phase_turn"]) * math.tau
    theta[1:] += theta[0]
    columns = [
        parameters["frequency_radps"],
        parameters["coupling_radps"].reshape(16, -1),
        parameters["input_gain"][3],
        theta,
        world["body"]["heading_turn"] * math.tau,
        world["beacon"]["x_m"],
        world["beacon"]["y_m"],
    ]
    return np.vstack(columns).T


def scalar_c(config: PhonotaxisConfig, rows: np.ndarray, real: type[np.floating]) -> Evaluator:
    rows, c_real = np.ascontiguousarray(rows, real), np.ctypeslib.as_ctypes_type(real)
    with tempfile.TemporaryDirectory() as folder:
        source, built = Path(__file__).with_name("scalar.c"), f"{folder}/scalar.so"
        flags = ["-O3", "-march=native", "-shared", "-fPIC", f"-Dreal={c_real.__name__[2:]}"]
        subprocess.run(["cc", *flags, str(source), "-o", built, "-lm"], check=True)
        function = ctypes.CDLL(built).evaluate
    array = np.ctypeslib.ndpointer(real)
    function.argtypes = [array, *[ctypes.c_int] * 2, *[c_real] * 4, array, array]

    def evaluate() -> tuple[np.ndarray, np.ndarray]:
        f_d, f_p = np.empty((2, len(rows)), real)
        sizes = config.body.top_speed_mps, config.body.track_m, config.task.arrival_m
        function(rows, len(rows), config.ticks, config.dt_s, *sizes, f_d, f_p)
        return f_d, f_p

    return evaluate


def jax_vmap(config: PhonotaxisConfig, rows: np.ndarray) -> Evaluator:
    dt, top_speed = config.dt_s, config.body.top_speed_mps

    def trial(row: Any) -> Any:
        omega, k, gain, goal = row[:4], row[4:20].reshape(4, 4), row[20], row[26:]

        def step(state: Any, _: None) -> Any:
            theta, position, heading, distance, previous, near = state
            rate = omega + (k * jnp.sin(theta[None, :] - theta[:, None])).sum(axis=1)
            theta += dt * rate + jnp.array([0, 0, 0, 1]) * gain * (distance - previous)
            theta -= math.tau * jnp.round(theta / math.tau)
            right, left = top_speed * jnp.sin(theta[1:3] - theta[0])
            turn = dt * (right - left) / config.body.track_m
            direction = jnp.array([jnp.cos(heading + turn / 2), jnp.sin(heading + turn / 2)])
            position += dt * (right + left) / 2 * direction
            now = jnp.linalg.norm(goal - position)
            near += now < config.task.arrival_m
            heading = (heading + turn) % math.tau
            return (theta, position, heading, now, distance, near), None

        first = jnp.linalg.norm(goal)
        start = (row[21:25], jnp.zeros(2), row[25], first, first, 0)
        end, _ = jax.lax.scan(step, start, length=config.ticks)
        return jnp.maximum(0, 1 - end[3] / first), end[5] / config.ticks

    compiled = jax.jit(jax.vmap(trial)).lower(jnp.asarray(rows)).compile()

    def evaluate() -> tuple[np.ndarray, np.ndarray]:
        f_d, f_p = compiled(jnp.asarray(rows))
        return np.asarray(f_d), np.asarray(f_p)

    return evaluate


def random_population(name: str) -> tuple[PhonotaxisConfig, dict[str, np.ndarray]]:
    # With no halting unit no trial ends early, so every step that is counted is taken.
    config = configure("phonotaxis", config=name, assignments=["network.halting_units=0"]).config
    assert isinstance(config, PhonotaxisConfig)
    genes = np.random.default_rng(0).random((AGENTS, genome.gene_count(config.network)))
    return config, genome.decode(genes, config.network)


def main() -> bool:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})  # Before JAX starts its threads.
    thesis, parameters = random_population("phonotaxis_thesis")
    disturbed, disturbed_parameters = random_population("phonotaxis")
    rows = as_rows(thesis, parameters)[:BASELINE_AGENTS]
    baselines = {
        "scalar C, double": scalar_c(thesis, rows, np.float64),
        "scalar C, float": scalar_c(thesis, rows, np.float32),
        "JAX jit+vmap": jax_vmap(thesis, rows),
    }
    contenders = {
        "ours, with disturbances": (ours(disturbed, disturbed_parameters), disturbed.ticks),
        "ours": (ours(thesis, parameters), thesis.ticks),
        **{name: (evaluate, thesis.ticks) for name, evaluate in baselines.items()},
    }
    results = {name: np.array(evaluate()) for name, (evaluate, _) in contenders.items()}
    rates: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(ROUNDS):  # Short turns, so that a slow spell of the machine meets them all.
        for name, (evaluate, ticks) in contenders.items():
            start_s = time.process_time()
            agents = len(evaluate()[0])
            rates[name].append(agents * ticks / (time.process_time() - start_s))

    print(f"Closed-loop agent steps on one thread, set-up included; medians of {ROUNDS} rounds")
    passed = True
    for name, rate in rates.items():
        line = f"  {name:25}{np.median(rate) / 1e6:7.1f} million/s"
        if name in baselines:
            # Random networks include chaotic ones, whose paths part on any rounding.
            gap = np.abs(results[name] - results["ours"][:, :BASELINE_AGENTS])
            agree, ratio = (
                (gap < 0.01).all(axis=0).mean(),
                np.median(np.divide(rates["ours"], rate)),
            )
            passed &= bool(ratio >= TARGET and agree >= 0.95)
            line += f"   ours is {ratio:.1f} times (target {TARGET}); {agree:.1%} of scores agree"
        print(line)
    return passed


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
