"""Closed-loop 8-neuron CTRNN agents on one thread, against vectorised C and tuned JAX: 35 s."""

import math
import sys
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from bbd_controller.brains.batch import BrainBatch
from bbd_controller.brains.ctrnn import network
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.experiments.preference import homeostasis, task
from bbd_controller.experiments.preference.config import PreferenceConfig
from bbd_controller.runtime.configure import configure
from bbd_controller.runtime.evolve import genome_of
from bbd_controller.runtime.fusion import Batch, fused
from benchmarks import baselines, bound
from benchmarks.baselines import Arrays, Entrants, Evaluator, Targets, sin_cos, wrap

BRAINS, TRIALS = 128, 4
TIMED_S = 240  # About as long as a trial of the shipped evolution, with all its presentations.
# Scores are compared after one usual presentation. In a long one an agent circles right on its
# light, where any rounding makes the paths diverge.
CHECKED_S = 20
TARGETS = {"C": 1.5, "JAX": 3.0}


def ours(config: PreferenceConfig, brains: BrainBatch) -> Evaluator:
    fusion = fused("preference", config, brains)

    def evaluate() -> np.ndarray:
        batch = fusion.start(brains, fresh_seeds(0, TRIALS))
        batch.follow(batch.task.present(0))
        ((final_m, band_share),) = batch.task.presented
        near_share = batch.state["near_ticks"] / config.ticks_per_presentation
        return np.vstack([final_m, near_share, band_share])

    return evaluate


def for_baselines(config: PreferenceConfig, parameters: Arrays) -> Arrays:
    """Return the same agents and trials as the Agents struct of ctrnn.c."""
    seeds = np.tile(fresh_seeds(0, TRIALS), BRAINS)
    bearing_turn, distance_m = task.draw_pair(config, seeds, 0)
    brains = {
        "w": parameters["weight"],
        "eta": parameters["learning_rate_hz"] * config.dt_s,
        "u": parameters["input_weight"],
        "readout": parameters["readout"],
        "offset": parameters["readout_bias"],
        "bias": parameters["gain"] * parameters["bias"],
        "gain": parameters["gain"],
        "leak": config.dt_s / parameters["tau_s"],
    }
    return {
        **{name: np.repeat(value, TRIALS, axis=-1) for name, value in brains.items()},
        "y": np.array(network.initial_state(seeds, 8)["state"]),
        "light_x": distance_m * np.cos(math.tau * bearing_turn),
        "light_y": distance_m * np.sin(math.tau * bearing_turn),
    }


def world_of(config: PreferenceConfig, parameters: Arrays) -> dict[str, Any]:
    """Return the World struct of ctrnn.c."""
    return baselines.wheel_steps(config) | {
        "half": config.sensing.half_distance_m,
        "arrival": config.task.arrival_m,
        "limit": float(parameters["weight_limit"][0]),
        "bands": parameters["bands"][:, 0].tolist(),
    }


def logistic(x: Any) -> Any:
    """The rational approximation of ctrnn.c."""
    x = jnp.clip(x, -16, 16)
    even, odd = 1 + x * x * (1 / 160), x * (1 / 8 + x * x * (1 / 7680))
    up, down = (even + odd) ** 4, (even - odd) ** 4
    return up / (up + down)


def weighted(weights: Any, values: Any) -> Any:
    """Each agent's matrix times its vector, unrolled: XLA fuses that, but not a reduction."""
    return sum(weights[:, j] * value for j, value in enumerate(values))


