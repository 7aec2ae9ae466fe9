"""Builds MuJoCo's model of an arm from its URDF, with servos that are sized to its links."""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple
from xml.etree import ElementTree

import mujoco
import numpy as np

from bbd_controller.core.errors import UserError
from bbd_controller.core.joint_model import JointModel
from bbd_controller.core.kinematics import Kinematics, Mimic
from bbd_controller.core.scene import is_near

LONGEST_STEP_S = 0.002
DAMPING_S = 0.03  # A servo's damping over its stiffness.
_SAG_RAD = 0.002  # Under the heaviest load.
_UNLOADED_RADPS = 150  # A servo's natural frequency with only its rotor.
_ROTOR_SHARE = 0.2  # The least inertia of a geared rotor, as a share of its load's.
_LEAST_KG, _BALL_M = 0.001, 0.03  # A link with no usable inertia is a ball of this radius.
_POSES = 64
_NOWHERE = (0, 0, 0), (0, 0, 0)


class ArmModel(NamedTuple):
    """A fixed base and no contacts. It has one actuator for each commanded joint, in order."""

    mujoco: Any
    leaders: list[int]  # Each commanded joint's place in qpos.
    coupling: np.ndarray  # qpos is coupling @ positions + offsets.
    offsets: np.ndarray


def _inertial(given: Any, size_m: float) -> ElementTree.Element:
    """Return a link's <inertial>, mended if no solid of the robot's size could have it."""
    pose = getattr(given, "origin", None)
    xyz_m, rpy_rad = (pose.xyz, pose.rpy) if pose and is_near(*pose.xyz, *pose.rpy) else _NOWHERE
    mass_kg = given.mass if given and _LEAST_KG < given.mass < 1e6 else _LEAST_KG
    inertia = np.array(given.inertia.to_matrix() if given and given.inertia else np.zeros((3, 3)))
    least, middle, most = np.linalg.eigvalsh(np.nan_to_num(inertia, posinf=0, neginf=0))
    if not (least > 1e-10 and most < min(least + middle, mass_kg * size_m**2)):
        inertia = 0.4 * mass_kg * _BALL_M**2 * np.eye(3)
    element = ElementTree.Element("inertial")
    xyz, rpy = (" ".join(map(str, numbers)) for numbers in (xyz_m, rpy_rad))
    ElementTree.SubElement(element, "origin", xyz=xyz, rpy=rpy)
    ElementTree.SubElement(element, "mass", value=str(mass_kg))
    moments = {f"i{'xyz'[i]}{'xyz'[j]}": str(inertia[i, j]) for i in range(3) for j in range(i, 3)}
    ElementTree.SubElement(element, "inertia", moments)
    return element


def _imported(tree: Kinematics) -> Any:
    """Return MuJoCo's MjSpec of the links' masses and the joints. It needs no mesh."""
    root, size_m = ElementTree.fromstring(tree.urdf), max(tree.reach_m, 0.3)
    for link in root.iterfind("link"):
        link[:] = [_inertial(tree.parsed.link_map[link.get("name")].inertial, size_m)]
    for joint in root.iterfind("joint"):
        joint[:] = [each for each in joint if each.tag in ("origin", "parent", "child", "axis")]
    root[:] = [each for each in root if each.tag != "material"]
    spec = mujoco.MjSpec.from_string(ElementTree.tostring(root, encoding="unicode"))
    spec.compiler.balanceinertia = True  # For one that is at the bound, but for rounding.
    return spec


def _coupled(compiled: Any, joints: JointModel) -> ArmModel:
    columns = {name: column for column, name in enumerate(joints.joints)}
    coupling, offsets = np.zeros((compiled.nq, len(columns))), np.zeros(compiled.nq)
    for row in range(compiled.nq):
        joint = joints.kinematics.joints[compiled.joint(row).name]
        leader, multiplier, offsets[row] = joint.mimic or (joint.name, 1, 0)
        coupling[row, columns[leader]] = multiplier
    return ArmModel(compiled, [compiled.joint(name).id for name in columns], coupling, offsets)


