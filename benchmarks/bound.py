"""Times a fused kernel against its baselines, and against what the CPU's multipliers allow."""

import ctypes
import os
import time
from collections.abc import Callable, Mapping
from typing import Any
from unittest.mock import patch

import numpy as np

from bbd_controller.kernels import lanes, uncompiled
from bbd_controller.kernels.registers import REGISTER_LANES
from bbd_controller.kernels.rollout import roll_out
from bbd_controller.runtime import fusion
from bbd_controller.runtime.fusion import Batch
from benchmarks import baselines
from benchmarks.baselines import Entrants, Targets

ROUNDS, REPEATS = 8, 3
_LOOPS, _CHAINS = 2_000_000, 12  # Of peak.c.


def peak() -> Callable[[], Any]:
    """Return a function that executes nothing but fused multiply-adds of whole registers."""
    function = baselines.c_library("peak.c", f"-DLANES={REGISTER_LANES}").multiply_add
    return lambda: function(_LOOPS, ctypes.c_float(0.5))


def multiplications(batch: Batch) -> int:
    """Return how many a tick takes for each agent, fused with an addition or not.

    They are counted while the equations run uncompiled. The compiler may not merge any, since
    that would change roundings, and so trajectories.
    """
    apply = uncompiled.Lanes.__array_ufunc__
    with (
        patch.dict(os.environ, {uncompiled.VARIABLE: "1"}),
        patch.object(lanes.fma, "plain", wraps=uncompiled.fma) as fused,
        patch.object(uncompiled.Lanes, "__array_ufunc__", autospec=True, side_effect=apply) as each,
    ):
        batch.run(1)
    products = sum(call.args[1] is np.multiply for call in each.call_args_list)
    return int(fused.call_count + products) // len(batch.state.blocks)


def race(
    entrants: Entrants, agreed: Mapping[str, float], steps: int, example: Batch, targets: Targets
) -> bool:
    """Time the entrants in turns with the CPU's peak, and print the bound for a batch like ours."""
    kernel_s = []

    def timed_roll_out(*arguments: Any) -> None:
        start_s = time.process_time()
        roll_out(*arguments)
        kernel_s.append(time.process_time() - start_s)

    with patch.object(fusion, "roll_out", timed_roll_out):
        times_s = baselines.best_times_s({**entrants, "peak": [peak()]}, ROUNDS, REPEATS)
    rates = {name: steps / times_s[name] for name in entrants}
    passed = baselines.report(rates, agreed, targets)
    alone_hz = steps / min(kernel_s)
    print(f"  alone{alone_hz / 1e6:7.1f} million/s   our kernel, without laying out and scoring")
    count, instructions_hz = multiplications(example), _LOOPS * _CHAINS / times_s["peak"]
    most_hz = instructions_hz * REGISTER_LANES / count
    needed_hz = max(target * rates[name] for name, target in targets.items())
    print(
        f"  bound{most_hz / 1e6:7.1f} million/s   {count} multiplying instructions a step of "
        f"{REGISTER_LANES} agents, of {instructions_hz / 1e9:.2f} billion/s at most; "
        f"our kernel is at {alone_hz / most_hz:.0%}, the target at {needed_hz / most_hz:.0%}"
    )
    return passed
