"""The rays and walls that equations skip change no byte of what the gate or a brain gets."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bbd_controller.core.config import changed
from bbd_controller.kernels import uncompiled
from bbd_controller.kernels.compiler import equation
from bbd_controller.kernels.lanes import fma, where
from bbd_controller.kernels.numerics import larger, sin_cos, smaller, wrap
from bbd_controller.kernels.population import Population, scalars
from bbd_controller.kernels.tables import read
from bbd_controller.safety import obstacles
from bbd_controller.sim import arena, lidar, segments, walls
from bbd_controller.sim.differential_drive import DifferentialDrive
from bbd_controller.sim.settings import Arena, Conditions
from tests.support.helpers import phonotaxis

RAYS, SIDES = 90, 8
CONFIG = phonotaxis(f"lidar.rays={RAYS}").config


@equation
def _add_wall(world, pose, line, counts):
    x_m, y_m, sin, cos = pose
    east_m, north_m = line[0] - x_m, line[1] - y_m
    p_x, p_y = fma(east_m, cos, north_m * sin), fma(north_m, cos, -east_m * sin)
    east_m, north_m = east_m + line[2], north_m + line[3]
    q_x, q_y = fma(east_m, cos, north_m * sin), fma(north_m, cos, -east_m * sin)
    cross_m2 = fma(p_x, q_y, -p_y * q_x)
    scale = where(counts & (abs(cross_m2) > 1e-5), 1 / cross_m2, 0)
    for ray in range(RAYS):
        ahead, left = (
            read(world.lidar.directions, 2 * ray),
            read(world.lidar.directions, 2 * ray + 1),
        )
        a = fma(q_y * scale, ahead, -q_x * scale * left)
        b = fma(-p_y * scale, ahead, p_x * scale * left)
        before = world.plain_m[ray]
        world.plain_m[ray] = where(smaller(a, b) >= -1e-6, larger(a + b, before), before)


@equation
def _cast_every_ray_at_every_wall(world):
    body, scan, own = world.body, world.scan, world.segments
    sin, cos = sin_cos(body.heading_turn)
    x_m = fma(scan.forward_m, cos, body.x_m) - scan.left_m * sin
    y_m = fma(scan.forward_m, sin, body.y_m) + scan.left_m * cos
    for n in range(SIDES):
        line = own.x_m[n], own.y_m[n], own.along_x_m[n], own.along_y_m[n]
        _add_wall(world, (x_m, y_m, sin, cos), line, scan.max_m > 0)
    for n in range(world.walls.count):
        east_m, north_m = walls.offset(world.walls, n, x_m, y_m)
        in_range = fma(east_m, east_m, north_m * north_m) <= scan.max_m * scan.max_m
        _add_wall(world, (x_m, y_m, sin, cos), walls.line(world.walls, n), in_range)
    for ray in range(RAYS):
        sin, cos = sin_cos(wrap(fma(scan.step_turn, ray, scan.first_turn + body.heading_turn)))
        range_m = smaller(1 / world.plain_m[ray], arena.room_range_m(world, x_m, y_m, sin, cos))
        range_m = where(range_m > scan.max_m, math.inf, range_m)
        world.plain_m[ray] = where(range_m < scan.min_m, -math.inf, range_m)


@equation
def _scan(world):
    lidar.cast_rays(world)
    for entry in range(obstacles.entries(world.scan)):
        world.is_return[entry] = where(obstacles.hit(world.scan, entry)[2], 1, 0)
        world.ray[entry] = obstacles.ray_of(world.scan, entry)


@equation
def _look_and_move(world):
    body = world.body
    sin, cos = sin_cos(body.heading_turn)
    x_m, y_m = body.x_m, body.y_m
    world.ahead_m = walls.shorten_ray(world.walls, x_m, y_m, sin, cos, world.ahead_m)
    body.x_m, body.y_m = x_m + 0.05 * cos, y_m + 0.05 * sin
    walls.keep_off(world.walls, body, x_m, y_m)


def scattered(seed, count, config=CONFIG, agents=40):
    """Return agents among `count` walls that lie in a chain, each with two boxes of its own."""
    random = np.random.default_rng(seed)
    corners_m = (np.cumsum(random.normal(0, 0.4, (count + 1, 2)), axis=0) + 5) % 10 - 5
    room = Arena(
        walls=True, length_m=12, width_m=9, segments=np.hstack([corners_m[:-1], corners_m[1:]])
    )
    conditions = Conditions(room, seen_segments=SIDES)
    own = {**dict.fromkeys(("plain_m", "is_return", "ray"), (RAYS,)), **scalars("ahead_m")}
    state = Population({**DifferentialDrive.layout(config, conditions), **own}, agents)
    state.fill(DifferentialDrive.values(config, conditions, np.arange(agents)))
    x_m, y_m, heading_turn = random.uniform(-1, 1, (3, agents)) * [[5.87], [4.37], [0.5]]
    centre_m = x_m + 1j * y_m + random.normal(0, 1.5, (2, agents, 2)).view(complex)[..., 0]
    boxes = segments.rectangles(centre_m, 0.6 + 0.3j, random.uniform(0, 3, (2, agents)))
    pose = {"x_m": x_m, "y_m": y_m, "heading_turn": heading_turn}
    state.fill({"body": pose, "segments": boxes, "ahead_m": random.uniform(0.1, 3, agents)})
    return state


def with_horizon(config, horizon_m):
    return DifferentialDrive.with_horizon(config, Conditions(seen_segments=SIDES), horizon_m)


def scans_m(state):
    """Return (rays, agents) returns as the gate reads them, or inf; and the plain scan."""
    state.bind(_scan)()
    state.bind(_cast_every_ray_at_every_wall)()
    found_m, (entry, agent) = (
        np.full((RAYS, state.agents), np.inf, "f4"),
        state["is_return"].nonzero(),
    )
    found_m[state["ray"][entry, agent].astype(int), agent] = state["scan.ranges_m"][entry, agent]
    return found_m, state["plain_m"]


def within(ranges_m, config, horizon_m):
    mount = config.lidar.mount
    ways = np.exp(1j * mount.bearing_rad(np.arange(RAYS) * math.tau / RAYS))[:, None]
    ends_m = (
        complex(mount.forward_m, mount.left_m) + np.nan_to_num(ranges_m, posinf=99, neginf=0) * ways
    )
    return (abs(ends_m) <= horizon_m) | (ranges_m == -np.inf)


lidars = st.fixed_dictionaries(
    {
        "lidar.forward_m": st.sampled_from([0, -0.032, 0.1, 0.4]),
        "lidar.left_m": st.sampled_from([0, 0.05]),
        "lidar.yaw_rad": st.floats(-7, 7),
        "lidar.upside_down": st.booleans(),
        "lidar.min_range_m": st.sampled_from([0, 0.12, 0.45]),
    }
)


@settings(max_examples=30)
@given(st.integers(0, 2**32), st.sampled_from([1, 30, 70, 300]), lidars)
def test_a_whole_scan_is_that_of_every_ray_against_every_wall(seed, count, changes):
    found_m, plain_m = scans_m(scattered(seed, count, changed(CONFIG, changes, "test")))
    assert found_m.tobytes() == plain_m.tobytes()


@settings(max_examples=150)
@given(st.integers(0, 2**32), st.sampled_from([1, 5, 40]), lidars, st.floats(0.33, 1))
def test_a_scan_with_a_horizon_has_every_return_within_it(seed, count, changes, horizon_m):
    config = changed(CONFIG, changes, "test")
    state = scattered(seed, count, config, agents=6)  # One wide fan makes all scans whole.
    state.fill(with_horizon(config, horizon_m))
    found_m, plain_m = scans_m(state)
    is_near = within(plain_m, config, horizon_m)
    assert found_m[is_near].tobytes() == plain_m[is_near].tobytes()
    assert not within(found_m, config, horizon_m)[~is_near].any()


def test_the_gates_horizon_leaves_out_most_rays():
    state = scattered(0, 1, agents=4)
    pose = {"x_m": [0, 5.7, 5.7, -5.7], "y_m": [-3, 0, 0, -4.2], "heading_turn": [0, 0, 0.25, 0]}
    state.fill({"body": pose, "segments": {"x_m": 100}, **with_horizon(CONFIG, 0)})
    found_m, plain_m = scans_m(state)
    is_near = within(plain_m, CONFIG, 0.325)
    assert found_m[is_near].tobytes() == plain_m[is_near].tobytes()
    assert is_near.any(axis=0).tolist() == [False, True, True, True]
    assert RAYS - state["scan.left_out"] == pytest.approx([0, 11, 13, 38], abs=3)


@settings(max_examples=30)
@given(st.integers(0, 2**32), st.integers(32, 1000))
def test_groups_of_walls_change_no_range_and_no_collision(seed, count):
    results = []
    for changes in {}, {"walls": {"boxes": 0}}:
        (state := scattered(seed, count, agents=8)).fill(changes)
        state.bind(_look_and_move)()
        results.append([state[name].tobytes() for name in ("ahead_m", "body.x_m", "body.y_m")])
    assert results[0] == results[1]


def test_a_scan_with_a_horizon_is_the_same_uncompiled():
    compiled, plain = (scattered(3, 40, agents=3) for _ in range(2))
    for state in compiled, plain:
        state.fill(with_horizon(CONFIG, 0.8))
    compiled.bind(_scan)()
    uncompiled.run(_scan, plain.blocks)
    assert compiled["is_return"].any()
    assert compiled["scan.left_out"].all()
    assert compiled["scan.ranges_m"].tobytes() == plain["scan.ranges_m"].tobytes()
