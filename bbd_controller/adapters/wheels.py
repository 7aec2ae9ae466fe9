"""From a brain's two motor outputs to the motion of a differential-drive base."""

from bbd_controller.core.brain import HALTED, Channel, Signals
from bbd_controller.core.robot import BodySettings
from bbd_controller.core.signals import Twist
from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.lanes import Lanes
from bbd_controller.kernels.population import Population, Values, scalars

MOTORS = Channel("motors", (2,), "top speed")  # Left, right.
CHANNELS = (MOTORS, HALTED)
LAYOUT = scalars("half_top_mps spin_radps")


def constants(body: BodySettings) -> Values:
    return {"half_top_mps": body.top_speed_mps / 2, "spin_radps": body.top_speed_mps / body.track_m}


def fastest(body: BodySettings, largest_output: float) -> Twist:
    wheel_mps = largest_output * body.top_speed_mps
    return Twist(wheel_mps, 2 * wheel_mps / body.track_m)


@equation
def steer(wheels: Block, left: Lanes, right: Lanes) -> tuple[Lanes, Lanes]:
    """Return the linear speed in m/s and the angular speed in rad/s."""
    return (left + right) * wheels.half_top_mps, (right - left) * wheels.spin_radps


@equation
def _adapt(live: Block) -> None:
    live.linear_mps, live.angular_radps = steer(live, live.motors[0], live.motors[1])


class Wheels:
    channels: tuple[Channel, ...] = CHANNELS

    def __init__(self, body: BodySettings) -> None:
        state = Population({**LAYOUT, **scalars("linear_mps angular_radps"), "motors": (2,)})
        state.fill(constants(body))
        self._motors = state.view("motors")
        self._linear_mps, self._angular_radps = map(state.view, Twist._fields)
        self._steer = state.bind(_adapt)

    def adapt(self, outputs: Signals) -> tuple[Twist, bool]:
        self._motors[:] = outputs[MOTORS.name]
        self._steer()
        twist = Twist(self._linear_mps.item(), self._angular_radps.item())
        return twist, bool(outputs[HALTED.name].item())
