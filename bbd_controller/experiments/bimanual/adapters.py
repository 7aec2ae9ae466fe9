"""Fits the brain's swing to two joints: about where they are, and at a size they can follow."""

from collections.abc import Mapping

import numpy as np

from bbd_controller.adapters.joints import JointAngles, JointTargets, angles_channel
from bbd_controller.brains.oscillator.limbs_file import checked_limbs
from bbd_controller.core.adapter import Adapters
from bbd_controller.core.joint_model import bounded
from bbd_controller.experiments.base import RunContext
from bbd_controller.experiments.bimanual.config import REACH_RAD, SHOULDERS, BimanualConfig

_ARM_CLEARANCE_RAD = {"LShoulderRoll": 0.3, "RShoulderRoll": -0.3}


class _Swing(JointAngles):
    """The centre is where the joints are at the start, or after being moved during a stop."""

    def __init__(self, config: BimanualConfig, brain_centre_rad: float) -> None:
        super().__init__(config.swung, config.joint_model)
        self.channel = angles_channel(config.swung)  # In radians, for a sliding joint too.
        self._brain_centre_rad, self._gains = brain_centre_rad, config.gains
        joints = [config.joint_model.joints[name] for name in config.swung]
        self._lower, self._upper = np.array([(each.lower, each.upper) for each in joints]).T
        self._centre, self._has_centre = np.full(2, np.inf), False
        self._scales: list[tuple[float, float]] = []  # Each joint's centre and gain.

    def rebase(self) -> None:
        self._has_centre = False

    def adapt(self, reading: Mapping[str, float]) -> np.ndarray:
        positions = super().adapt(reading)
        if not self._has_centre:
            reach = np.minimum(REACH_RAD * self._gains, (self._upper - self._lower) / 2)
            here = np.clip(positions, self._lower + reach, self._upper - reach)
            self._centre = np.where(abs(positions - self._centre) > reach, here, self._centre)
            self._has_centre = True
            self._scales = list(zip(self._centre.tolist(), self._gains.tolist(), strict=True))
        angles_rad = []
        for position, (centre, gain) in zip(positions.tolist(), self._scales, strict=True):
            # Bounded, since one wild reading would throw the oscillators out for minutes.
            swing_rad = bounded((position - centre) / gain, -2 * REACH_RAD, 2 * REACH_RAD)
            angles_rad.append(self._brain_centre_rad + swing_rad)
        return np.array(angles_rad, np.float32)

    def positions(self, angles_rad: np.ndarray) -> list[float]:
        swings_rad = (angles_rad - self._brain_centre_rad).tolist()
        return [
            centre + gain * bounded(swing_rad, -REACH_RAD, REACH_RAD)
            for swing_rad, (centre, gain) in zip(swings_rad, self._scales, strict=True)
        ]


class _SwingTargets(JointTargets):
    def __init__(self, config: BimanualConfig, swing: _Swing) -> None:
        super().__init__(config.swung, _ARM_CLEARANCE_RAD if config.swings_shoulders else {})
        self._swing = swing

    def _positions(self, targets_rad: np.ndarray) -> list[float]:
        return self._swing.positions(targets_rad)


def adapters(config: BimanualConfig, context: RunContext) -> Adapters:
    """A NAO's shoulders take the brain's angles as they are, unless those must be scaled."""
    if config.swings_shoulders and config.scale == 1:
        angles = JointAngles(SHOULDERS, config.joint_model)
        return Adapters([angles], JointTargets(SHOULDERS, _ARM_CLEARANCE_RAD))
    is_limbs = context.brain and context.brain.header.family == "limbs"
    centre_rad = checked_limbs(context.brain).centre_rad if context.brain and is_limbs else 0.0
    return Adapters([swing := _Swing(config, centre_rad)], _SwingTargets(config, swing))
