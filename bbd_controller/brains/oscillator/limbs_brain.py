"""Two coupled limb oscillators as a live brain."""

import math
from typing import Literal

import numpy as np

from bbd_controller.brains.family import Family
from bbd_controller.brains.oscillator import limbs
from bbd_controller.brains.oscillator.limbs_file import ANGLES, TARGETS, Limbs, checked_limbs
from bbd_controller.brains.snapshots import copies, restore_arrays
from bbd_controller.core.brain import Control, Plot, Restorable, Signals
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.config import Settings, flatten, setting
from bbd_controller.core.seeds import generator_state
from bbd_controller.kernels.population import Population


class Tuning(Settings):
    start: Literal["anti-phase", "in-phase"] = setting(
        "How the arms begin.", default="anti-phase", label="Start in"
    )
    slowest_hz: float = setting(
        "The tempo at the start and the end of a sweep.", 0.1, 3, 0.6, label="Slowest tempo (Hz)"
    )
    fastest_hz: float = setting(
        "The tempo at the middle of a sweep.", 0.1, 3, 1.5, label="Fastest tempo (Hz)"
    )
    rise_s: float = setting(
        "Time from the slowest tempo to the fastest.", 1, 3600, 60.0, label="Time to speed up (s)"
    )
    noise: float = setting(
        "Of each oscillator's speed, in rad/s per root second.",
        0,
        1,
        0.04,
        label="Noise (rad/s/√s)",
    )
    coupling_scale: float = setting(
        "Multiplies the coupling; 0 removes it.", -3, 3, 1.0, label="Coupling (factor)"
    )


def free_swing_rad(constants: Limbs, tempo_hz: float) -> float:
    """Return the amplitude of an uncoupled oscillator, by averaging over a cycle."""
    w = math.tau * tempo_hz
    damping = constants.van_der_pol + 3 * constants.rayleigh * w * w
    return math.sqrt(4 * constants.growth / damping)


class LimbsBrain(Family, Restorable):
    tuning_type = Tuning
    plots = (
        Plot("phase_rad", "phases: 1 is left, and 2 right", kind="phases"),
        Plot("tempo_hz", "tempo (Hz)"),
        Plot("phase_gap_rad", "size of the relative phase (rad)", span=(0, math.pi)),
        Plot("amplitude_rad", "amplitude (rad)", "arm {}"),
    )

    def __init__(self, file: BrainFile, dt_s: float) -> None:
        super().__init__(file, dt_s)
        self._constants = checked_limbs(file)
        self._population = population = Population(limbs.LAYOUT)
        substeps = math.ceil(dt_s / limbs.SUBSTEP_S)
        population.fill({"rate_hz": 1 / dt_s, "substeps": substeps, "substep_s": dt_s / substeps})
        self._state = {name: population.view(name) for name in limbs.STATE}
        self._angles_rad, self._targets_rad, self._tempo_hz = map(
            population.view, ("angles_rad", "targets_rad", "tempo_hz")
        )
        self._observe, self._step = map(population.bind, (limbs.observe, limbs.step))
        self.reset(0)

    def reset(self, seed: int) -> None:
        for value in self._state.values():
            value[...] = 0
        self._state["generator"][...] = generator_state(seed, "limbs")
        self.tune({})

    def step(self, inputs: Signals) -> Signals:
        self._angles_rad[...] = inputs[ANGLES.name]
        if not self._state["has_felt"][0]:  # At the first step, since tuning may follow a reset.
            swing_rad = free_swing_rad(self._constants, self._tuning.slowest_hz)
            is_anti = self._tuning.start == "anti-phase"
            self._state["swing_rad"][:] = swing_rad, -swing_rad if is_anti else swing_rad
        self._step()
        return {TARGETS.name: self._targets_rad.copy()}

    def _apply_tuning(self, tuning: Tuning) -> None:
        tuned = {
            "alpha": self._constants.alpha * tuning.coupling_scale,
            "beta": self._constants.beta * tuning.coupling_scale,
            "slowest_hz": tuning.slowest_hz,
            "fastest_hz": tuning.fastest_hz,
            "sweep_step_turn": self._dt_s / tuning.rise_s / 2,
            "noise_radps": tuning.noise * math.sqrt(self._dt_s),
        }
        self._population.fill(flatten(self._constants) | tuned)
        self._observe()

    def control(self, key: str) -> Control:
        return Control(acts="at the start" if key == "start" else "always")

    def snapshot(self) -> Signals:
        return copies(self._state)

    def restore(self, snapshot: Signals) -> None:
        restore_arrays(self._state, snapshot)
        self._observe()

    def probes(self) -> Signals:
        state, w = self._state, math.tau * self._tempo_hz.item()
        swing = state["swing_rad"].astype(float) - 1j * state["swing_radps"].astype(float) / w
        return {
            "phase_rad": np.angle(swing) % math.tau,
            "phase_gap_rad": np.abs(np.angle(swing[:1] * swing[1:].conj())),
            "amplitude_rad": np.abs(swing),
            "tempo_hz": self._tempo_hz.copy(),
        }
