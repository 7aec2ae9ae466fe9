"""The simulated tutor's reaches and rhythms. Each converges to its attractor from any posture."""

from typing import NamedTuple

import numpy as np

_APPROACH_S = 0.7
_SCATTER_RAD = 0.15
_LAST_S, _NEAR_RAD = 3.0, 0.1  # The final time that is scored, and the largest RMS distance.


class Movement(NamedTuple):
    centre_rad: tuple[float, ...]
    period_s: float = 0.0  # 0 for a reach.
    cosine_rad: tuple[float, ...] = (0, 0, 0, 0)
    sine_rad: tuple[float, ...] = (0, 0, 0, 0)

    def at(self, phase_rad: np.ndarray) -> np.ndarray:
        turning = np.outer(np.cos(phase_rad), self.cosine_rad)
        return np.asarray(turning + np.outer(np.sin(phase_rad), self.sine_rad) + self.centre_rad)


MOVEMENTS = {
    "reach_front": Movement((0.2, -0.05, 0.5, 0.4)),
    "reach_side": Movement((0.6, -1.0, 0.6, 0.4)),
    "reach_up": Movement((-0.7, -0.3, 0.9, 0.5)),
    "stir": Movement((0.6, -0.4, 0.7, 0.9), 3.0, (0.3, 0, 0, 0), (0, 0.3, 0, 0.1)),
    "wave": Movement((-0.2, -0.6, 1.0, 0.9), 2.0, (0, 0.2, 0, 0.35), (0.1, 0, 0.35, 0)),
}
# For the claims, two more rhythms about the same postures, so that no mean posture tells a rhythm.
ALL_MOVEMENTS = MOVEMENTS | {
    "shake": Movement(MOVEMENTS["stir"].centre_rad, 1.6, (0, 0, 0.3, 0), (0, 0, 0, 0.3)),
    "circle": Movement(MOVEMENTS["wave"].centre_rad, 2.4, (0, 0.3, 0, 0), (-0.3, 0, 0, 0)),
}


def trajectory(name: str, start_rad: np.ndarray, time_s: np.ndarray) -> np.ndarray:
    """Return (times, 4) angles. A rhythm begins at the phase that is nearest to the start."""
    own = ALL_MOVEMENTS[name]
    offset_rad = start_rad - own.centre_rad
    phase_rad = np.arctan2(offset_rad @ own.sine_rad, offset_rad @ own.cosine_rad)
    turned_rad = 2 * np.pi * time_s / own.period_s if own.period_s else 0 * time_s
    goal_rad = own.at(phase_rad + turned_rad)
    return np.asarray(goal_rad + np.outer(np.exp(-time_s / _APPROACH_S), start_rad - goal_rad[0]))


def random_posture_rad(random: np.random.Generator) -> np.ndarray:
    """Return a posture near where some movement may have left the arm."""
    own = list(MOVEMENTS.values())[random.integers(len(MOVEMENTS))]
    scatter_rad = random.uniform(-_SCATTER_RAD, _SCATTER_RAD, 4)
    return np.asarray(own.at(random.uniform(0, 2 * np.pi, 1))[0] + scatter_rad)


def performed(angles_rad: np.ndarray, dt_s: float) -> str | None:
    """Return the movement whose attractor the end of a trajectory covers and stays near."""
    last_rad = angles_rad[-round(_LAST_S / dt_s) :]
    for name, own in ALL_MOVEMENTS.items():
        squares = ((last_rad[:, None] - own.at(np.linspace(0, 2 * np.pi, 64))) ** 2).sum(axis=2)
        if max(squares.min(axis=0).mean(), squares.min(axis=1).mean()) < _NEAR_RAD**2:
            return name
    return None
