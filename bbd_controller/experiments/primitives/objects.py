"""The simulated tutor's sequences with a ball: a reach, and then some primitives."""

import numpy as np

from bbd_controller.core import nao

GAZE_RAD = {nao.HEAD_YAW: -0.45, nao.HEAD_PITCH: 0.25}
HOME_RAD = np.array([0.9, -0.4, 0.9, 1.0])
# Each goes out from the grasp and back: up, to the side, or towards the body.
PRIMITIVES_RAD = {"U": (-0.3, 0, 0, 0), "S": (0, 0.18, 0, 0.1), "P": (0.15, -0.35, -0.2, 0.7)}
BASIC = {"hold": "", "lift": "UUU", "pull": "PPP", "slide": "SSS"}
COMBINED = {"lift_slide": "UUUSSS", "pull_lift": "PPPUUU", "slide_pull": "SSSPPP"}
REST_S, REACH_S, PRIMITIVE_S, SLOTS = 0.4, 2.0, 2.0, 6
_NEAR_RAD = 0.1  # The greatest RMS distance from the tutor's trajectory.


def grasp_rad(place: float) -> np.ndarray:
    return np.array([0.1, -0.2 + 0.15 * place, 0.9, 0.4])


def trajectory(program: str, place: float, dt_s: float) -> np.ndarray:
    """Return (ticks, 4) angles. All programs are padded with rest to the same length."""
    time_s = np.arange(round((2 * REST_S + REACH_S + SLOTS * PRIMITIVE_S) / dt_s)) * dt_s - REST_S

    def eased(share: np.ndarray) -> np.ndarray:
        return np.asarray(np.sin(np.pi * share) ** 2)

    reach_rad = grasp_rad(place) - HOME_RAD
    angles_rad = HOME_RAD + np.outer(eased(np.clip(time_s / REACH_S, 0, 1) / 2), reach_rad)
    for slot, letter in enumerate(program):
        share = np.clip((time_s - REACH_S) / PRIMITIVE_S - slot, 0, 1)
        angles_rad += np.outer(eased(share), PRIMITIVES_RAD[letter])
    return np.asarray(angles_rad)


def performed(angles_rad: np.ndarray, place: float, dt_s: float) -> str | None:
    """Return the nearest program, if it is near enough. It may begin a few ticks late."""
    gaps_rad = {}
    for name, program in (BASIC | COMBINED).items():
        expected_rad = trajectory(program, place, dt_s)
        for late in range(min(4, len(angles_rad) - len(expected_rad) + 1)):
            squares = ((angles_rad[late:][: len(expected_rad)] - expected_rad) ** 2).sum(axis=1)
            gaps_rad[name, late] = np.sqrt(squares.mean())
    best = min(gaps_rad, key=gaps_rad.__getitem__, default=None)
    return best[0] if best and gaps_rad[best] < _NEAR_RAD else None
