"""An arm in MuJoCo, and our forward kinematics against MuJoCo's."""

import math
import re
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bbd_controller.core.errors import UserError
from bbd_controller.core.signals import STILL
from bbd_controller.sim.arm import Arm
from bbd_controller.sim.settings import Conditions
from benchmarks.arms import InMujoco
from tests.support.physics import needs_mujoco
from tests.support.urdfs import joint_model, poses, urdfs

pytestmark = needs_mujoco
DT_S = 0.02


def arms(model):
    from bbd_controller.sim.mujoco.arm import MujocoArm

    config = SimpleNamespace(joint_model=model, dt_s=DT_S)
    return MujocoArm(config, Conditions(), 0), Arm(config, Conditions(), 0)


def lever(mass_kg, effort_nm):
    """A mass on a level bar of 0.5 m."""
    moment = mass_kg / 1e4
    inertia = f'ixx="{moment}" iyy="{moment}" izz="{moment}" ixy="0" ixz="0" iyz="0"'
    return joint_model(f"""<robot name="lever"><link name="world"/>
      <link name="bar"><inertial>
        <origin xyz="0.5 0 0"/><mass value="{mass_kg}"/><inertia {inertia}/></inertial></link>
      <joint name="lift" type="revolute"><parent link="world"/><child link="bar"/>
        <axis xyz="0 1 0"/><limit lower="-2" upper="2" velocity="100" effort="{effort_nm}"/>
      </joint></robot>""")


def lift_rad(arm, ticks):
    for _ in range(ticks):
        arm.drive(STILL)
    return arm.sense()["joint_states"]["lift"]


@settings(max_examples=50)
@given(urdfs(), st.data())
def test_forward_kinematics_agree_with_mujocos(urdf, data):
    model = joint_model(urdf)
    apart_m, apart_rad = InMujoco(urdf).errors(model.kinematics, data.draw(poses(model)))
    assert apart_m < 1e-6
    assert apart_rad < 1e-6


@settings(max_examples=40)
@given(urdfs(), st.data())
def test_any_arm_tracks_the_kinematic_one_and_its_mimic_joints_follow(urdf, data):
    model = joint_model(re.sub(r'effort="\d+"', 'effort="0"', urdf))
    (real, ideal), start, goal = arms(model), data.draw(poses(model)), data.draw(poses(model))
    real.place(start), ideal.place(start)
    for tick in range(40):
        reach = {n: 0.5 * DT_S * min(tick, 20) * j.per_rad for n, j in model.joints.items()}
        for arm in (real, ideal):
            arm.aim({n: np.clip(goal[n], at - reach[n], at + reach[n]) for n, at in start.items()})
            arm.drive(STILL)
        measured, expected = (arm.sense()["joint_states"] for arm in (real, ideal))
        for name, joint in model.joints.items():
            assert abs(measured[name] - expected[name]) < 0.03 * joint.per_rad
        for name, joint in model.kinematics.joints.items():
            if joint.mimic:
                follows = model.kinematics.position(joint, measured)
                assert real.data.joint(name).qpos.item() == pytest.approx(follows, abs=1e-3)
    assert not real.data.warning.number.any()


@pytest.mark.parametrize("mass_kg", [0.05, 200])
def test_arm_of_any_weight_sags_a_little_and_its_servo_carries_it(mass_kg):
    arm, _ = arms(lever(mass_kg, 0))
    assert lift_rad(arm, 25) == pytest.approx(0.002, rel=0.01)
    assert arm.data.actuator_force.item() == pytest.approx(-mass_kg * 9.81 * 0.5, rel=1e-3)


def test_servo_that_is_too_weak_for_a_pose_lets_the_arm_fall_to_its_stop():
    model = lever(2, 5)
    model.rest["lift"] = -1.5  # Nearly upright.
    arm, _ = arms(model)
    assert lift_rad(arm, 25) == pytest.approx(-1.5, abs=0.002)
    arm.place({"lift": 0})
    assert lift_rad(arm, 0) == 0
    fallen_rad = [lift_rad(arm, 1) for _ in range(100)]
    assert math.acos(5 / 9.81) < max(fallen_rad) < 2.02


def test_arm_that_cannot_hold_itself_up_is_refused_by_the_joints_name():
    with pytest.raises(UserError, match=r"joint lift needs 9\.81 N m .* effort in the URDF is 5"):
        arms(lever(2, 5))
