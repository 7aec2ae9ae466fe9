"""Converts a brain's two motor outputs to the velocity of a differential-drive base."""

from collections.abc import Mapping

from bbd_controller.adapters.compiled import CompiledOutput
from bbd_controller.core.brain import HALTED, Channel
from bbd_controller.core.robot import BodySettings
from bbd_controller.core.signals import Twist
from bbd_controller.kernels.compiler import Block, equation

MOTORS = Channel("motors", (2,), "top speed")  # Left, right.


@equation
def steer(world: Block) -> None:
    left, right = world.motor.outputs[0], world.motor.outputs[1]
    world.command.linear_mps = (left + right) * world.motor.half_top_mps
    world.command.angular_radps = (right - left) * world.motor.spin_radps


class Wheels(CompiledOutput):
    channels = MOTORS, HALTED
    convert = steer

    def __init__(self, body: BodySettings, more: Mapping[str, float] = {}) -> None:
        """`more` has the fields of a subclass."""
        self._body, top_mps = body, body.top_speed_mps
        super().__init__(
            {"half_top_mps": top_mps / 2, "spin_radps": top_mps / body.track_m, **more}
        )

    def fastest(self, largest_output: float) -> Twist:
        wheel_mps = largest_output * self._body.top_speed_mps
        return Twist(wheel_mps, 2 * wheel_mps / self._body.track_m)
