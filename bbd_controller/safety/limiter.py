"""Runs the equations of limits.py for a single live robot."""

from collections.abc import Callable

from bbd_controller.core.robot import RobotSettings
from bbd_controller.core.signals import Twist
from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.population import Population, scalars
from bbd_controller.safety import limits


@equation
def _accelerate(live: Block) -> None:
    limits.accelerate(live.limiter, live.command)


@equation
def _brake(live: Block) -> None:
    limits.brake(live.limiter, live.command)


class Limiter:
    def __init__(self, robot: RobotSettings) -> None:
        layout, command = limits.layout(robot.body.is_holonomic), scalars(" ".join(Twist._fields))
        state = Population({"limiter": layout, "command": command})
        state.fill({"limiter": limits.constants(robot.limits, 0.0)})
        self._limits_reversing = robot.limits.limits_reversing
        self._asked = [state.numbers(f"command.{name}") for name in Twist._fields]
        self._velocity = [state.numbers(f"limiter.{name}") for name in Twist._fields]
        self._axis, self._elapsed_s, self._ahead, self._behind, self._reverse_m = (
            state.numbers(f"limiter.{name}")
            for name in ("axis", "elapsed_s", "blocked_ahead", "blocked_behind", "reverse_m")
        )
        self._accelerate, self._brake = state.bind(_accelerate), state.bind(_brake)

    def limit(self, asked: Twist, elapsed_s: float, blockage: Callable[[complex], object]) -> Twist:
        """`blockage` returns what blocks travel along a unit vector, forward + i left, or None."""
        linear, angular, sideways = self._velocity
        asked_linear, asked_angular, asked_sideways = self._asked
        asked_linear[0], asked_angular[0], asked_sideways[0] = asked
        self._elapsed_s[0] = elapsed_s
        self._accelerate()
        axis = complex(*self._axis) if self._axis else 1 + 0j if linear[0] > 0 else -1 + 0j
        self._ahead[0] = self._behind[0] = blockage(axis) is not None
        self._brake()
        return Twist(linear[0], angular[0], sideways[0])

    def has_allowance(self, direction: complex) -> bool:
        """Whether the limit on reversing leaves any travel that way."""
        is_free = not self._limits_reversing or direction.real >= abs(direction.imag)
        return is_free or self._reverse_m[0] > 0

    def stop(self) -> None:
        """Reset the speeds and the reversing allowance, since the robot may now be carried."""
        for value in (*self._velocity, self._reverse_m):
            value[0] = 0
