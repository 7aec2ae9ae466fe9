"""Runs whole trials in one kernel, with the blocks divided among threads."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba.core import cgutils, types

from bbd_controller.kernels import uncompiled
from bbd_controller.kernels.compiler import (
    Block,
    Equation,
    chain,
    compile_kernel,
    member,
    on_member,
    separate_equation,
)
from bbd_controller.kernels.lanes import primitive
from bbd_controller.kernels.memory import CACHE_LINE_BYTES
from bbd_controller.kernels.population import Population

_CHUNKS_PER_WORKER = 4  # Blocks take different times; small chunks balance the load.
_MEMBERS = "first", "second"  # The blocks of a group.

# By default, LLVM's search for a store that a later one overwrites ends within a tick.
for _limit in ("scanlimit", "walklimit", "path-check-limit"):
    binding.set_option("", f"-dse-memoryssa-{_limit}=2000")


class _OnlyWrites(ir.values.AttributeSet):
    _known = "nounwind", "willreturn", "writeonly"


@primitive(lambda: None)
def _memory_barrier(context: Any) -> Any:
    """An empty instruction that the compiler must assume writes memory and an aligned slot.

    Without it LLVM copies the whole block to the stack, and leaves the stack unaligned, so that
    every spilled register straddles two cache lines.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        slot = cgutils.alloca_once(builder, ir.IntType(8))
        slot.align = CACHE_LINE_BYTES
        call = builder.asm(
            ir.FunctionType(ir.VoidType(), [slot.type]), "", "r,~{memory}", [slot], True
        )
        call.attributes = _OnlyWrites(_OnlyWrites._known)

    return types.void(), emit


@cache
def fuse(
    name: str, phases: tuple[Equation, ...], is_over: Callable[[Block], bool], group: int
) -> Equation:
    """Return an equation that repeats a tick's phases until a block's `tick` reaches its `ticks`.

    It ends one tick after `is_over` says that every agent is done. `name` labels it in the cache.
    The blocks of a `group` take turns at each phase, so one has work while the other waits.
    """
    tick = chain(*(on_member(block, phase) for phase in phases for block in _MEMBERS[:group]))
    last = _MEMBERS[group - 1]

    def rollout(blocks: Block) -> None:
        first = blocks.first
        if first.tick >= first.ticks:
            return
        while first.tick < first.ticks - 1:
            _memory_barrier()
            tick(blocks)
            if is_over(first) & (group == 1 or is_over(member(blocks, last))):
                break
        # With the last tick apart, the others need not store the fields that no later tick reads.
        _memory_barrier()
        tick(blocks)
        is_over(first)
        if group > 1:
            is_over(member(blocks, last))

    rollout.__name__ = f"rollout_{name}"
    return separate_equation(rollout)  # LLVM drops those stores only outside a loop over blocks.


def all_cores() -> int:
    """Return how many cores this process may use, which under SLURM is not all of them."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def roll_out(rollout: Equation, population: Population, workers: int) -> None:
    """Run every block. Groups share nothing, so the result does not depend on `workers`."""
    groups = population.blocks.view(_group_type(population.blocks.dtype, population.group))
    kernel = compile_kernel(rollout, groups.dtype)
    size = -(-len(groups) // (workers * _CHUNKS_PER_WORKER))
    chunks = [groups[first : first + size] for first in range(0, len(groups), size)]
    is_alone = min(workers, len(chunks)) == 1 or uncompiled.is_wanted()  # A debugger's thread.
    list((map if is_alone else _threads(workers, os.getpid()).map)(kernel, chunks))


@cache
def _group_type(block: np.dtype[Any], group: int) -> np.dtype[Any]:
    return np.dtype([(name, block) for name in _MEMBERS[:group]])


@cache
def _threads(count: int, process_id: int) -> ThreadPoolExecutor:
    """Starting threads takes longer than a short stage. A forked process needs its own."""
    return ThreadPoolExecutor(count)
