"""An innate reflex that takes the robot round what blocks it. Meanwhile the brain is held.

The robot turns away until it is free, and drives an arc back towards the obstacle; each time it is
blocked it turns away again. So it follows the obstacle's edge until it has its first heading again
(Pledge's rule). If it has gone a set distance first, as along a wall, it steps out into the open,
where the brain has room to turn. It knows nothing of the beacon.
"""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

from bbd_controller.adapters.wheels import Wheels, steer
from bbd_controller.core.brain import Signals
from bbd_controller.core.robot import MAX_RAYS
from bbd_controller.core.run_config import TickConfig
from bbd_controller.core.scene import is_near
from bbd_controller.core.signals import (
    BUMPER_TOPIC,
    ODOMETRY_TOPIC,
    SCAN_TOPIC,
    STILL,
    Odometry,
    Scan,
    Twist,
)
from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.lanes import Lanes, any_lane, fma, sqrt, where
from bbd_controller.kernels.numerics import larger, smaller, wrap
from bbd_controller.kernels.population import Layout, is_on, scalars
from bbd_controller.safety import obstacles

_LEFT = 1.0
_AWAY_TURN = 1 / 6  # After a bump or a stall, and to leave the edge.
_BACK_M, _BACKING_SHARE = 0.06, 0.5  # After a bump; of the cruising speed.
_STALL_S, _STALLED_SHARE = 2.0, 0.04  # For this long, it makes under this share of its speed.
_BUMPED_STALL_S = 0.5  # A bumper that stays pressed leaves less doubt.
# In units of the distance from the axle at which the gate blocks.
_ARC_RADIUS, _FIRST_LENGTH, _LONGEST, _NEARBY, _STEP_OUT = 1.2, 1, 8, 3, 1

_STATE = (
    "in_control linear_mps angular_radps",  # Its request.
    "seen_side was_bumped x_m y_m heading_turn",  # What it last sensed.
    "asked_mps pushed_s",  # The last request's speed, and how long that has had no effect.
    "side length_m left_m",  # The way that it turns off, and how far it follows the edge.
    "turned goal_turn turning_s",  # `turned` is in turns from the first heading.
    "crossed_m backing_m",  # How far it may back, and has yet to.
)
_PLACES = "anchor_x_m anchor_y_m end_x_m end_y_m"  # Where it last moved to, and last let go.


def _values(config: TickConfig) -> dict[str, float]:
    body, limits = config.body, config.limits
    cruise_mps = min(body.top_speed_mps, limits.linear_mps)
    reach_m = body.radius_m + limits.clearance_m
    turning_radps = min(body.top_speed_mps / body.track_m, limits.angular_radps / 2)
    return {
        "dt_s": config.dt_s,
        "cruise_mps": cruise_mps,
        "turning_radps": turning_radps,
        "arc_radps": cruise_mps / (_ARC_RADIUS * reach_m),
        "half_turn_s": math.pi / turning_radps,
        "first_m": _FIRST_LENGTH * reach_m,
        "longest_m": _LONGEST * reach_m,
        "nearby_m": _NEARBY * reach_m,
        "step_out_m": _STEP_OUT * reach_m,
        "pushing_mps": body.top_speed_mps / 4,  # A slower request need not move the robot.
        "stuck_m": _STALLED_SHARE * cruise_mps * _STALL_S,
        **dict.fromkeys(" ".join(_STATE).split(), 0.0),
        **dict.fromkeys(_PLACES.split(), math.nan),
    }


@equation
def _is_within(x_m: Lanes, y_m: Lanes, radius_m: Lanes) -> Any:
    return fma(x_m, x_m, y_m * y_m) < radius_m * radius_m


@equation
def _look(reflex: Block, scan: Block) -> None:
    """Set `seen_side` to the way to turn from the nearest point that blocks the way, or to 0."""
    reflex.seen_side, nearest_m2 = 0, scan.reach_m + math.inf
    for entry in range(obstacles.entries(scan)):
        if obstacles.may_block(scan, entry):
            x_m, y_m, is_obstacle, _ = obstacles.locate(scan, entry)
            square_m2 = fma(x_m, x_m, y_m * y_m)
            is_nearest = is_obstacle & (x_m > 0) & (square_m2 < nearest_m2)
            nearest_m2 = where(is_nearest, square_m2, nearest_m2)
            reflex.seen_side = where(is_nearest, where(y_m > 0, -_LEFT, _LEFT), reflex.seen_side)


