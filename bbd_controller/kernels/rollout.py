"""Runs whole trials in one kernel, with the blocks divided among threads."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types

from bbd_controller.kernels import uncompiled
from bbd_controller.kernels.compiler import Block, Equation, compile_kernel, equation
from bbd_controller.kernels.lanes import primitive
from bbd_controller.kernels.memory import CACHE_LINE_BYTES
from bbd_controller.kernels.population import Population

_CHUNKS_PER_WORKER = 4  # Blocks take different times; small chunks balance the load.


@primitive(lambda: None)
def _memory_barrier(context: Any) -> Any:
    """An empty instruction that the compiler must assume touches memory and an aligned slot.

    Without it LLVM copies the whole block to the stack, and leaves the stack unaligned, so that
    every spilled register straddles two cache lines.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        slot = cgutils.alloca_once(builder, ir.IntType(8))
        slot.align = CACHE_LINE_BYTES
        builder.asm(ir.FunctionType(ir.VoidType(), [slot.type]), "", "r,~{memory}", [slot], True)

    return types.void(), emit


@cache
def fuse(name: str, tick: Equation, is_over: Callable[[Block], bool]) -> Equation:
    """Return an equation that repeats `tick` until the block's `tick` count reaches its `ticks`.

    It ends sooner once `is_over` says that every agent is done. `name` labels it in the cache.
    """

    def rollout(trial: Block) -> None:
        while trial.tick < trial.ticks:
            _memory_barrier()
            tick(trial)
            if is_over(trial):
                break

    rollout.__name__ = f"rollout_{name}"
    return equation(rollout)


def all_cores() -> int:
    """Return how many cores this process may use, which under SLURM is not all of them."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def roll_out(rollout: Equation, population: Population, workers: int) -> None:
    """Run every block. Blocks share nothing, so the result does not depend on `workers`."""
    kernel = compile_kernel(rollout, population.blocks.dtype)
    if uncompiled.is_wanted():  # A debugger follows this thread.
        return kernel(population.blocks)
    with ThreadPoolExecutor(workers) as pool:
        list(pool.map(kernel, np.array_split(population.blocks, workers * _CHUNKS_PER_WORKER)))