def jax_trials(world: dict[str, Any], steps: int, plastic: bool) -> Any:
    """Return ctrnn.c in JAX, with agents last."""
    edges, limit, half2 = world["bands"], world["limit"], world["half"] ** 2
    high = homeostasis.is_high_for(0, np.arange(8)).astype(int)
    bands = np.reshape(edges, (2, 2))[[high, 1 - high], :, None]  # (light, neuron, edge, 1)

    def trials(agents: Any) -> Any:
        def fire(y: Any) -> Any:
            return logistic(agents["gain"] * y + agents["bias"])

        def step(state: Any, _: None) -> Any:
            y, z, w, dx, dy, heading, near, in_band = state
            (sin, cos), d2 = sin_cos(heading), dx * dx + dy * dy
            scale = half2 / (half2 + d2) * jax.lax.rsqrt(d2)
            ahead, left = (dx * cos + dy * sin) / 2, (dy * cos - dx * sin) * (math.sqrt(3) / 2)
            eyes = [jnp.maximum((ahead + side) * scale, 0) for side in (left, -left)]
            seen = [eye[light] for light in range(2) for eye in eyes]
            y += agents["leak"] * (weighted(w, z) + weighted(agents["u"], seen) - y)
            if plastic:
                is_low = z < (edges[1] + edges[2]) / 2
                push = jnp.where(is_low, jnp.clip(z, *edges[:2]), jnp.clip(z, *edges[2:])) - z
                w = jnp.clip(w + agents["eta"] * push[:, None] * z, -limit, limit)
            z = fire(y)
            left, right = jnp.clip(weighted(agents["readout"], z) + agents["offset"], -1, 1)
            heading = wrap(heading + world["turn"] * (right - left))
            (sin, cos), travel = sin_cos(heading), world["travel"] * (left + right)
            dx, dy = dx - travel * cos, dy - travel * sin
            near += dx * dx + dy * dy < world["arrival"] ** 2
            for i in range(8 * plastic):
                in_band += (z[i] >= bands[:, i, 0]) & (z[i] <= bands[:, i, 1])
            return (y, z, w, dx, dy, heading, near, in_band), None

        lights, zero = (agents["light_x"], agents["light_y"]), jnp.zeros((2, BRAINS * TRIALS))
        start = (agents["y"], fire(agents["y"]), agents["w"], *lights, zero[0], zero, zero)
        (*_, dx, dy, _, near, in_band), _ = jax.lax.scan(step, start, length=steps)
        return jnp.vstack([jnp.hypot(dx, dy), near / steps, in_band / (8 * steps)])

    return trials


def entrants(plastic: bool, duration_s: float) -> tuple[Entrants, int, Batch]:
    """Return each way to run the same agents, the steps that each takes, and a sample of ours."""
    setup = configure("preference", assignments=[f"task.presentation_s={duration_s}"])
    config, genome = setup.config, genome_of(setup)
    parameters = genome.decode(np.random.default_rng(0).random((BRAINS, genome.genes)))
    steps = config.ticks_per_presentation
    agents, world = for_baselines(config, parameters), world_of(config, parameters)
    used = network.parameter_shapes(8, 4, 2, plastic)
    brains = BrainBatch(genome.template, {name: parameters[name] for name in used})
    ways = {
        "ours": [ours(config, brains)],
        "C": baselines.in_c("ctrnn.c", agents, world, steps, 6, f"-DPLASTIC={plastic:d}"),
        "JAX": [baselines.in_jax(jax_trials(world, steps, plastic), agents)],
    }
    example = fused("preference", config, brains).start(brains.select([0]), fresh_seeds(0, TRIALS))
    return ways, steps, example


def compare(targets: Targets) -> bool:
    passed = True
    for plastic in (False, True):
        agreed = baselines.agreement(entrants(plastic, CHECKED_S)[0])
        timed, steps, example = entrants(plastic, TIMED_S)
        print(f" {'Plastic' if plastic else 'Fixed'} weights")
        passed &= bound.race(timed, agreed, BRAINS * TRIALS * steps, example, targets)
    return passed


if __name__ == "__main__":
    title = f"{BRAINS} CTRNN brains on {TRIALS} trials, one thread"
    sys.exit(0 if baselines.also_for_avx2(title, compare, TARGETS) else 1)
