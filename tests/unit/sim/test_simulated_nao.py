import math
from importlib.metadata import PackageNotFoundError, files

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from bbd_controller.core import nao
from bbd_controller.core.kinematics import placed
from bbd_controller.core.profile import load_profile
from bbd_controller.core.signals import ODOMETRY_TOPIC, Mark, Twist
from bbd_controller.messages import cdr, conversions
from bbd_controller.runtime.configure import configure
from bbd_controller.sim.nao import SimulatedNao, hand_path_m
from bbd_controller.sim.urdf import describe, joint_mounts
from benchmarks.arms import InMujoco
from tests.support.physics import needs_mujoco

URDF = describe(load_profile("nao"))
THEIR_LINKS = {
    "LHand": "l_gripper",
    "RHand": "r_gripper",
    "LElbowRoll": "LForeArm",
    "RElbowRoll": "RForeArm",
    "top_camera": "CameraTop_frame",
    "bottom_camera": "CameraBottom_frame",
}


def random_poses(count):
    random = np.random.default_rng(0)
    return [{n: random.uniform(*j[:2]) for n, j in nao.JOINTS.items()} for _ in range(count)]


def in_torso(urdf, angles_rad, links):
    """Return each link's place and rotation in the torso's frame, with the hands shut."""
    places_m, turns = urdf.frames(angles_rad | {"LHand": 0, "RHand": 0}, ["torso", *links])
    return places_m[1:] - places_m[0], turns[1:]


@needs_mujoco
def test_our_urdf_agrees_with_qibullets_nao_within_a_millimetre():
    try:
        (path,) = [file for file in files("qibullet") if file.name == "nao.urdf"]
    except PackageNotFoundError:
        pytest.skip("needs `pip install --no-deps qibullet`")
    ours, theirs = InMujoco(URDF), InMujoco(path.read_text())
    for angles_rad in random_poses(200):
        our_m, our_turns = in_torso(ours, angles_rad, THEIR_LINKS)
        their_m, their_turns = in_torso(theirs, angles_rad, THEIR_LINKS.values())
        assert np.linalg.norm(our_m - their_m, axis=1).max() < 1e-3
        assert np.abs(our_turns - their_turns).max() < 1e-3
    for name, joint in nao.JOINTS.items():
        if not name.endswith("Hand"):
            assert ours.model.joint(name).range == pytest.approx(joint[:2])
            assert theirs.model.joint(name).range == pytest.approx(joint[:2], abs=1e-3)


@needs_mujoco
def test_simulation_and_its_transforms_place_each_link_as_the_urdf_does():
    urdf = InMujoco(URDF)
    for angles_rad in random_poses(20):
        expected_m, turns = in_torso(urdf, angles_rad, [*nao.JOINTS, "top_camera", "bottom_camera"])
        frames = [nao.link_frame(name, angles_rad) for name in nao.JOINTS]
        frames += [nao.link_frame(f"{name}_camera", angles_rad) for name in nao.CAMERAS]
        assert np.array(frames)[:, :3, 3] == pytest.approx(expected_m, abs=1e-9)
        assert np.array(frames)[:, :3, :3] == pytest.approx(turns, abs=1e-9)
        sent = {"torso": Rotation.identity()}
        moving = [
            m for m in joint_mounts(nao.MODEL.kinematics, angles_rad) if m.child in nao.JOINTS
        ]
        assert len(moving) == 12
        for mount in moving:
            turn = turns[list(nao.JOINTS).index(mount.child)]
            message = cdr.blank("geometry_msgs/msg/TransformStamped")
            q = conversions.set_transform(message, mount, 0).transform.rotation
            sent[mount.child] = sent[mount.parent] * Rotation.from_quat([q.x, q.y, q.z, q.w])
            assert sent[mount.child].as_matrix() == pytest.approx(turn, abs=1e-9)


