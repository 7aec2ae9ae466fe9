"""The checks of `bbd doctor` on an arm's joints and controllers, by the gate's own rules."""

import math
from collections.abc import Collection, Iterator, Sequence

from bbd_controller.core.joint_model import Positions
from bbd_controller.core.profile import Profile
from bbd_controller.core.signals import JOINTS_TOPIC
from bbd_controller.drivers.findings import Finding, failed, passed
from bbd_controller.safety.controllers import Controller, controller_problem
from bbd_controller.safety.joints import JointLimiter


def check_controllers(profile: Profile, found: Sequence[Controller]) -> Iterator[Finding]:
    model, namespace = profile.joint_model, profile.absolute_namespace
    usable = [each for each in found if not each.defect]
    driven = [name for each in usable for name in each.joints]
    absent = [
        name
        for name in profile.joints.controllers
        if name.rpartition("/")[2] not in {each.name for each in found}
    ]
    for name in absent:
        yield failed(
            f"{name} of joints.controllers is no controller in {namespace}: start it, or correct "
            "the name (see `ros2 control list_controllers`)"
        )
    if not (found or absent):
        yield failed(
            f"no controller in {namespace} takes joint positions: start a "
            "joint_trajectory_controller or a forward position controller, or give --namespace"
        )
    if problem := controller_problem(usable, driven):
        yield failed(problem)
    for each in found:
        if not each.defect:
            kind = "a trajectory" if each.takes_trajectory else "positions"
            yield passed(f"{each.name} takes {kind} on {each.topic}, for {', '.join(each.joints)}")
        elif {*each.joints} <= {*driven}:
            yield passed(f"{each.name} {each.defect}, and is sent nothing")
        else:
            yield failed(
                f"{each.name} {each.defect}: correct that, or name only other controllers in "
                "joints.controllers"
            )
    if usable and (idle := [name for name in model.joints if name not in driven]):
        yield passed(f"no controller drives {', '.join(idle)}, so no brain may command that")


def watched_joints(profile: Profile, found: Sequence[Controller]) -> list[str]:
    """Return the joints whose positions the gate needs. With no controller, those of the hand."""
    model = profile.joint_model
    driven = [name for each in found if not each.defect for name in each.joints]
    return list(dict.fromkeys([*driven, *model.hand_joints * bool(model.box_m or not driven)]))


def check_positions(
    profile: Profile, positions: Positions, watched: Collection[str]
) -> Iterator[Finding]:
    model, topic = profile.joint_model, profile.full_name(JOINTS_TOPIC)
    if missing := [name for name in watched if name not in positions]:
        foreign = [name for name in positions if name not in model.kinematics.joints]
        remedy = "add that to joint_state_broadcaster's joints"
        if foreign:
            remedy = f"it has {', '.join(foreign[:10])} instead, so correct joints.urdf"
        yield failed(f"{topic} has no position for {', '.join(missing)}: {remedy}")
    if invalid := [name for name in watched if not math.isfinite(positions.get(name, 0))]:
        yield failed(f"{topic} has NaN or infinity for {', '.join(invalid)}: restart its driver")
    if missing or invalid or not profile.joints.movable:
        return
    (limiter := JointLimiter(profile, 0)).measure(positions, 0)
    # The gate names one joint, and the largest position is the likeliest to reveal degrees.
    if problem := limiter.problem(sorted(watched, key=lambda name: -abs(positions[name])), 0):
        yield failed(problem)
    else:
        yield passed(
            "the joints are in their ranges" + ", and the hand in its box" * bool(model.box_m)
        )
