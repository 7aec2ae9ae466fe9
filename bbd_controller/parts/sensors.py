"""Parts that give the brain a channel."""

import cmath
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from bbd_controller.adapters.compiled import CompiledInput
from bbd_controller.adapters.lidar_sectors import LidarSectors
from bbd_controller.adapters.light_sensors import LightSensors
from bbd_controller.adapters.range_rate import RangeRate
from bbd_controller.core.brain import Channel
from bbd_controller.core.errors import UserError
from bbd_controller.core.scene import Beam, Handle
from bbd_controller.core.seeds import generator_state
from bbd_controller.core.signals import BUMPER_TOPIC
from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.lanes import Lanes, fma, where
from bbd_controller.kernels.numerics import hypot, larger, random_normal, sin_cos, wrap
from bbd_controller.kernels.population import Values
from bbd_controller.messages.sensors import FLAG
from bbd_controller.parts.base import Colour, Number, Part
from bbd_controller.sim import light_sensors, walls

_MAX_JUMP_M = 1.0  # Of a beacon's range in one tick.
_OBJECT_M, _BEAM_HEIGHT_M = 0.2, 0.05


@equation
def _sin_cos_of_heading(world: Block) -> tuple[Lanes, Lanes]:
    return sin_cos(wrap(world.heading_rad * (1 / math.tau)))


class Sensor(Part):
    """A channel of `size` numbers, which the task's `sense` puts in the field `value`.

    The channel and its topic have the part's name. On a real robot, a node of yours must publish
    that topic, as the `axes` of a sensor_msgs/Joy.
    """

    reading = "{}.value"

    def __init__(self, size: int = 1, unit: str = "1", **fields: Any) -> None:
        if size < 1:
            raise UserError(f"a {type(self).__name__} needs at least one number")
        super().__init__(value=[0.0] * size, **fields)
        self._size, self._unit = size, unit

    def adapter(self, name: str, config: Any) -> CompiledInput:
        return CompiledInput(name, Channel(name, (self._size,), self._unit))


@equation
def _show_cue(cue: Block, world: Block) -> None:
    middle_s = fma(world.dt_s, 0.5, world.time_s)  # Of the tick, so that rounding cannot matter.
    is_on = (middle_s >= cue.from_s) & (middle_s < cue.until_s)
    for n in range(len(cue.value)):
        cue.value[n] = where(is_on, cue.shown[n], 0)


class TimedCue(Sensor):
    """A `Sensor` that reads `shown` from `from_s` until `until_s`, and otherwise 0.

    `shown` is a number or a list. The arguments are also its fields.
    """

    sense = _show_cue

    def __init__(
        self, shown: Number | list[Number], from_s: Number = 0.0, until_s: Number = math.inf
    ) -> None:
        shown = list(shown) if isinstance(shown, list | tuple) else [shown]
        super().__init__(len(shown), shown=shown, from_s=from_s, until_s=until_s)


@equation
def _cast_rays(rays: Block, world: Block) -> None:
    sin, cos = _sin_cos_of_heading(world)
    for n in range(len(rays.value)):
        ray_sin = fma(sin, rays.cos[n], cos * rays.sin[n])
        ray_cos = fma(cos, rays.cos[n], -sin * rays.sin[n])
        rays.value[n] = walls.shorten_ray(
            world.walls, world.x_m, world.y_m, ray_sin, ray_cos, rays.reach_m
        )


class Rangefinders(Sensor):
    """A `Sensor` whose `value` is the distances in metres from the robot's centre to the walls.

    Args:
        angles_rad: The direction of each ray, anticlockwise from the robot's front.
        reach_m: The largest reading.
    """

    sense = _cast_rays

    def __init__(self, angles_rad: Sequence[float], reach_m: Number = 1.0) -> None:
        sin, cos = np.sin(angles_rad).tolist(), np.cos(angles_rad).tolist()
        super().__init__(len(sin), "m", sin=sin, cos=cos, reach_m=reach_m)

    def beams(self, own: Block, world: Block) -> list[Beam]:
        ways_m = own.value * (own.cos + 1j * own.sin) * cmath.rect(1, world.heading_rad)
        start_m = world.x_m, world.y_m, _BEAM_HEIGHT_M
        return [
            Beam(start_m, (world.x_m + way.real, world.y_m + way.imag, _BEAM_HEIGHT_M), is_lit)
            for way, is_lit in zip(ways_m.tolist(), (own.value < own.reach_m).tolist(), strict=True)
        ]


