"""The settings of bimanual coordination, and the swing that they give on a robot."""

from functools import lru_cache

import numpy as np
from pydantic import model_validator

from bbd_controller.core.config import Settings, Span, setting
from bbd_controller.core.joint_model import JointModel
from bbd_controller.core.joint_settings import Names
from bbd_controller.core.run_config import RunConfig

SHOULDERS = "LShoulderPitch", "RShoulderPitch"  # A NAO's. The brain's `centre_rad` is for these.
# At a scale of 1. The shipped brain reaches 0.44 rad from its centre, and 1.8 rad/s.
REACH_RAD, _SPEED_RADPS = 0.5, 2.0
_LEAST_ARM = 3  # A chain with this many joints of its own is an arm, and not a finger.


class Swing(Settings):
    joints: Names = setting(
        "The two joints. By default a NAO's shoulders, an arm's last two turning joints, or the "
        "last one of each of two arms.",
        default=(),
    )
    scale: float = setting(
        "Their swing as a share of the brain's. 0 is the most, up to 1, that the limits allow; "
        "1 needs 2 rad/s.",
        *(0, 10, 0.0),
    )


@lru_cache(8)  # A recorded run asks at every tick.
def _wrist(model: JointModel) -> tuple[str, ...]:
    """Return an arm's last two turning joints, or the last one of each of two arms."""
    turning = {name for name, joint in model.joints.items() if joint.unit == "rad"}
    chains = [model.moving(hand) for hand in model.hands]
    own = [n for n in chains[0] if n not in chains[-1]] if chains else []
    if len(own) >= _LEAST_ARM:
        arms = [[n for n in chain if n in turning] for chain in (chains[0], chains[-1])]
        return tuple(name for arm in arms for name in arm[-1:])
    shared = [n for n in model.joints if n in turning and all(n in chain for chain in chains)]
    return tuple((shared if len(shared) > 1 else [*model.joints])[-2:])


class BimanualConfig(RunConfig):
    swing: Swing
    servo_lag_s: Span = setting("Simulated servo lag; each trial draws one.", 0, 1, (0.03, 0.07))

    @model_validator(mode="after")
    def _has_two_joints(self) -> "BimanualConfig":
        for name in self.swing.joints if self.has_joints else ():
            if problem := self.joint_model.why_not(name):
                raise ValueError(f"swing.joints: {problem}")
        if self.has_joints and not len(self.swung) == len({*self.swung}) == 2:
            raise ValueError(f"swing.joints should be two of {', '.join(self.joint_model.joints)}")
        if self.has_joints and not self.scale:
            raise ValueError(f"joints.ranges leaves {' and '.join(self.swung)} no room to swing")
        return self

    @property
    def swung(self) -> tuple[str, ...]:
        is_nao = self.joints.model == "nao"
        return self.swing.joints or (SHOULDERS if is_nao else _wrist(self.joint_model))

    @property
    def swings_shoulders(self) -> bool:
        return self.joints.model == "nao" and self.swung == SHOULDERS

    def _fitting_scales(self) -> tuple[float, float]:
        """Return the largest scales that the speed limits, and the ranges, leave whole."""
        joints = {name: self.joint_model.joints[name] for name in self.swung}
        speed = min(self.joint_speed(name) / each.per_rad for name, each in joints.items())
        room = min((each.upper - each.lower) / each.per_rad for each in joints.values())
        return speed / _SPEED_RADPS, room / (2 * REACH_RAD)

    @property
    def scale(self) -> float:
        return self.swing.scale or min(1.0, *self._fitting_scales())

    @property
    def gains(self) -> np.ndarray:
        """Each joint's travel, in its own unit, for a radian of the brain's."""
        return np.array([self.scale * self.joint_model.joints[n].per_rad for n in self.swung])

    def notes(self) -> list[str]:
        (by_speed, by_range), scale = self._fitting_scales(), self.scale
        wanted, names = self.swing.scale or 1.0, " and ".join(self.swung)
        speeds = {"rad": "limits.joint_radps", "m": "limits.joint_mps"}
        joints = [self.joint_model.joints[name] for name in self.swung]
        needs = [f"{speeds[j.unit]}={wanted * _SPEED_RADPS * j.per_rad:g}" for j in joints]
        needs = needs * (by_speed < wanted) + ["wider ranges"] * (by_range < wanted)
        if not (need := " and ".join(dict.fromkeys(needs))):
            return []
        if self.swing.scale:
            return [f"warning: the gate will cut the swing of {names}: swing.scale needs {need}"]
        return [f"{names} swing at {scale:.2g} of the brain's size; all of it needs {need}"]
