"""Speed, acceleration and obstacle limits. Evolution runs the same equations as the gate."""

from bbd_controller.core.robot import Limits
from bbd_controller.core.signals import Twist
from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.lanes import Lanes, any_lane, where
from bbd_controller.kernels.numerics import larger, smaller
from bbd_controller.kernels.population import Values, scalars

LAYOUT = scalars(
    "linear_mps angular_radps elapsed_s blocked_ahead blocked_behind "
    "max_mps max_radps max_mps2 max_radps2 reverse_m max_reverse_m"
)


def constants(limits: Limits, elapsed_s: float) -> Values:
    return {
        "max_mps": limits.linear_mps,
        "max_radps": limits.angular_radps,
        "max_mps2": limits.linear_mps2,
        "max_radps2": limits.angular_radps2,
        "max_reverse_m": limits.reverse_m if limits.limits_reversing else -1,
        "elapsed_s": elapsed_s,
    }


def can_bind(limits: Limits, fastest: Twist, elapsed_s: float) -> bool:
    """Return whether the limits could ever change commands that stay within `fastest`."""
    linear, angular = (1.01 * speed for speed in fastest)  # With room for rounding.
    free_mps = min(limits.linear_mps, limits.linear_mps2 * elapsed_s / 2)
    free_radps = min(limits.angular_radps, limits.angular_radps2 * elapsed_s / 2)
    return linear > free_mps or angular > free_radps or limits.limits_reversing


@equation
def limit(limiter: Block, linear: Lanes, angular: Lanes) -> None:
    """Move `linear_mps` and `angular_radps` towards the request, within the limits."""
    if any_lane((abs(linear) > limiter.max_mps) | (abs(angular) > limiter.max_radps)):
        # Scale both by one factor: clipping them separately would change the path's curvature.
        excess = larger(abs(linear) / limiter.max_mps, abs(angular) / limiter.max_radps)
        scale = 1 / larger(excess, 1)
        linear = _clip(linear * scale, 0, limiter.max_mps)  # Rounding may leave it a bit over.
        angular = _clip(angular * scale, 0, limiter.max_radps)
    linear = _clip(linear, limiter.linear_mps, limiter.max_mps2 * limiter.elapsed_s)
    blocked = where(linear > 0, limiter.blocked_ahead, limiter.blocked_behind) > 0
    linear = where(blocked, 0, linear)
    if any_lane(limiter.max_reverse_m >= 0):  # Only distance driven forwards may be reversed.
        linear = where((linear < 0) & (limiter.reverse_m <= 0), 0, linear)
        earned_m = limiter.reverse_m + linear * limiter.elapsed_s
        limiter.reverse_m = smaller(earned_m, limiter.max_reverse_m)
    limiter.linear_mps = linear
    reach_radps = limiter.max_radps2 * limiter.elapsed_s
    limiter.angular_radps = _clip(angular, limiter.angular_radps, reach_radps)


@equation
def _clip(value: Lanes, centre: Lanes, reach: Lanes) -> Lanes:
    return smaller(larger(value, centre - reach), centre + reach)
