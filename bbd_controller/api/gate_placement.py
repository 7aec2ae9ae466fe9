"""Decides whether a run starts its own safety gate or uses one already running on the robot."""

from dataclasses import replace
from typing import TYPE_CHECKING

from bbd_controller.api import terminal
from bbd_controller.core.errors import UserError
from bbd_controller.core.files import user_path
from bbd_controller.core.profile import Profile
from bbd_controller.drivers.ports import missing_port

if TYPE_CHECKING:
    from bbd_controller.runtime.setup import Setup


def discover_robot(profile: Profile) -> tuple[Profile, bool]:
    """Return the profile updated by discovery, and whether the robot already runs a gate."""
    from bbd_controller.ros.discovery import discover
    from bbd_controller.ros.gate_client import open_gate_client
    from bbd_controller.ros.reference_timeout import timeout_problem

    with open_gate_client() as client:
        found = discover(client, profile)
        problem = client.mismatch or timeout_problem(client, found.profile)
    if problem:
        raise UserError(problem)
    for remark in found.remarks:
        terminal.notify(remark)
    return found.profile, found.has_gate


def check_nao_address(setup: "Setup") -> None:
    """Report a wrong NAO address before the brain compiles and the nodes start.

    The default address is not checked: `bbd onboard` may have been given the real one.
    """
    from bbd_controller.drivers.nao.link import Link

    is_user_given = setup.robot != "nao" or "base.address" in setup.onboard_keys
    if setup.profile and setup.profile.base.driver == "nao" and is_user_given:
        Link(setup.profile.base.address).close()


def place_gate(setup: "Setup") -> tuple["Setup", bool]:
    """Return the set-up updated by discovery, and whether the run must start the gate."""
    profile, has_gate = setup.profile, False
    if profile is None or profile.needs_onboard:
        return setup, False
    has_local_port = "base.address" in setup.onboard_keys
    if not has_local_port:
        profile, has_gate = discover_robot(profile)
    if has_gate:
        setup.leave_gate_to_onboard()
    elif profile.is_serial and not user_path(profile.base.address).exists():
        elsewhere = "" if has_local_port else ", or run `bbd onboard` on the robot's computer"
        raise UserError(f"{missing_port(profile.base.address)}{elsewhere}")
    return replace(setup, profile=profile), not has_gate
