"""The walls of `arena.segments`: solid, and seen by the lidar, in either physics."""

import math

import numpy as np
import pytest

from bbd_controller.core.config import Settings, changed, flatten, validate
from bbd_controller.core.errors import UserError
from bbd_controller.core.signals import SCAN_TOPIC, Twist
from bbd_controller.kernels.compiler import equation
from bbd_controller.kernels.numerics import sin_cos
from bbd_controller.sim import arena, walls
from bbd_controller.sim.bodies import make_body
from bbd_controller.sim.differential_drive import DifferentialDrive
from bbd_controller.sim.settings import Arena, Conditions
from tests.support.helpers import phonotaxis
from tests.support.lidar import true_ranges_m
from tests.support.physics import needs_mujoco

PHYSICS = "kinematic", pytest.param("mujoco", marks=needs_mujoco)
WEDGE = Arena(segments=[[-1, -1, 2, 0], [2, 0, -1, 1], [-1, 1, -1, -1]])


@pytest.mark.parametrize("physics", PHYSICS)
@pytest.mark.parametrize("mount", ["lidar.yaw_rad=0", "lidar={yaw_rad: 1, upside_down: true}"])
def test_lidar_reads_the_distances_to_random_walls_and_the_room(physics, mount):
    config, random = phonotaxis(f"physics={physics}", mount).config, np.random.default_rng(0)
    room = Arena(walls=True, segments=random.uniform(-4, 4, (12, 4)))
    body = make_body(config, Conditions(room), 0)
    for x_m, y_m, heading_rad in random.uniform(-2.5, 2.5, (10, 3)):
        body.move_to(complex(x_m, y_m))
        body.turn_to(heading_rad)
        body.arrange([])
        found_m = body.sense()[SCAN_TOPIC].ranges_m
        true_m = true_ranges_m(arena.scenery(room).ends_m, body.odometry, config.lidar)
        # MuJoCo's walls are 2 mm thick, which a glancing ray shows.
        close = np.isclose(found_m, true_m, atol=1e-3 if physics == "kinematic" else 0.02)
        assert close.mean() > (0.995 if physics == "kinematic" else 0.95)


@equation
def _look_ahead(world):
    sin, cos = sin_cos(world.body.heading_turn)
    x_m, y_m = world.body.x_m, world.body.y_m
    world.ahead_m = walls.shorten_ray(world.walls, x_m, y_m, sin, cos, x_m * 0 + 10)


def test_no_ray_escapes_through_a_corner():
    body = DifferentialDrive(
        phonotaxis("lidar.forward_m=0").config, Conditions(WEDGE), 0, {"ahead_m": ()}
    )
    look = body.state.bind(_look_ahead)
    for x_m, y_m in np.random.default_rng(0).uniform(-0.3, 0.3, (200, 2)):
        body.move_to(complex(x_m, y_m))
        body.turn_to(math.atan2(-y_m, 2 - x_m))
        look()
        found_m = body.sense()[SCAN_TOPIC].ranges_m[0], body.state["ahead_m"].item()
        assert found_m == pytest.approx([math.hypot(2 - x_m, y_m)] * 2, abs=1e-3)


@pytest.mark.parametrize(
    ("physics", "speed_mps"),
    [("kinematic", 0.2), ("kinematic", 5), pytest.param("mujoco", 0.2, marks=needs_mujoco)],
)
def test_body_that_drives_into_a_sharp_corner_stays_inside(physics, speed_mps):
    config = phonotaxis(f"physics={physics}", "rate_hz=10", "limits.linear_mps=5").config
    body = make_body(config, Conditions(WEDGE), 0)
    body.turn_to(0.1)
    assert not body.touched_wall
    for _ in range(120):
        body.arrange([])
        body.drive(Twist(speed_mps, 0))
    assert body.touches_wall
    assert body.touched_wall
    inside_m = (2 - body.odometry.x_m - 3 * abs(body.odometry.y_m)) / math.sqrt(10)
    assert inside_m == pytest.approx(config.body.radius_m, abs=0.01)


def test_config_may_give_its_arena_default_walls_and_a_user_may_remove_them():
    class Config(Settings):
        arena: Arena = WEDGE

    usual = validate({}, Config)
    assert (usual.arena, flatten(usual, defaults=False)) == (WEDGE, {})
    bare = changed(usual, {"arena.segments": []}, "")
    assert not validate(flatten(bare, defaults=False), Config).arena.has_walls


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("[0, 0, 1, 1]", "a list of walls, each"),
        ("[[0, 0, 1]]", "a list of walls, each"),
        ("[[0, 0, 1, one]]", "a list of walls, each"),
        ("[[0, 0, 1, nan]]", "within 1000"),
        ("[[1, 1, 1, 1]]", "two different ends"),
        ("[[-1, -1, 1, -1], [1, -1, 0, 1], [0, 1, -1, -1]]", "too little room for a start"),
    ],
)
def test_walls_that_cannot_be_used_are_named(typed, message):
    with pytest.raises(UserError, match=message):
        phonotaxis(f"arena.segments={typed}")
