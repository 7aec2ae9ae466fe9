"""Runs the equations of limits.py for a single live robot."""

from bbd_controller.core.robot import Limits
from bbd_controller.core.signals import Twist
from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.population import Layout, Population, scalars
from bbd_controller.safety import limits

_LAYOUT: Layout = {"limiter": limits.LAYOUT, **scalars("asked_mps asked_radps")}


@equation
def _limit(live: Block) -> None:
    limits.limit(live.limiter, live.asked_mps, live.asked_radps)


class Limiter:
    def __init__(self, allowed: Limits) -> None:
        state = Population(_LAYOUT)
        state.fill({"limiter": limits.constants(allowed, 0.0)})
        self._limits_reversing = allowed.limits_reversing
        self._asked_mps, self._asked_radps = state.view("asked_mps"), state.view("asked_radps")
        self._linear_mps, self._angular_radps, self._elapsed_s, self._ahead, self._behind = (
            state.view(f"limiter.{name}")
            for name in (*Twist._fields, "elapsed_s", "blocked_ahead", "blocked_behind")
        )
        self._reverse_m = state.view("limiter.reverse_m")
        self._limit = state.bind(_limit)

    def limit(self, asked: Twist, elapsed_s: float, ahead: bool, behind: bool) -> Twist:
        """`ahead` and `behind` say whether travel that way is blocked."""
        self._asked_mps[0], self._asked_radps[0] = asked
        self._elapsed_s[0], self._ahead[0], self._behind[0] = elapsed_s, ahead, behind
        self._limit()
        return Twist(self._linear_mps.item(), self._angular_radps.item())

    @property
    def may_reverse(self) -> bool:
        return not self._limits_reversing or self._reverse_m.item() > 0

    def stop(self) -> None:
        """Reset the speeds and the reversing allowance, since the robot may now be carried."""
        self._linear_mps[0] = self._angular_radps[0] = self._reverse_m[0] = 0
