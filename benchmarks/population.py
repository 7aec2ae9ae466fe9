"""Closed-loop oscillator agents on one thread, compared with vectorised C and tuned JAX: 25 s."""

import math
import sys
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from bbd_controller.brains.batch import BrainBatch
from bbd_controller.brains.oscillator import kuramoto
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.runtime.configure import configure
from bbd_controller.runtime.evolve import genome_of
from bbd_controller.runtime.fusion import Fusion, fused
from bbd_controller.runtime.vector_task import Mode
from benchmarks import baselines, bound
from benchmarks.baselines import Arrays, Evaluator, Targets, sin_cos, wrap

BRAINS, TRIALS = 80, 32  # One generation of the thesis's evolution.
AGENTS, SEEDS = BRAINS * TRIALS, fresh_seeds(0, TRIALS)
TARGETS = {"C": 2.0, "JAX": 1.0}


def ours(fusion: Fusion, brains: BrainBatch) -> Evaluator:
    def evaluate() -> np.ndarray:
        metrics = fusion.score(brains, SEEDS).metrics
        return np.array([metrics["f_d"].ravel(), metrics["f_p"].ravel()])

    return evaluate


def for_baselines(fusion: Fusion, brains: BrainBatch) -> Arrays:
    """Return the same agents and trials as the Agents struct of population.c."""
    config, seeds = fusion.config, np.tile(SEEDS, BRAINS)
    parameters = brains.select(np.arange(AGENTS) // TRIALS).parameters
    world: Any = fusion.world_values(config, seeds)
    return {
        "omega": parameters["frequency_radps"] * config.dt_s / math.tau,
        "k": parameters["coupling_radps"][:3] * config.dt_s / math.tau,
        "gain": parameters["input_gain"][3, 0] / math.tau,
        "phase": np.array(kuramoto.initial_state(seeds, 4)["phase_turn"]),
        "heading": world["body"]["heading_turn"],
        "goal_x": world["beacon"]["x_m"],
        "goal_y": world["beacon"]["y_m"],
    }


def jax_trials(world: dict[str, float], steps: int) -> Any:
    """Return population.c in JAX, with agents last and small sums unrolled, which XLA fuses."""

    def trials(agents: Any) -> Any:
        omega, k = agents["omega"], agents["k"]

        def step(state: Any, _: None) -> Any:
            phase, (sin, cos), heading, x, y, distance, change, near = state
            rate = []
            for i in range(3):
                others = [j for j in (1, 2, 3) if j != i]
                along = sum(k[i, j] * sin[j - 1] for j in others)
                across = k[i, 0] + sum(k[i, j] * cos[j - 1] for j in others)
                rate.append(omega[i] + (along * cos[i - 1] - across * sin[i - 1] if i else along))
            rate.append(omega[3] + agents["gain"] * change)
            phase = wrap(phase + jnp.stack(rate[1:]) - rate[0])
            sin, cos = sin_cos(phase)
            half_turn = world["turn"] / 2 * (sin[0] - sin[1])
            midway, travel = wrap(heading + half_turn), world["travel"] * (sin[0] + sin[1])
            north, east = sin_cos(midway)
            x, y = x - travel * east, y - travel * north
            now = jnp.sqrt(x * x + y * y)
            near += now < world["arrival"]
            return (phase, (sin, cos), midway + half_turn, x, y, now, now - distance, near), None

        phase, goal = agents["phase"][1:], (agents["goal_x"], agents["goal_y"])
        first, zero = jnp.hypot(*goal), jnp.zeros(AGENTS)
        start = (phase, sin_cos(phase), agents["heading"], *goal, first, zero, zero)
        (*_, distance, _, near), _ = jax.lax.scan(step, start, length=steps)
        return jnp.stack([jnp.maximum(0, 1 - distance / first), near / steps])

    return trials


def random_population(name: str, mode: Mode, *assignments: str) -> tuple[Fusion, BrainBatch]:
    setup = configure("phonotaxis", config=name, assignments=assignments)
    genome = genome_of(setup)
    brains = genome.brains(np.random.default_rng(0).random((BRAINS, genome.genes)))
    return fused("phonotaxis", setup.config, brains, mode), brains


def compare(targets: Targets) -> bool:
    # With no halting unit no trial ends early, so every step that is counted is taken.
    network = "network.oscillators=4", "network.halting_units=0"
    fusion, brains = random_population("phonotaxis_thesis", "evaluate", *network)
    thesis, agents = fusion.config, for_baselines(fusion, brains)
    world = baselines.wheel_steps(thesis) | {"arrival": thesis.task.arrival_m}
    entrants = {
        "ours": [ours(fusion, brains)],
        "C": baselines.in_c("population.c", agents, world, thesis.ticks, 2),
        "JAX": [baselines.in_jax(jax_trials(world, thesis.ticks), agents)],
    }
    agreed, example = baselines.agreement(entrants), fusion.start(brains.select([0]), SEEDS)
    passed = bound.race(entrants, agreed, AGENTS * thesis.ticks, example, targets)

    usual = ours(*random_population("phonotaxis", "evolve"))
    usual_s = baselines.best_times_s({"usual": [usual]}, bound.ROUNDS, bound.REPEATS)["usual"]
    print(f"  With the default network, disturbances and limits: {usual_s * 1e3:.1f} ms")
    return passed


if __name__ == "__main__":
    title = f"{BRAINS} oscillator brains on {TRIALS} trials, one thread"
    sys.exit(0 if baselines.also_for_avx2(title, compare, TARGETS) else 1)
