"""A toad that turns to its prey, and is blind while it drives (Aguilera 2011, section 4.3).

Its aim f is the cosine of the prey's bearing, or 0 if that is behind. It drives straight for a
bout as soon as f reaches a threshold, which rises while it drives (gamma = 1):

    T d threshold / dt = gamma - f

So its share of time driving becomes its mean aim. By eq. 4.6 that is the optimal intermittency,
found with no knowledge of how fast it turns or the prey moves. The rule is ours. The other
strategy, complete adjustment, waits for a fixed aim near 1.
"""

import math
from collections.abc import Mapping
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from bbd_controller.core.config import Settings, Span, setting
from bbd_controller.core.seeds import uniform
from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.lanes import fma, sqrt, where
from bbd_controller.kernels.numerics import clamp, larger
from bbd_controller.kernels.population import Values, scalars

_MIN_BRIGHTNESS = 1e-3  # Below this the prey is not seen.
_MIN_THRESHOLD, _MAX_THRESHOLD = 0.01, 0.999
PARAMETERS = "bout_s", "memory_s", "turn_gain"  # Each is one number.
STATE = "going_ticks", "threshold", "aim"
LAYOUT = {
    "inputs": (4,),  # Front left, front right, rear left, rear right; along the diagonals.
    "outputs": (2,),  # Left and right wheel.
    **scalars(" ".join(STATE)),
    **scalars("bout_ticks leak turn_gain fixed_aim halted"),
}


class Tuning(Settings):
    strategy: Literal["optimal", "complete"] = setting(
        "optimal: drive when the aim matches the share of time driving. complete: at a fixed aim.",
        default="optimal",
        label="When to drive",
    )
    complete_aim: float = setting(
        "With the strategy complete: the cosine of the prey's bearing at which it drives.",
        0.01,
        1,
        0.99,
        label="Fixed aim (cosine)",
    )
    bout_scale: float = setting(
        "Multiplies the duration of a bout.", 0.01, 100, 1.0, label="Length of a bout (factor)"
    )
    memory_scale: float = setting(
        "Multiplies network.memory_s.", 0.01, 100, default=1.0, label="Memory span (factor)"
    )
    turn_scale: float = setting(
        "Multiplies how fast the robot turns.",
        0.01,
        100,
        default=1.0,
        label="Turning speed (factor)",
    )


class Network(Settings):
    """The ranges that evolution searches. They do not affect a saved brain."""

    bout_s: Span = setting("Duration of one bout of driving.", 0.01, 100, (0.1, 5.0))
    memory_s: Span = setting("T: the time constant of its threshold.", 0.01, 100, (1.0, 60.0))
    turn_gain: Span = setting(
        "Motor output for a prey that is straight to one side.", 0.001, 100, (0.36, 0.36)
    )


def constants(parameters: Mapping[str, np.ndarray], tuning: Tuning, dt_s: float) -> Values:
    return {
        "bout_ticks": np.maximum(np.rint(parameters["bout_s"] * tuning.bout_scale / dt_s), 1),
        "leak": dt_s / (parameters["memory_s"] * tuning.memory_scale + dt_s),
        "turn_gain": parameters["turn_gain"] * tuning.turn_scale,
        "fixed_aim": tuning.complete_aim if tuning.strategy == "complete" else math.nan,
    }


def initial_state(seeds: ArrayLike) -> Values:
    """A toad starts at rest, with a high threshold."""
    (threshold,) = uniform(seeds, "threshold", (0.85, 0.95))
    return {"going_ticks": 0, "threshold": threshold, "aim": 0, "outputs": 0}


@equation
def step(toad: Block) -> None:
    """Set `outputs`. With nothing in sight it waits."""
    lights = toad.inputs
    ahead = (lights[0] + lights[1]) - (lights[2] + lights[3])
    left = (lights[0] + lights[2]) - (lights[1] + lights[3])
    length = sqrt(fma(ahead, ahead, left * left))
    looks = (toad.going_ticks == 0) & (length > _MIN_BRIGHTNESS)
    toad.aim = where(looks, larger(ahead / length, 0), toad.aim)
    needed = where(toad.fixed_aim > 0, toad.fixed_aim, toad.threshold)
    going_ticks = where(looks & (toad.aim >= needed), toad.bout_ticks, toad.going_ticks)
    gamma = where(going_ticks > 0, 1, where(looks, 0, toad.aim))  # No change in the dark.
    threshold = fma(toad.leak, gamma - toad.aim, toad.threshold)
    toad.threshold = clamp(threshold, _MIN_THRESHOLD, _MAX_THRESHOLD)
    aside = where(ahead > 0, left / length, where(left < 0, -1, 1))  # The sine, held at 90 degrees.
    turn = where(looks, clamp(toad.turn_gain * aside, -1.0, 1.0), 0)
    toad.outputs[0] = where(going_ticks > 0, 1, -turn)
    toad.outputs[1] = where(going_ticks > 0, 1, turn)
    toad.going_ticks = larger(going_ticks - 1, 0)