@equation
def _is_stalled(reflex: Block, body: Block, is_bumped: Any) -> Any:
    """Whether it has asked to travel and has not, as when the gate heeds a sonar or a cliff."""
    x_m, y_m = body.x_m - reflex.anchor_x_m, body.y_m - reflex.anchor_y_m
    has_moved = ~_is_within(x_m, y_m, reflex.stuck_m)
    reflex.anchor_x_m = where(has_moved, body.x_m, reflex.anchor_x_m)
    reflex.anchor_y_m = where(has_moved, body.y_m, reflex.anchor_y_m)
    step_s = where(is_bumped, reflex.dt_s * (_STALL_S / _BUMPED_STALL_S), reflex.dt_s)
    pushed_s = reflex.pushed_s + where(reflex.asked_mps > 0, step_s, -step_s)
    pushed_s = where(abs(reflex.asked_mps) > reflex.pushing_mps, pushed_s, reflex.pushed_s)
    is_stalled = ~has_moved & (abs(pushed_s) > _STALL_S)
    reflex.pushed_s = where(has_moved | is_stalled, 0, pushed_s)
    return is_stalled


@equation
def _begin(reflex: Block, body: Block, begins: Any) -> None:
    """Blocked again nearby, it goes the same way twice as far; after the longest, the other way."""
    is_again = _is_within(body.x_m - reflex.end_x_m, body.y_m - reflex.end_y_m, reflex.nearby_m)
    goes_on = is_again & (reflex.length_m < reflex.longest_m)
    side = where(is_again, -reflex.side, where(reflex.seen_side == 0, _LEFT, reflex.seen_side))
    side = where(goes_on, reflex.side, side)
    length_m = where(goes_on, 2 * reflex.length_m, reflex.first_m)
    reflex.side = where(begins, side, reflex.side)
    reflex.length_m = where(begins, length_m, reflex.length_m)
    reflex.left_m = where(begins, length_m, reflex.left_m)
    reflex.turned = where(begins, 0, reflex.turned)
    reflex.goal_turn = where(begins, -math.inf, reflex.goal_turn)


@equation
def _follow(reflex: Block, is_active: Any, is_hit: Any, must_turn: Any) -> None:
    """Back off, turn away, drive on or let go: the first of those that is due."""
    # It backs only as far as it has driven forwards since, so a loose bumper cannot keep it going.
    backing_m = reflex.backing_m - _BACKING_SHARE * reflex.cruise_mps * reflex.dt_s
    reflex.backing_m = where(is_hit, larger(backing_m, reflex.crossed_m), backing_m)
    reflex.crossed_m = where(is_hit, 0, reflex.crossed_m)
    # Only the lidar says when the way is free. Otherwise it turns by a set angle.
    goal_turn = where(is_hit | must_turn, reflex.turned + _AWAY_TURN, reflex.goal_turn)
    is_overdue = reflex.turning_s > reflex.half_turn_s  # Hemmed in, or the odometry is stuck.
    is_short = (reflex.turned < goal_turn) & ~is_overdue
    reflex.goal_turn = where(is_short, goal_turn, -math.inf)
    backs, turns = reflex.backing_m > 0, (abs(reflex.seen_side) > 0) | is_short
    reflex.turning_s = where(is_active & turns & ~backs, reflex.turning_s + reflex.dt_s, 0)
    is_done = (reflex.turned <= 0) | (reflex.left_m <= -reflex.step_out_m)
    reflex.in_control = where(is_active & (backs | turns | ~is_done), 1, 0)
    # Once overdue it asks to drive too: the gate refuses, and tells the operator why.
    share = where(backs, -_BACKING_SHARE, where(turns & ~is_overdue, 0, 1))
    reflex.linear_mps = share * reflex.cruise_mps
    arc_radps = where(reflex.left_m > 0, -reflex.arc_radps, 0)
    radps = where(backs, 0, where(turns, reflex.turning_radps, arc_radps))
    reflex.angular_radps = reflex.side * radps
    asked_mps = where(backs | turns, 0, 2 * reflex.pushing_mps)
    reflex.asked_mps = where(is_active, asked_mps, reflex.asked_mps)


@equation
def _react(reflex: Block, body: Block, bumper: Lanes) -> None:
    is_bumped, is_seen, was_active = bumper > 0, abs(reflex.seen_side) > 0, reflex.in_control > 0
    is_stalled = _is_stalled(reflex, body, is_bumped)
    begins = ~was_active & (is_stalled | ((is_bumped | is_seen) & (reflex.asked_mps > 0)))
    is_active = was_active | begins
    x_m, y_m = body.x_m - reflex.x_m, body.y_m - reflex.y_m
    step_m = sqrt(fma(x_m, x_m, y_m * y_m))
    crossed_m = smaller(reflex.crossed_m + step_m, _BACK_M)
    is_advancing = (reflex.asked_mps > 0) & ~is_bumped
    reflex.crossed_m = where(is_advancing, crossed_m, reflex.crossed_m)
    if any_lane(is_active):
        was_following = was_active & (reflex.left_m > 0)
        reflex.left_m -= step_m
        reflex.turned += reflex.side * wrap(body.heading_turn - reflex.heading_turn)
        if any_lane(begins):
            _begin(reflex, body, begins)
        is_hit = is_active & is_bumped & (reflex.was_bumped == 0)
        _follow(reflex, is_active, is_hit, is_stalled | (was_following & (reflex.left_m <= 0)))
        reflex.end_x_m = where(is_active, body.x_m, reflex.end_x_m)
        reflex.end_y_m = where(is_active, body.y_m, reflex.end_y_m)
    reflex.x_m, reflex.y_m, reflex.heading_turn = body.x_m, body.y_m, body.heading_turn
    reflex.was_bumped = where(is_active, bumper, 0)


