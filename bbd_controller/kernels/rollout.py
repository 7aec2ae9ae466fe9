"""Whole trials in one kernel, and many of them on all cores."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from bbd_controller.kernels.compiler import Block, Equation, compile_kernel, equation
from bbd_controller.kernels.memory import CACHE_LINE_BYTES
from bbd_controller.kernels.population import Population

_SHARES_PER_WORKER = 4  # Blocks finish early or late; small shares even that out.


@intrinsic
def _leave_in_memory(context: Any) -> Any:
    """An empty instruction that the compiler must assume touches memory and an aligned slot.

    Without it LLVM copies the whole block to the stack, and leaves the stack unaligned, so that
    every spilled register straddles two cache lines.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        slot = cgutils.alloca_once(builder, ir.IntType(8))
        slot.align = CACHE_LINE_BYTES
        builder.asm(ir.FunctionType(ir.VoidType(), [slot.type]), "", "r,~{memory}", [slot], True)

    return types.void(), emit


def fuse(
    sense: Equation, think: Equation, act: Equation, score: Callable[[Block], bool]
) -> Equation:
    """Return an equation that runs a block's trials from its `tick` up to its `ticks`.

    `think` is given the block's `brain` alone. `score` returns whether every agent is done.
    """

    def rollout(trial: Block) -> None:
        while trial.tick < trial.ticks:
            _leave_in_memory()
            sense(trial)
            think(trial.brain)
            act(trial)
            trial.tick += 1
            if score(trial):
                break

    rollout.__module__ = sense.__module__  # Kernels are cached under their module and name.
    rollout.__name__ = f"rollout_{think.__name__}"
    return equation(rollout)


def all_cores() -> int:
    """Return how many cores this process may use, which under SLURM is not all of them."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def roll_out(rollout: Equation, population: Population, workers: int) -> None:
    """Run every block. Blocks share nothing, so the result does not depend on `workers`."""
    kernel = compile_kernel(rollout, population.blocks.dtype)
    with ThreadPoolExecutor(workers) as pool:
        list(pool.map(kernel, np.array_split(population.blocks, workers * _SHARES_PER_WORKER)))
