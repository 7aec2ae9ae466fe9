"""Finds faults and obstacles in the NAO's readings, and clamps joint commands."""

import math
from collections.abc import Mapping

from bbd_controller.core import nao
from bbd_controller.drivers.nao.sensors import Health, Surroundings

LOW_CHARGE = 0.1
FALLEN = "the NAO has fallen: put it on its feet, crouching"
_LYING_RAD = 1.0


def reason_to_rest(health: Health) -> str:
    """Return why the robot must rest (heat or a low battery), or an empty string."""
    if health.hot:
        return f"the NAO's {', '.join(health.hot)} ran hot: let it rest and cool"
    if health.charge <= LOW_CHARGE:
        return f"the NAO's battery is down to {health.charge:.0%}: charge it"
    return ""


def is_lying(tilt_rad: list[float]) -> bool:
    return any(abs(angle) > _LYING_RAD for angle in tilt_rad)


def fall_or_touch(surroundings: Surroundings, is_standing_up: bool = False) -> str:
    """Report a fall or a head touch. Tilt is ignored while standing up, when it is normal."""
    if surroundings.has_fallen or (is_lying(surroundings.tilt_rad) and not is_standing_up):
        return FALLEN
    return "the NAO's head was touched" if any(surroundings.head_pads) else ""


def sensor_failure(surroundings: Surroundings, health: Health) -> str:
    """Report an unreadable sensor, which could hide a touch, a fall or overheating."""
    names = surroundings.unreadable + health.unreadable
    return f"the NAO gives no reading for {names[0]}: restart it" if names else ""


def obstacle(surroundings: Surroundings, within_m: float) -> str:
    if any(surroundings.bumpers):
        return "the bumper"
    if any(map(math.isnan, surroundings.sonars_m)):
        return "a sonar gives no reading"
    return "the sonar" if any(range_m <= within_m for range_m in surroundings.sonars_m) else ""


def clamped(asked: Mapping[str, float], measured: Mapping[str, float]) -> dict[str, float]:
    """Return the finite angles of known joints in `asked`, as floats within the joint limits.

    The limits of head yaw and pitch are coupled, so the two are always sent together.
    """
    angles = {n: float(a) for n, a in asked.items() if n in nao.JOINTS and math.isfinite(a)}
    if nao.HEAD_YAW in angles or nao.HEAD_PITCH in angles:
        angles = {name: measured[name] for name in (nao.HEAD_YAW, nao.HEAD_PITCH)} | angles
    return nao.MODEL.allowed(angles)
