"""One wheeled robot in a room or on an open floor, with its odometry and its scan."""

import cmath
import math
from typing import Any

from bbd_controller.core.run_config import TickConfig
from bbd_controller.core.signals import ODOMETRY_TOPIC, SCAN_TOPIC, Odometry, Twist
from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.population import Population, scalars
from bbd_controller.safety import obstacles
from bbd_controller.sim import arena, drive
from bbd_controller.sim.settings import Arena, WheelFaults

OPEN_FLOOR = Arena(walls=False, length_m=1, width_m=1, margin_m=0)
_BODY = "x_m", "y_m", "heading_turn", "left_mps", "right_mps"


@equation
def _advance(state: Block) -> None:
    drive.drive(state.body, state.linear_mps, state.angular_radps)
    state.room.touched = 0
    arena.keep_inside(state.room, state.body)


@equation
def _scan(state: Block) -> None:
    arena.cast_rays(state.room, state.body, state.scan)


class WheeledBody:
    """It starts at the origin. `place_m` is x + y * 1j, and `facing` has a length of 1."""

    def __init__(
        self, config: TickConfig, room: Arena, wheels: WheelFaults, seed: int, heading_rad: float
    ) -> None:
        self._config, self._ticks, self._empty_scan = config, 0, arena.empty_scan(config.lidar)
        parts = {"body": drive.layout(wheels), "scan": obstacles.layout(config.lidar.rays)}
        state = Population({**parts, "room": arena.LAYOUT, **scalars("linear_mps angular_radps")})
        state.fill({"body": drive.constants(config.body, wheels, seed, config.dt_s)})
        walls_m = arena.constants(room, config.body)
        state.fill({"room": walls_m if room.walls else dict.fromkeys(walls_m, math.inf)})
        state.fill({"scan": obstacles.geometry(self._empty_scan, config)})
        self._advance, self._cast = state.bind(_advance), state.bind(_scan)
        self._body = [state.view(f"body.{name}") for name in _BODY]
        self._asked = state.view("linear_mps"), state.view("angular_radps")
        self._touched, self._ranges_m = state.view("room.touched"), state.view("scan.ranges_m")
        self._body[2][0] = math.remainder(heading_rad / math.tau, 1)
        self.touches_wall = self.touched_wall = False  # Now, and ever.
        self._locate()

    def _locate(self) -> None:
        x_m, y_m, heading_turn, left_mps, right_mps = (value.item() for value in self._body)
        twist = Twist(
            (left_mps + right_mps) / 2, (right_mps - left_mps) / self._config.body.track_m
        )
        self.odometry = Odometry(x_m, y_m, heading_turn * math.tau, twist)
        self.place_m, self.facing = complex(x_m, y_m), cmath.rect(1, heading_turn * math.tau)

    def readings(self) -> dict[str, Any]:
        readings: dict[str, Any] = {ODOMETRY_TOPIC: self.odometry}
        if self._config.lidar.fitted and self._ticks % self._config.ticks_per_scan == 0:
            self._cast()
            readings[SCAN_TOPIC] = self._empty_scan._replace(ranges_m=self._ranges_m.copy())
        return readings

    def advance(self, command: Twist) -> None:
        self._asked[0][0], self._asked[1][0] = command
        self._advance()
        self._ticks += 1
        self.touches_wall = bool(self._touched.item())
        self.touched_wall |= self.touches_wall
        self._locate()