class Lidar(Part):
    """The channel `lidar`, from the topic `scan`. The arguments are those of `LidarSectors`.

    Scanning takes most of the time among walls, so set `lidar.rays` no higher than the sectors
    need. A robot that is named with `--robot` brings its own lidar.
    """

    def __init__(self, sectors: int = 8, view_rad: float = math.tau, reach_m: float = 1.0) -> None:
        super().__init__()
        self._arguments = sectors, view_rad, reach_m

    def adapter(self, name: str, config: Any) -> CompiledInput:
        return LidarSectors(config, *self._arguments)


class _Contact(CompiledInput):
    message = FLAG

    def is_valid(self, reading: bool) -> bool:
        return True


@equation
def _feel(bumper: Block, world: Block) -> None:
    bumper.value[0] = world.touching


class Bumper(Sensor):
    """The channel `bumper`, which is 1 while the body touches a wall."""

    sense = _feel

    def __init__(self) -> None:
        super().__init__()

    def adapter(self, name: str, config: Any) -> CompiledInput:
        return _Contact(BUMPER_TOPIC, Channel("bumper", (1,), "contact"))

    def published(self, reading: np.ndarray) -> bool:
        return bool(reading.item())


@equation
def _shine(lamp: Block, world: Block) -> None:
    east_m, north_m = lamp.x_m - world.x_m, lamp.y_m - world.y_m
    sin, cos = _sin_cos_of_heading(world)
    ahead_m, left_m = fma(east_m, cos, north_m * sin), fma(north_m, cos, -east_m * sin)
    left, right = light_sensors.pair(lamp.half_m * lamp.half_m, ahead_m, left_m)
    # The ray is as long as the way to the lamp, so its range is a share of that way.
    share = walls.shorten_ray(world.walls, world.x_m, world.y_m, north_m, east_m, lamp.x_m * 0 + 1)
    brightness = where(share < 1, 0, lamp.brightness)
    for pair in range(2):
        seen = where(lamp.pair == pair, brightness, 0)
        world.lights[2 * pair] = fma(seen, left, world.lights[2 * pair])
        world.lights[2 * pair + 1] = fma(seen, right, world.lights[2 * pair + 1])


class Lamp(Part):
    """A light for the channel `lights`, from the topic `light_sensors`.

    Lamps add up, walls shade them, and they can be dragged in the view. The left and the right
    sensor of a pair face 60 degrees to their sides. The numeric arguments are also its fields.

    Args:
        light: "A" or "B": the pair of light sensors that sees it.
        brightness: What a sensor reads that faces it from close by.
        half_m: The distance at which it looks half as bright.
    """

    sense, reading = _shine, "lights"

    def __init__(
        self,
        x_m: Number,
        y_m: Number,
        light: str = "A",
        brightness: Number = 1.0,
        half_m: Number = 1.5,
    ) -> None:
        if light not in ("A", "B"):
            raise UserError(f'the light of a Lamp is "A" or "B", not {light!r}')
        super().__init__(x_m=x_m, y_m=y_m, pair=light == "B", brightness=brightness, half_m=half_m)

    def adapter(self, name: str, config: Any) -> CompiledInput:
        return LightSensors(0.0)

    def handle(self, name: str, own: Block) -> Handle:
        colour: Colour = (0.0, 0.45, 0.7) if own.pair else (0.94, 0.8, 0.1)
        return Handle(name, own.x_m, own.y_m, _OBJECT_M, colour, glows=own.brightness > 0)


@equation
def _measure_beacon(beacon: Block, world: Block) -> None:
    beacon.distance_m = hypot(beacon.x_m - world.x_m, beacon.y_m - world.y_m)


@equation
def _range_beacon(beacon: Block, world: Block) -> None:
    _measure_beacon(beacon, world)
    beacon.value[0] = larger(fma(random_normal(beacon), beacon.noise_m, beacon.distance_m), 0)


class Beacon(Sensor):
    """A beacon for the channel `range_rate`, from the topic `beacon/range`.

    Its field `distance_m` is the true range. It can be dragged in the view.

    Args:
        noise_m: The standard deviation of the measured range.
    """

    begin, sense, step = _measure_beacon, _range_beacon, _measure_beacon

    def __init__(self, x_m: Number, y_m: Number, noise_m: Number = 0.0) -> None:
        super().__init__(x_m=x_m, y_m=y_m, noise_m=noise_m, distance_m=0.0)

    def values(self, name: str, config: Any, seeds: np.ndarray) -> Values:
        return {**super().values(name, config, seeds), "generator": generator_state(seeds, name)}

    def adapter(self, name: str, config: Any) -> CompiledInput:
        return RangeRate(_MAX_JUMP_M, config.dt_s)

    def published(self, reading: np.ndarray) -> float:
        return float(reading.item())

    def handle(self, name: str, own: Block) -> Handle:
        return Handle(name, own.x_m, own.y_m, _OBJECT_M, (0.84, 0.37, 0.0))
