"""What the population benchmarks share: building baselines in C and JAX, and timing them."""

import ctypes
import math
import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from numpy._core._multiarray_umath import __cpu_dispatch__

from bbd_controller.kernels.registers import REGISTER_LANES

Arrays = Mapping[str, np.ndarray]  # Agents are the last axis.
Evaluator = Callable[[], np.ndarray]  # Gives (scores, agents).
Entrants = Mapping[str, list[Evaluator]]  # Each with its variants, of which the fastest counts.
Targets = Mapping[str, float]  # How many times as fast as each baseline ours should be.
TOLERANCE = 0.01
LEAST_AGREEMENT = 0.95  # Random networks include chaotic ones, whose paths part on any rounding.
# What makes numba, XLA and NumPy keep to AVX2. Each reads it once, so it takes another process.
_AVX2_ONLY = {
    "NUMBA_CPU_NAME": "x86-64-v3",
    "NUMBA_CPU_FEATURES": "+avx2,+fma",
    "XLA_FLAGS": "--xla_cpu_max_isa=AVX2",
    "NPY_DISABLE_CPU_FEATURES": " ".join(n for n in __cpu_dispatch__ if "512" in n or "V4" in n),
}
_IS_RESTRICTED = _AVX2_ONLY.items() <= os.environ.items()
_C_FLAGS = ["-O3", "-ffast-math", "-fopenmp-simd", "-fPIC"]
_C_FLAGS += ["-march=x86-64-v3" if _IS_RESTRICTED else "-march=native"]
_C_FLAGS += ["-mprefer-vector-width=512"] * (platform.machine() == "x86_64")
_C_BLOCKS = 16, 32, 64, 128
_AHEAD = {"C": 1.0, "JAX": 1.0}


def use_one_core() -> None:
    """Call before JAX starts its threads."""
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


def also_for_avx2(title: str, compare: Callable[[Targets], bool], targets: Targets) -> bool:
    """Compare for this CPU. If it has AVX-512, run the program again with all three held to AVX2.

    There, the target is to be ahead.
    """
    use_one_core()
    print(f"{title}, compiled for {'AVX2 only' if _IS_RESTRICTED else 'this CPU'}")
    passed = compare(_AHEAD if _IS_RESTRICTED else targets)
    if REGISTER_LANES == 16:
        sys.stdout.flush()
        again = subprocess.run([sys.executable, *sys.orig_argv[1:]], env=os.environ | _AVX2_ONLY)
        passed &= again.returncode == 0
    return passed


def wheel_steps(config: Any) -> dict[str, float]:
    """Return the metres and the turns that one wheel at full speed gives the body in a step."""
    step_m = config.dt_s * config.body.top_speed_mps
    return {"travel": step_m / 2, "turn": step_m / config.body.track_m / math.tau}


@cache
def c_library(source: str, *flags: str) -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        compiler = ["cc", *_C_FLAGS, *flags, "-c", "-o", "c.o"]
        subprocess.run([*compiler, Path(__file__).with_name(source)], cwd=folder, check=True)
        # Linked with -ffast-math, it would flush denormals to zero for every contestant.
        subprocess.run(["cc", "-shared", "c.o", "-o", "c.so", "-lm"], cwd=folder, check=True)
        return ctypes.CDLL(f"{folder}/c.so")


def in_c(
    source: str, agents: Arrays, world: Mapping[str, Any], steps: int, scores: int, *flags: str
) -> list[Evaluator]:
    """Compile a C file's `evaluate` for each block size. The mappings are its structs, in order."""
    fields = np.vstack([value.reshape(-1, value.shape[-1]) for value in agents.values()])
    constants = np.hstack(list(world.values())).astype(np.float32)
    array = np.ctypeslib.ndpointer(np.float32, flags="C")

    def build(block: int) -> Evaluator:
        function = c_library(source, *flags, f"-DBLOCK={block}").evaluate
        function.argtypes = [array, ctypes.c_int, ctypes.c_int, array, array]
        blocks = np.ascontiguousarray(np.split(fields, fields.shape[1] // block, 1), np.float32)

        def evaluate() -> np.ndarray:
            result = np.empty((len(blocks), scores, block), np.float32)
            function(blocks, len(blocks), steps, constants, result)
            return np.hstack(result)

        return evaluate

    return [build(block) for block in _C_BLOCKS]


def in_jax(trials: Callable[[Any], Any], agents: Arrays) -> Evaluator:
    """Compile a function from the agents to their scores."""
    on_device = jax.device_put({name: value.astype(np.float32) for name, value in agents.items()})
    compiled = jax.jit(trials).lower(on_device).compile({"xla_cpu_prefer_vector_width": 512})
    return lambda: np.asarray(compiled(on_device))


def wrap(turn: Any) -> Any:
    return turn - jnp.rint(turn)


def sin_cos(turn: Any) -> tuple[Any, Any]:
    """The polynomials of baseline.h, for a wrapped angle."""
    square, sin, cos = turn * turn, -12.271262, -21.162601
    for coefficient in (41.205395, -76.5801, 81.59618, -41.341423, 6.2831826):
        sin = sin * square + coefficient
    for coefficient in (58.85255, -85.28685, 64.93028, -19.73905, 1.0):
        cos = cos * square + coefficient
    return sin * turn, cos


def agreement(entrants: Entrants) -> dict[str, float]:
    """Return the share of agents that score as ours do, in each entrant's worst variant."""
    ours = entrants["ours"][0]()
    return {
        name: min((np.abs(evaluate() - ours) < TOLERANCE).all(axis=0).mean() for evaluate in each)
        for name, each in entrants.items()
    }


def best_times_s(entrants: Entrants, rounds: int, repeats: int = 1) -> dict[str, float]:
    """Return each entrant's least CPU time, over its variants and the rounds.

    With `repeats` in a row, it finds the caches as a loop over generations would leave them.
    """
    best_s = dict.fromkeys(entrants, np.inf)
    for _ in range(rounds):  # Short turns, so that a slow spell of the machine meets them all.
        for name, variants in entrants.items():
            for evaluate in (each for each in variants for _ in range(repeats)):
                start_s = time.process_time()
                evaluate()
                best_s[name] = min(best_s[name], time.process_time() - start_s)
    return best_s


def report(rates: Mapping[str, float], agreed: Mapping[str, float], targets: Targets) -> bool:
    """Print each rate. Return whether every baseline agrees with ours, and every target is met."""
    print(f"  {'ours':5}{rates['ours'] / 1e6:7.1f} million/s")
    passed = True
    for name, target in targets.items():
        ratio = rates["ours"] / rates[name]
        is_met, agrees = ratio > target, agreed[name] >= LEAST_AGREEMENT
        passed &= bool(is_met and agrees)
        print(
            f"  {name:5}{rates[name] / 1e6:7.1f} million/s   ours is {ratio:.2f} times "
            f"as fast (target: over {target:g}{'' if is_met else ', MISSED'}); "
            f"{agreed[name]:.1%} of agents agree{'' if agrees else ', TOO FEW'}"
        )
    return passed
