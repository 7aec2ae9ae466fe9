"""Completes the settings from a taught brain, and checks that it suits the robot."""

import math
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from bbd_controller.adapters.ball import BALL, BALL_SIGNALS
from bbd_controller.brains import EVOLVABLE, open_brain, own_spec
from bbd_controller.brains.predictive.storage import FAMILY
from bbd_controller.brains.predictive.trained import TrainedNetwork
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.config import changed
from bbd_controller.core.errors import UserError
from bbd_controller.core.joint_settings import DESCRIPTION
from bbd_controller.core.kinematics import Kinematics
from bbd_controller.core.log import LOG
from bbd_controller.experiments.demonstration_common import timing
from bbd_controller.experiments.demonstration_common.config import DemonstrationConfig
from bbd_controller.experiments.demonstration_common.kept_demonstrations import kept_demonstrations
from bbd_controller.recording.demonstrations import limits

_SAME_PLACE_M, _SAME_DIRECTION = 0.01, 0.05
_SPARE_S = 3
# With a leader, the brain uses its input as it is, and finds the movement by error regression.
_WATCHING = {
    "tuning.intention": "none",
    "tuning.feedback": 0,
    "tuning.iterations": 30,
    "tuning.regressed": "all",
    "tuning.window": 3,
}


def completed(config: DemonstrationConfig, given: Collection[str], makes_brain: bool) -> Any:
    """Return the settings with the brain's joints, and time for its movements."""
    if makes_brain or (file := open_brain(Path(config.brain))).header.family != FAMILY:
        is_trained = makes_brain and not (config.brain in EVOLVABLE or own_spec(config.brain))
        return _with_joints(config, () if is_trained else config.teachable_joints)
    joints = _joints_of(file)
    if "brain" not in given and _difference(config, file):  # `bbd doctor` never loads that one.
        return _with_joints(config, config.teachable_joints)
    require_same_robot(config, file, Path(config.brain).name)
    demos = [demo for own in kept_demonstrations(file).values() for demo in own]
    defaults: dict[str, Any] = dict(_WATCHING) if config.leader else {}
    if not config.has_tutor:
        defaults["vision.used"] = BALL in file.header.inputs
    if demos:
        longest_s = max(map(len, demos)) * config.dt_s * timing.SLOWEST
        defaults["duration_s"] = math.ceil(config.longest_approach_s + longest_s + _SPARE_S)
    changes = {key: value for key, value in defaults.items() if key not in given}
    config = _with_joints(changed(config, changes, ""), joints)
    if demos and list(config.taught_joints) == joints:
        places = (limits.place_problem(config, demo) for demo in demos)
        for problem in (limits.speed_problem(config, demos), next(filter(None, places), "")):
            if problem:
                LOG.info(f"warning: the gate will change what was taught: {problem}")
    return config


def _with_joints(config: DemonstrationConfig, default: Sequence[str]) -> DemonstrationConfig:
    for name in config.taught_joints:
        if problem := config.joint_model.why_not(name):
            raise UserError(f"taught_joints: {problem}")
    return config.model_copy(update={"taught_joints": config.taught_joints or tuple(default)})


def _joints_of(file: BrainFile) -> list[str]:
    return [name for name in TrainedNetwork(file).metadata.signals if name not in BALL_SIGNALS]


def require_same_robot(config: DemonstrationConfig, file: BrainFile, name: str) -> None:
    if difference := _difference(config, file):
        raise UserError(
            f"{name} was taught on another robot: {difference}. Teach this one with `bbd train "
            "NAME --robot R DEMONSTRATIONS --out mine`, and give --brain mine/brain.npz"
        )


def _difference(config: DemonstrationConfig, file: BrainFile) -> str:
    """Say how the robot differs from the brain's. Its mount and its tool do not count."""
    joints = _joints_of(file)
    if lacking := [name for name in joints if name not in config.joint_model.joints]:
        return f"it moves {', '.join(lacking)}, which this robot lacks"
    stored = file.header.origin.get("config")
    urdf = stored.get(DESCRIPTION) if isinstance(stored, dict) else None
    if not urdf or urdf == config.joints.description:
        return ""
    try:
        theirs, ours = (_axes(k, joints) for k in (Kinematics(urdf), config.joint_model.kinematics))
    except (ValueError, KeyError, TypeError):
        raise UserError("the brain is damaged: its robot's description cannot be read") from None
    for name, one, other in zip(joints, theirs, ours, strict=True):
        if (abs(one - other).max(axis=1) > (_SAME_PLACE_M, _SAME_DIRECTION, 0)).any():
            return f"{name} has another place, axis or type there, so the hand would go elsewhere"
    return ""


def _axes(kinematics: Kinematics, names: list[str]) -> np.ndarray:
    """Return each joint's place and axis in the first one's frame, and whether it slides."""
    frames, joints = kinematics.frames({}), [kinematics.joints[name] for name in names]
    poses = [np.linalg.inv(frames[joints[0].child]) @ frames[joint.child] for joint in joints]
    return np.array(
        [
            (pose[:3, 3], pose[:3, :3] @ joint.axis, [joint.kind == "prismatic"] * 3)
            for joint, pose in zip(joints, poses, strict=True)
        ]
    )
