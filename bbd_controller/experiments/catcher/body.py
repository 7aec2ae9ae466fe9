"""The catcher's body, which slides along x and can focus its fan of rays, and its adapters."""

from numpy.typing import ArrayLike

from bbd_controller.adapters.compiled import CompiledInput, CompiledOutput
from bbd_controller.core.adapter import Adapters
from bbd_controller.core.brain import Channel
from bbd_controller.core.signals import ODOMETRY_TOPIC, Odometry, Twist
from bbd_controller.experiments.base import RunContext
from bbd_controller.experiments.catcher.config import CatcherConfig
from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.lanes import fma
from bbd_controller.kernels.numerics import clamp
from bbd_controller.kernels.population import Layout, Values, scalars
from bbd_controller.sim.body import CompiledBody
from bbd_controller.sim.settings import Conditions

RAYS = "rays"  # From -x to +x. Each input is read from the topic of its name.
INSTRUCTION = Channel("instruction", (1,), "1")  # 0: catch circles. 1: catch diamonds.
SLIDE = Channel("slide", (1,), "top speed")
FOCUS = Channel("focus", (1,), "1")  # 0 shuts the fan, and 1 opens it.
_INITIAL_FOCUS = 0.5


@equation
def _move(world: Block) -> None:
    body, command = world.body, world.command
    body.speed_mps, body.focus = command.linear_mps, clamp(command.focus, 0.0, 1.0)
    body.x_m = fma(command.linear_mps, body.dt_s, body.x_m)


class Rail(CompiledBody):
    effector_names = (FOCUS.name,)
    move = _move

    @classmethod
    def layout(cls, config: CatcherConfig, conditions: Conditions) -> Layout:
        return {**super().layout(config, conditions), "body": scalars("x_m speed_mps focus dt_s")}

    @classmethod
    def values(cls, config: CatcherConfig, conditions: Conditions, seeds: ArrayLike) -> Values:
        return {
            "body": {"focus": _INITIAL_FOCUS, "dt_s": config.dt_s},
            "command": {"focus": _INITIAL_FOCUS},
        }

    def locate(self) -> None:
        body = self.state.field("body")
        self.odometry = Odometry(body["x_m"].item(), 0.0, 0.0, Twist(body["speed_mps"].item(), 0.0))

    def sense(self) -> dict[str, Odometry]:
        return {ODOMETRY_TOPIC: self.odometry}


@equation
def _slide(world: Block) -> None:
    world.command.linear_mps = world.motor.outputs[0] * world.motor.top_speed_mps
    world.command.focus = world.motor.outputs[1]


class Slider(CompiledOutput):
    channels, effector_names = (SLIDE, FOCUS), (FOCUS.name,)
    convert = _slide

    def __init__(self, top_speed_mps: float) -> None:
        super().__init__({"top_speed_mps": top_speed_mps})
        self._top_speed_mps = top_speed_mps

    def fastest(self, largest_output: float) -> Twist:
        return Twist(largest_output * self._top_speed_mps, 0.0)


def adapters(config: CatcherConfig, context: RunContext) -> Adapters:
    """A self-instructing brain evolves with instructions, and gets its oscillator afterwards."""
    is_instructed = config.task.instruction != "oscillator" or context.evolving
    channels = Channel(RAYS, (config.rays.count,), "hit"), *[INSTRUCTION] * is_instructed
    inputs = [CompiledInput(channel.name, channel) for channel in channels]
    return Adapters(inputs, Slider(config.body.top_speed_mps))