def test_servo_lags_by_its_time_constant_and_keeps_to_its_range():
    robot = SimulatedNao(angles_rad={"HeadYaw": 0.0}, servo_lag_s=0.1)
    robot.aim({"HeadYaw": 0.2, "LElbowRoll": 0.0})
    for _ in range(10):
        robot.advance(0.01)
    assert robot.angles_rad["HeadYaw"] == pytest.approx(0.2 * (1 - math.exp(-1)))
    for _ in range(300):
        robot.advance(0.01)
    assert robot.angles_rad["LElbowRoll"] == pytest.approx(-0.0349)


def test_walk_begins_late_both_in_the_simulated_robot_and_in_phonotaxis():
    perfect = ["disturbances.wheel_lag_s=0", "disturbances.wheel_gain=1"]
    setup = configure("phonotaxis", None, perfect, "sim:nao")
    robot, task = SimulatedNao(), setup.make_task(0)
    speeds_mps = []
    for tick in range(40):
        twist = Twist(0.05 * (tick < 10), 0.0)
        robot.walk(twist)
        robot.advance(0.05)
        task.advance(twist, False)
        speeds_mps.append((robot.odometry.twist[0], task.sense()[ODOMETRY_TOPIC].twist[0]))
    expected_mps = [0] * 16 + [0.05] * 10 + [0] * 14
    assert np.transpose(speeds_mps) == pytest.approx(np.array([expected_mps] * 2))


@pytest.mark.parametrize("yaw_rad", [0.0, 0.3])
def test_camera_shows_a_ball_where_geometry_puts_it_and_a_nearer_one_before_it(yaw_rad):
    robot = SimulatedNao(angles_rad={"HeadYaw": yaw_rad})
    x_m, y_m, z_m = robot.camera_frame()[:3, 3]
    red = Mark(x_m + 0.5, y_m + 0.1, 0.06, (1.0, 0.0, 0.0), z_m)
    rows, columns = np.nonzero((robot.see([red]) == (255, 0, 0)).all(axis=2))
    focal_px = 160 / math.tan(nao.VIEW_RAD[0] / 2)
    left_rad = math.atan2(0.1, 0.5) - yaw_rad
    assert columns.mean() == pytest.approx(159.5 - focal_px * math.tan(left_rad), abs=1)
    assert rows.mean() == pytest.approx(119.5 - focal_px * 0.0209, abs=1)
    green = Mark(x_m + 0.25, y_m + 0.05, 0.06, (0.0, 1.0, 0.0), z_m)
    assert not (robot.see([green, red]) == (255, 0, 0)).all(axis=2).any()
    assert np.array_equal(robot.see([red._replace(x_m=-0.5)]), robot.see([]))


def test_sonars_find_the_wall_on_their_own_side():
    robot = SimulatedNao()
    assert robot.sonars_m([(0.55, -2), (0.55, 2)]) == pytest.approx((0.5, 0.5), abs=0.01)
    left_m, right_m = robot.sonars_m([(-2, 0.3), (2, 0.3)])
    assert (left_m, right_m) == (pytest.approx(0.3 / math.sin(0.349 + 1.047 / 2)), math.inf)


def test_a_hands_path_is_its_frame_at_each_tick():
    robot, random, readings, expected_m = (
        SimulatedNao((0.3, -0.2, 1.0)),
        np.random.default_rng(0),
        [],
        [],
    )
    robot.walk(Twist(0.05, 0.2), delay_s=0)
    for _ in range(20):
        robot.place(dict(zip(nao.RIGHT_ARM[:4], random.uniform(-1, 1, 4), strict=True)))
        robot.advance(0.1)
        readings.append(robot.readings())
        x_m, y_m, heading_rad, _ = robot.odometry
        torso = placed((x_m, y_m, nao.TORSO_HEIGHT_M), 2, heading_rad)
        expected_m.append((torso @ nao.link_frame("RHand", robot.angles_rad))[:3, 3])
    np.testing.assert_array_equal(hand_path_m("RHand", readings), expected_m)
