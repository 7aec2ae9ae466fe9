"""What `bbd doctor` says of a profile itself: the limits that will hold, and what is left to do."""

import math
from collections.abc import Iterator

from bbd_controller.cli.draft_text import MARK, marks, read_text
from bbd_controller.core.profile import Profile, profile_file
from bbd_controller.drivers.findings import Finding, failed, passed
from bbd_controller.view.mesh_files import located, mesh_warnings, urdf_folder


def check_profile(robot: str, profile: Profile, config: str | None) -> Iterator[Finding]:
    if profile.has_base:
        yield from _base_limits(profile, config)
    if profile.joints.urdf:
        yield from _joint_limits(profile)
        missing = located(profile.joints.description, urdf_folder(profile.joints))[1]
        yield from map(passed, mesh_warnings(missing))
    for number, key, remedy in marks(read_text(profile_file(robot))):
        yield failed(f"{robot}, line {number}: {key} is unknown. {remedy} Then delete `{MARK}`")


def _base_limits(profile: Profile, config: str | None) -> Iterator[Finding]:
    limits = profile.limits
    if config:
        yield passed(
            f"with {config}, the gate passes up to {limits.linear_mps:g} m/s and "
            f"{limits.angular_radps:g} rad/s"
        )
    if limits.limits_reversing:
        yield passed(
            f"it reverses {limits.reverse_m:g} m at most, over its own track; if the base allows "
            "more, raise limits.reverse_m"
        )


def _joint_limits(profile: Profile) -> Iterator[Finding]:
    if not profile.joints.movable:
        yield passed("joints.movable is false, so the gate commands no joint")
        return
    model = profile.joint_model
    for name, joint in model.joints.items():
        if profile.has_base and joint.kind == "continuous" and name not in model.hand_joints:
            continue  # A wheel.
        span = f"from {joint.lower:g} to {joint.upper:g} {joint.unit}"
        speed, approach = (profile.joint_speed(name, each) for each in (False, True))
        yield passed(
            f"{name} may move {span if math.isfinite(joint.upper) else 'to any angle'}, at "
            f"{speed:g} {joint.unit}/s ({approach:g} on its approach)"
        )
    sides = [f"{axis} {low:g} to {high:g} m" for axis, (low, high) in profile.joints.hand_box_m]
    kept = (
        f"{', '.join(model.hands)} must stay within {', '.join(sides)} in {model.kinematics.root}"
    )
    box = kept if sides else "the hand may go anywhere (joints.hand_box_m would confine it)"
    yield passed(f"{box}; the gate checks no self-collision")