@equation
def _react_in_simulation(world: Block) -> None:
    if is_on(world.scan.ranges_m) and world.tick % world.ticks_per_scan == 0:
        _look(world.motor, world.scan)
    _react(world.motor, world.body, world.room.touching + world.segments.touching)


@equation
def _steer_or_detour(world: Block) -> None:
    steer(world)
    reflex, command = world.motor, world.command
    is_active = reflex.in_control > 0
    reflex.asked_mps = where(is_active, reflex.asked_mps, command.linear_mps)
    command.linear_mps = where(is_active, reflex.linear_mps, command.linear_mps)
    command.angular_radps = where(is_active, reflex.angular_radps, command.angular_radps)
    command.sideways_mps = where(is_active, 0, command.sideways_mps)


@equation
def _look_live(live: Block) -> None:
    _look(live.motor, live.scan)


@equation
def _react_live(live: Block) -> None:
    _react(live.motor, live.body, live.bumper)


class Detour(Wheels):
    """Wheels, with the reflex. It uses those of `topics` that the robot has."""

    topics = SCAN_TOPIC, BUMPER_TOPIC, ODOMETRY_TOPIC
    convert, reflex = _steer_or_detour, _react_in_simulation
    live_layout: ClassVar[Layout] = {
        "body": scalars("x_m y_m heading_turn"),
        "bumper": (),
        "scan": obstacles.layout(MAX_RAYS),
    }

    def __init__(self, config: TickConfig, on_robot: bool = False) -> None:
        super().__init__(config.body, _values(config))
        self._config, self._knows_mount = config, config.lidar.mount_known or not on_robot
        self._odometry, self._last = Odometry(0.0, 0.0, 0.0, STILL), STILL
        self._patience_ticks = math.ceil(config.limits.sensor_timeout_s * config.rate_hz)
        self._silent_ticks = self._patience_ticks
        self._geometry: tuple[object, ...] = ()
        self.events: list[dict[str, Any]] = []  # One for each detour.

    def prepare(self) -> None:
        """Compile now, and not in a tick that the gate is waiting for."""
        _ = self._live, self._kernels

    def receive(self, topic: str, reading: Any) -> None:
        if topic == SCAN_TOPIC:
            self._take_scan(reading)
        elif topic == BUMPER_TOPIC:
            self._kernels.bumper[0] = bool(reading)
        elif is_near(*reading[:3]):  # Any other odometry is taken for missing.
            self._odometry, self._silent_ticks = reading, 0

    def _take_scan(self, scan: Scan) -> None:
        """A scan that the gate could not use is left out."""
        rays = len(scan.ranges_m)
        if rays <= MAX_RAYS and (scan.mount or self._knows_mount):
            if (geometry := (rays, *scan[1:])) != self._geometry:
                self._geometry = geometry
                self._state.fill({"scan": obstacles.geometry(scan, self._config)})
            self._kernels.ranges_m[:rays] = scan.ranges_m
            self._kernels.look()

    def react(self) -> Twist | None:
        live, dt_s = self._kernels, self._config.dt_s
        self._silent_ticks += 1
        if self._silent_ticks > self._patience_ticks:  # No odometry: assume that the robot obeys.
            step_m, turn_rad, left_m = (speed * dt_s for speed in self._last)
            self._odometry = self._odometry.moved(turn_rad, step_m, left_m)
        x_m, y_m, heading_rad, _ = self._odometry
        live.pose[0][0], live.pose[1][0], live.pose[2][0] = x_m, y_m, heading_rad / math.tau
        was_active = live.in_control.item()
        live.react()
        if not live.in_control.item():
            return None
        if not was_active:
            self.events.append({"detour": len(self.events) + 1})
        self._last = Twist(live.twist[0].item(), live.twist[1].item())
        return self._last

    def adapt(self, outputs: Signals) -> tuple[Twist, bool]:
        self._last, halted = super().adapt(outputs)
        return self._last, halted

    @cached_property
    def _kernels(self) -> "_Live":
        view, bind = self._state.view, self._state.bind
        return _Live(
            bind(_look_live),
            bind(_react_live),
            view("scan.ranges_m"),
            view("bumper"),
            view("motor.in_control"),
            [view(f"body.{name}") for name in ("x_m", "y_m", "heading_turn")],
            [view(f"motor.{name}") for name in ("linear_mps", "angular_radps")],
        )


class _Live(NamedTuple):
    look: Callable[[], None]
    react: Callable[[], None]
    ranges_m: Any
    bumper: Any
    in_control: Any
    pose: list[Any]
    twist: list[Any]
