"""MuJoCo's body, against the kinematic one and against geometry."""

import math

import numpy as np
import pytest

from bbd_controller.core.scene import Handle
from bbd_controller.core.signals import SCAN_TOPIC, STILL, Twist
from bbd_controller.runtime.configure import configure
from bbd_controller.sim.bodies import make_body
from bbd_controller.sim.settings import Arena, Conditions
from tests.support.physics import needs_mujoco

pytestmark = needs_mujoco
ROOM = Arena(walls=True, length_m=3, width_m=2, margin_m=0)
AHEAD = Twist(0.15, 0.0)


def make(physics="mujoco", robot="sim:turtlebot3", seed=0, objects=()):
    config = configure("preference", None, [f"physics={physics}"], robot).config
    body = make_body(config, Conditions(ROOM), seed)
    body.arrange(objects)
    return body, config


def drive(body, config, twist, duration_s):
    for _ in range(round(duration_s * config.rate_hz)):
        body.drive(twist)
    return body.odometry


def cube(contact, size_m=0.3, x_m=0.6):
    return Handle("cube", x_m, 0.0, size_m, (1, 1, 1), None, "cube", contact=contact)


@pytest.mark.parametrize("robot", ["sim", "sim:turtlebot3", "sim:turtlebot4", "sim:arduino"])
def test_it_follows_an_arc_as_the_kinematic_body_does_and_then_rests(robot):
    (ideal, _), (body, config) = make("kinematic", robot), make("mujoco", robot)
    for each in (ideal, body):
        drive(each, config, Twist(0.1, 0.4), 5)
    assert abs(body.place_m - ideal.place_m) < 0.03
    assert body.odometry.heading_rad == pytest.approx(2, abs=0.1)
    assert body.odometry.twist == pytest.approx(Twist(0.1, 0.4), rel=0.05)
    assert drive(body, config, STILL, 1).twist == STILL


@pytest.mark.parametrize("twist", [Twist(0.2, 0), Twist(0, 0, 0.15), Twist(0.1, 0.4, -0.1)])
def test_rollers_of_mecanum_wheels_take_it_where_the_kinematic_body_goes(twist):
    (ideal, _), (body, config) = (make(each, "sim:mecanum") for each in ("kinematic", "mujoco"))
    for each in (ideal, body):
        drive(each, config, twist, 4)
    assert abs(body.place_m - ideal.place_m) < 0.03
    assert body.odometry.heading_rad == pytest.approx(ideal.odometry.heading_rad, abs=0.06)
    assert body.odometry.twist == pytest.approx(twist, abs=0.02)
    body.arrange([cube("fixed", x_m=-1)])  # The model is built anew.
    assert abs(drive(body, config, twist, 0.1).twist.travel_mps - twist.travel_mps) < 0.02
    assert drive(body, config, STILL, 4).twist == STILL


def test_wall_stops_a_base_that_travels_sideways():
    body, config = make(robot="sim:mecanum")
    assert drive(body, config, Twist(0, 0, 0.2), 6).y_m == pytest.approx(0.85, abs=0.01)
    assert body.touches_wall


def test_seed_decides_how_the_motors_respond():
    first, again, other = (drive(*make(seed=seed), AHEAD, 0.5).x_m for seed in (1, 1, 2))
    assert first == again != other


def test_wall_stops_it_and_is_felt_until_it_backs_off():
    body, config = make()
    assert not body.touched_wall
    assert drive(body, config, AHEAD, 12).x_m == pytest.approx(1.5 - config.body.radius_m, abs=0.01)
    assert (body.touches_wall, body.is_bumped) == (True, True)
    drive(body, config, Twist(-0.1, 0), 1)
    assert (body.touches_wall, body.is_bumped, body.touched_wall) == (False, False, True)


def test_fixed_object_stops_it_and_one_without_contact_does_not():
    body, config = make(objects=[cube("fixed")])
    assert drive(body, config, AHEAD, 5).x_m == pytest.approx(0.45 - config.body.radius_m, abs=0.01)
    assert (body.is_bumped, body.touched_wall) == (True, False)
    assert drive(*make(objects=[cube("none")]), AHEAD, 5).x_m > 0.7


def test_loose_object_is_pushed_and_not_felt():
    block = cube("loose", 0.06, 0.3)
    body, config = make(objects=[block])
    assert body.pushed([block]) == []
    drive(body, config, AHEAD, 2)
    (moved,) = body.pushed([block])
    assert moved.x_m == pytest.approx(body.odometry.x_m + config.body.radius_m + 0.03, abs=0.01)
    assert moved.x_m > 0.4
    assert not body.is_bumped


def test_lidar_sees_the_walls_as_the_kinematic_one_does():
    scans = []
    for physics in ("kinematic", "mujoco"):
        body, _ = make(physics)
        body.turn_to(0.7)
        body.arrange([])
        scans.append(body.sense()[SCAN_TOPIC])
    assert scans[0][1:] == scans[1][1:]
    assert np.isfinite(scans[0].ranges_m).all()
    np.testing.assert_allclose(scans[1].ranges_m, scans[0].ranges_m, atol=1e-3)


def test_lidar_sees_a_tall_object_where_it_is_moved_to_and_misses_a_low_one():
    def ahead_m(*objects):
        body.arrange(objects)
        return body.sense()[SCAN_TOPIC].ranges_m[0] + config.lidar.forward_m

    body, config = make()
    assert config.lidar.yaw_rad % math.tau == 0
    assert ahead_m(cube("fixed")) == pytest.approx(0.45, abs=1e-3)
    assert ahead_m(cube("fixed", x_m=1.0)) == pytest.approx(0.85, abs=1e-3)
    assert ahead_m(cube("fixed", 0.1)) == pytest.approx(1.5, abs=1e-3)
