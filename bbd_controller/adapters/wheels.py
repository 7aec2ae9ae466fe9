"""Converts a brain's outputs to the velocity of a wheeled base."""

from collections.abc import Mapping, Sequence

from bbd_controller.adapters.compiled import CompiledOutput
from bbd_controller.core.brain import HALTED, MOTORS, VELOCITY, Channel
from bbd_controller.core.robot import BodySettings
from bbd_controller.core.signals import Twist
from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.population import is_on, switch


def for_new_brain(offered: Sequence[Channel]) -> tuple[Channel, ...]:
    """Return the outputs for a brain that is sized from them: `velocity` can do all of `motors`."""
    return tuple(each for each in offered if each != MOTORS or VELOCITY not in offered)


@equation
def steer(world: Block) -> None:
    motor, command = world.motor, world.command
    left, right = motor.outputs[0], motor.outputs[1]
    if is_on(motor.is_holonomic):
        forward, turn = motor.outputs[2], motor.outputs[4]
        left, right = left + (forward - turn), right + (forward + turn)
        command.sideways_mps = 2 * motor.outputs[3] * motor.half_top_mps
    command.linear_mps = (left + right) * motor.half_top_mps
    command.angular_radps = (right - left) * motor.spin_radps


class Wheels(CompiledOutput):
    """The outputs `motors` and `halted`, to a base's velocity.

    A holonomic base also takes `velocity`, and adds the two.

    Args:
        body: The config's `body`.
        more: The fields of a subclass.
    """

    convert = steer

    def __init__(self, body: BodySettings, more: Mapping[str, float] = {}) -> None:
        self._body, top_mps = body, body.top_speed_mps
        self.channels = MOTORS, *[VELOCITY] * body.is_holonomic, HALTED
        super().__init__(
            {"half_top_mps": top_mps / 2, "spin_radps": top_mps / body.track_m, **more}
        )
        self.layout["is_holonomic"] = switch(body.is_holonomic)

    def fastest(self, largest_output: float) -> Twist:
        body, output_mps = self._body, largest_output * self._body.top_speed_mps
        if body.is_holonomic:  # Its two channels add up.
            return Twist(2 * output_mps, 4 * output_mps / body.track_m, output_mps)
        return Twist(output_mps, 2 * output_mps / body.track_m)
