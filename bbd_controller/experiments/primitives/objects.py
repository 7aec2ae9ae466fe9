"""The simulated tutor's sequences with a ball: a reach, and then some primitives."""

import numpy as np

from bbd_controller.core import nao
from bbd_controller.experiments.primitives.config import PrimitivesConfig

GAZE_RAD = {nao.HEAD_YAW: -0.45, nao.HEAD_PITCH: 0.25}
HOME_RAD = np.array([0.9, -0.4, 0.9, 1.0])
# Each goes out from the grasp and back: up, to the side, or towards the body.
PRIMITIVES_RAD = {"U": (-0.3, 0, 0, 0), "S": (0, 0.18, 0, 0.1), "P": (0.15, -0.35, -0.2, 0.7)}
# A letter is a block of `task.repeats` primitives.
BASIC = {"hold": "", "lift": "U", "pull": "P", "slide": "S"}
COMBINED = {"lift_slide": "US", "pull_lift": "PU", "slide_pull": "SP"}
PROGRAMS = BASIC | COMBINED
REST_S, REACH_S, BLOCKS, AT_REST = 0.4, 2.0, 2, "-"
_NEAR_RAD = 0.1  # The greatest RMS distance from the tutor's trajectory.


def grasp_rad(place: float) -> np.ndarray:
    return np.array([0.1, -0.2 + 0.15 * place, 0.9, 0.4])


def _eased(share: np.ndarray) -> np.ndarray:
    return np.asarray(np.sin(np.pi * share) ** 2)


def slots(program: str, config: PrimitivesConfig) -> str:
    """Return a letter for each primitive. All programs are padded with rest to the same length."""
    return "".join(letter * config.task.repeats for letter in program.ljust(BLOCKS, AT_REST))


def trajectory(program: str, place: float, config: PrimitivesConfig) -> np.ndarray:
    """Return (ticks, 4) angles."""
    letters, primitive_s, dt_s = slots(program, config), config.task.primitive_s, config.dt_s
    span_s = 2 * REST_S + REACH_S + len(letters) * primitive_s
    time_s = np.arange(round(span_s / dt_s)) * dt_s - REST_S
    reach_rad = grasp_rad(place) - HOME_RAD
    angles_rad = HOME_RAD + np.outer(_eased(np.clip(time_s / REACH_S, 0, 1) / 2), reach_rad)
    for slot, letter in enumerate(letters.rstrip(AT_REST)):
        share = np.clip((time_s - REACH_S) / primitive_s - slot, 0, 1)
        angles_rad += np.outer(_eased(share), PRIMITIVES_RAD[letter])
    return np.asarray(angles_rad)


def primitives_in(angles_rad: np.ndarray, config: PrimitivesConfig) -> str:
    """Return the letter of the nearest primitive in each slot, at any phase and about any mean."""
    ticks = round(config.task.primitive_s * config.rate_hz)
    first, count = round((REST_S + REACH_S) * config.rate_hz), BLOCKS * config.task.repeats
    seen = angles_rad[first : first + count * ticks].reshape(count, ticks, 4)
    phases = _eased(np.add.outer(np.arange(ticks), np.arange(ticks)) / ticks) - 0.5
    swings_rad = {AT_REST: (0, 0, 0, 0), **PRIMITIVES_RAD}
    shapes = np.einsum("pt,kj->kptj", phases, np.array([*swings_rad.values()]))
    gaps = ((seen - seen.mean(axis=1, keepdims=True))[:, None, None] - shapes) ** 2
    return "".join([*swings_rad][k] for k in gaps.sum(axis=(3, 4)).min(axis=2).argmin(axis=1))


def performed(angles_rad: np.ndarray, place: float, config: PrimitivesConfig) -> str | None:
    """Return the nearest program, if it is near enough. It may begin a few ticks late."""
    gaps_rad = {}
    for name, program in PROGRAMS.items():
        expected_rad = trajectory(program, place, config)
        for late in range(min(4, len(angles_rad) - len(expected_rad) + 1)):
            squares = ((angles_rad[late:][: len(expected_rad)] - expected_rad) ** 2).sum(axis=1)
            gaps_rad[name, late] = np.sqrt(squares.mean())
    best = min(gaps_rad, key=gaps_rad.__getitem__, default=None)
    return best[0] if best and gaps_rad[best] < _NEAR_RAD else None
