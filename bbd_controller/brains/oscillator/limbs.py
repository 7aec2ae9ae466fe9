"""Two limb oscillators, coupled as by Haken, Kelso and Bunz (1985), through the measured angles.

    x_i'' = (growth - a x_i^2 - b x_i'^2) x_i' - w^2 x_i + (m_i' - m_j')(alpha + beta (m_i - m_j)^2)

x is an oscillator's swing about its centre, and m its joint's measured angle.
"""

import math

from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.lanes import where
from bbd_controller.kernels.numerics import normal, wrap
from bbd_controller.kernels.population import Layout, scalars

SUBSTEP_S = 0.005  # At most.
CONSTANTS = ("centre_rad", "growth", "van_der_pol", "rayleigh", "alpha", "beta")
STATE = ("swing_rad", "swing_radps", "sweep_turn", "last_gap_rad", "has_felt", "generator")
LAYOUT: Layout = {
    **dict.fromkeys(("angles_rad", "targets_rad", "swing_rad", "swing_radps"), (2,)),
    **scalars(" ".join((*CONSTANTS, *STATE[2:]))),
    **scalars("slowest_hz fastest_hz tempo_hz sweep_step_turn noise_radps rate_hz substep_s"),
    "substeps": int,
}


@equation
def observe(limbs: Block) -> None:
    """The tempo rises evenly for half a turn of the sweep, and falls for the other half."""
    rise = 2 * abs(limbs.sweep_turn)
    limbs.tempo_hz = limbs.slowest_hz + (limbs.fastest_hz - limbs.slowest_hz) * rise


@equation
def step(limbs: Block) -> None:
    limbs.sweep_turn = wrap(limbs.sweep_turn + limbs.sweep_step_turn)
    observe(limbs)
    gap_rad = limbs.angles_rad[0] - limbs.angles_rad[1]
    before_rad = where(limbs.has_felt > 0, limbs.last_gap_rad, gap_rad)
    limbs.last_gap_rad, limbs.has_felt = gap_rad, 1
    middle_rad = (gap_rad + before_rad) * 0.5
    strength = limbs.alpha + limbs.beta * middle_rad * middle_rad
    coupling = (gap_rad - before_rad) * limbs.rate_hz * strength
    w = limbs.tempo_hz * math.tau
    for limb in range(2):
        noise, limbs.generator = normal(limbs.generator)
        x, v = limbs.swing_rad[limb], limbs.swing_radps[limb] + noise * limbs.noise_radps
        for _ in range(limbs.substeps):
            # The losses are taken implicitly, so that no input can make the step unstable.
            loss = limbs.van_der_pol * x * x + limbs.rayleigh * v * v
            v += limbs.substep_s * (limbs.growth * v - w * w * x + coupling)
            v = v / (1 + limbs.substep_s * loss)
            x += limbs.substep_s * v
        limbs.swing_rad[limb], limbs.swing_radps[limb] = x, v
        limbs.targets_rad[limb] = limbs.centre_rad + x
        coupling = -coupling