def _poses(joints: JointModel) -> np.ndarray:
    """Return the starting pose, and then random ones in range."""
    spans = [j[:2] if math.isfinite(j.lower) else (0, math.tau) for j in joints.joints.values()]
    lower, upper = np.reshape(spans, (-1, 2)).T
    poses = np.random.default_rng(0).uniform(lower, upper, (_POSES, len(spans)))
    poses[0] = [joints.rest[name] for name in joints.joints]
    return poses


def _loads(arm: ArmModel, poses: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield the mass matrix, and gravity's torque on each commanded joint, in each pose."""
    data, count = mujoco.MjData(arm.mujoco), arm.mujoco.nv
    for positions in poses:
        data.qpos[:], masses = arm.coupling @ positions + arm.offsets, np.empty((count, count))
        mujoco.mj_forward(arm.mujoco, data)
        for row, unit in zip(masses, np.eye(count), strict=True):
            mujoco.mj_mulM(arm.mujoco, data, row, unit)
        yield masses, abs(data.qfrc_bias @ arm.coupling)


def _add_servo(spec: Any, joints: JointModel, name: str, rotor: float, at_rest: float) -> None:
    """`rotor` is its inertia, and `at_rest` the torque or force that it must hold at the start."""
    joint, limit = spec.joint(name), joints.kinematics.parsed.joint_map[name].limit
    joint.armature, stiffness = rotor, rotor * _UNLOADED_RADPS**2
    servo = spec.add_actuator(target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
    servo.set_to_position(kp=stiffness, kv=stiffness * DAMPING_S)
    if limit and joints.joints[name].kind != "continuous" and limit.lower < limit.upper:
        joint.limited, joint.range = True, (limit.lower, limit.upper)
    if limit and 0 < limit.effort < math.inf:
        servo.forcelimited, servo.forcerange = True, (-limit.effort, limit.effort)
        if at_rest > limit.effort:
            unit = "N" if joints.joints[name].unit == "m" else "N m"
            raise UserError(
                f"joint {name} needs {at_rest:.3g} {unit} to hold the arm up, and its effort in "
                f"the URDF is {limit.effort:g}: correct that or the masses, or make it 0 for no "
                "limit"
            )


def _add_mimic(spec: Any, name: str, mimic: Mimic) -> None:
    equality = spec.add_equality(type=mujoco.mjtEq.mjEQ_JOINT, name1=name, name2=mimic.leader)
    equality.data[:5] = mimic.offset, mimic.multiplier, 0, 0, 0
    equality.solref, equality.solimp[:2] = (2 * LONGEST_STEP_S, 1), (0.999, 0.999)


@lru_cache(8)
def build_arm(joints: JointModel, step_s: float) -> ArmModel:
    try:
        spec = _imported(joints.kinematics)
        bare = _coupled(spec.compile(), joints)
    except ValueError as error:
        raise UserError(f"MuJoCo cannot read the URDF: {' '.join(str(error).split())}") from None
    masses, torques = map(np.array, zip(*_loads(bare, _poses(joints)), strict=True))
    # Every joint has a rotor, which keeps MuJoCo's soft constraints stiff in any pose.
    rotors = _ROTOR_SHARE * masses.diagonal(axis1=1, axis2=2).max(axis=0)
    inertias = (bare.coupling.T @ (masses + np.diag(rotors)) @ bare.coupling).max(axis=0).diagonal()
    for column, (name, each) in enumerate(joints.joints.items()):
        stiffness = torques[:, column].max() / (_SAG_RAD * each.per_rad)
        rotor = max(_ROTOR_SHARE * inertias[column], stiffness / _UNLOADED_RADPS**2)
        _add_servo(spec, joints, name, rotor, torques[0, column])
    for name, joint in joints.kinematics.joints.items():
        if joint.mimic:
            spec.joint(name).armature = rotors[bare.mujoco.joint(name).id]
            _add_mimic(spec, name, joint.mimic)
    spec.option.timestep, spec.option.integrator = step_s, mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    return bare._replace(mujoco=spec.compile())
