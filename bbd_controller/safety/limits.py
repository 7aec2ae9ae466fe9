"""Speed, acceleration and obstacle limits. Evolution runs the same equations as the gate."""

from bbd_controller.core.robot import Limits
from bbd_controller.core.signals import Twist
from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.lanes import Lanes, Mask, any_lane, fma, sqrt, where
from bbd_controller.kernels.numerics import larger, smaller
from bbd_controller.kernels.population import Layout, Values, is_on, scalars


def layout(is_holonomic: bool) -> Layout:
    """`axis` is the cosine and sine of a holonomic base's direction of travel.

    `blocked_ahead` and `blocked_behind` are along that axis, or else along the base's own.
    """
    return {
        **scalars("linear_mps angular_radps sideways_mps elapsed_s blocked_ahead blocked_behind"),
        **scalars("max_mps max_radps max_mps2 max_radps2 reverse_m max_reverse_m"),
        "axis": (2 * is_holonomic,),
    }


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
    # With room for rounding.
    linear, angular = 1.01 * abs(fastest.travel_mps), 1.01 * fastest.angular_radps
    free_mps = min(limits.linear_mps, limits.linear_mps2 * elapsed_s / 2)
    free_radps = min(limits.angular_radps, limits.angular_radps2 * elapsed_s / 2)
    return linear > free_mps or angular > free_radps or limits.limits_reversing


@equation
def accelerate(limiter: Block, command: Block) -> None:
    """Move the limiter's velocity towards the command's, within the limits. `brake` follows."""
    linear, angular, sideways = command.linear_mps, command.angular_radps, command.sideways_mps
    speed, reach_mps = abs(linear), limiter.max_mps2 * limiter.elapsed_s
    if is_on(limiter.axis):
        cos, sin = _direction(linear, sideways)
        speed = fma(linear, cos, sideways * sin)
    if any_lane((speed > limiter.max_mps) | (abs(angular) > limiter.max_radps)):
        # Scale all by one factor: clipping them separately would change the path.
        excess = larger(speed / limiter.max_mps, abs(angular) / limiter.max_radps)
        scale = 1 / larger(excess, 1)
        linear = _clip(linear * scale, 0, limiter.max_mps)  # Rounding may leave it a bit over.
        sideways = _clip(sideways * scale, 0, limiter.max_mps)
        angular = _clip(angular * scale, 0, limiter.max_radps)
    if is_on(limiter.axis):  # The two components share the acceleration.
        cos, sin = _direction(linear - limiter.linear_mps, sideways - limiter.sideways_mps)
        limiter.sideways_mps = _clip(sideways, limiter.sideways_mps, reach_mps * abs(sin))
        reach_mps = reach_mps * abs(cos)
    limiter.linear_mps = _clip(linear, limiter.linear_mps, reach_mps)
    reach_radps = limiter.max_radps2 * limiter.elapsed_s
    limiter.angular_radps = _clip(angular, limiter.angular_radps, reach_radps)
    if is_on(limiter.axis):
        limiter.axis[0], limiter.axis[1] = _direction(limiter.linear_mps, limiter.sideways_mps)


@equation
def brake(limiter: Block, command: Block) -> None:
    """Stop travel that is blocked, and replace the command by the limiter's velocity."""
    blocked = where(limiter.linear_mps > 0, limiter.blocked_ahead, limiter.blocked_behind)
    _stop(limiter, (limiter.blocked_ahead if is_on(limiter.axis) else blocked) > 0)
    if any_lane(limiter.max_reverse_m >= 0):
        _stop(limiter, (_earning_mps(limiter) < 0) & (limiter.reverse_m <= 0))
        earned_m = limiter.reverse_m + _earning_mps(limiter) * limiter.elapsed_s
        limiter.reverse_m = smaller(earned_m, limiter.max_reverse_m)
    if is_on(limiter.axis):
        command.sideways_mps = limiter.sideways_mps
    command.linear_mps, command.angular_radps = limiter.linear_mps, limiter.angular_radps


@equation
def _stop(limiter: Block, stops: Mask) -> None:
    limiter.linear_mps = where(stops, 0, limiter.linear_mps)
    if is_on(limiter.axis):
        limiter.sideways_mps = where(stops, 0, limiter.sideways_mps)


@equation
def _earning_mps(limiter: Block) -> Lanes:
    """Travel forwards earns the distance that travel backwards or sideways spends."""
    return limiter.linear_mps - abs(limiter.sideways_mps)


@equation
def _direction(x: Lanes, y: Lanes) -> tuple[Lanes, Lanes]:
    """Return a vector's cosine and sine; for one of no length, or with NaN, 1 and 0."""
    longer = larger(abs(x), abs(y))
    x, y = x / longer, y / longer  # Or their squares could overflow.
    length = sqrt(fma(x, x, y * y))
    return where(length > 0, x / length, 1), where(length > 0, y / length, 0)


@equation
def _clip(value: Lanes, centre: Lanes, reach: Lanes) -> Lanes:
    return smaller(larger(value, centre - reach), centre + reach)
