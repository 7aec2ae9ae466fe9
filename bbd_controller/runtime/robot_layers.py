"""How the chosen robot changes the layers of settings, and they its profile."""

from dataclasses import replace
from typing import Any

from bbd_controller.core.config import changed, flatten, leaves, read_assignments, validate
from bbd_controller.core.equipment import Equipment
from bbd_controller.core.profile import ANY_ARM, Profile, with_mount_known
from bbd_controller.core.signals import RANGE_TOPIC
from bbd_controller.experiments import EXPERIMENTS
from bbd_controller.runtime.layers import Layers, Source
from bbd_controller.runtime.robot_settings import LIMIT_KEYS, ROBOT_KEYS, robot_layer, shipped_layer
from bbd_controller.runtime.setup import Setup

_EQUIPMENT_KEYS = [key for key, _ in leaves(Equipment)]
_GATE_KEYS = (
    "base.address",
    "base.allow_no_timeout",
    "base.driver",
    "base.stops_by_itself",
    "topics.cmd_vel",
    "topics.joint_states",
    "topics.scan",
)


def with_robot(
    layers: Layers, name: str, base: Any, robot: str, profile: Profile, source: Source
) -> Layers:
    body = robot.removeprefix("sim:")
    variant, mounts = (
        shipped_layer(folder, name, body, profile, base) if name in EXPERIMENTS else {}
        for folder in ("config", "config/on_robots")
    )
    # The body in a shipped config is that of the robot `sim`.
    given = {
        key: value
        for key, value in layers.config.items()
        if key not in layers.typed and (source.is_users or key in LIMIT_KEYS)
    }
    of_robot = robot_layer(profile, body, given, source.name)
    return layers._replace(shipped=layers.shipped | variant, mounts=mounts, of_robot=of_robot)


def on_robot(setup: Setup, model: Any, layers: Layers, for_profile: list[str]) -> Setup:
    profile, typed = setup.profile, with_mount_known(layers.typed)
    assert profile is not None
    equipment = _pick(flatten(profile, defaults=False), _EQUIPMENT_KEYS)
    below = layers._replace(typed={}).merged() | equipment
    given = _pick(layers.config, _EQUIPMENT_KEYS) | typed
    settings = validate(below | given, model)
    if RANGE_TOPIC not in replace(setup, config=settings).sensors:  # No beacon to listen for.
        settings = validate(below | {"beacon": "topic"} | given, model)
    asked, before = _pick(flatten(settings), ROBOT_KEYS + _EQUIPMENT_KEYS), flatten(profile)
    # `beacon` may be said at both ends: the run then finds the range there, or says that it is not.
    keys = [k for k in asked if k != "beacon" and (k in typed or asked[k] != before[k])]
    keys += [key for key in read_assignments(for_profile, Profile) if key in _GATE_KEYS]
    of_arm = ANY_ARM if profile.joints.urdf else {}  # The gate may have an older copy of a profile.
    setup = replace(
        setup,
        config=settings,
        profile=changed(profile, asked, "--set"),
        onboard_keys=tuple(keys),
        asked_limits=tuple(_pick(layers.config | typed | of_arm, LIMIT_KEYS)),
    )
    if profile.needs_onboard:
        setup.leave_gate_to_onboard()
    return setup


def _pick(values: dict[str, Any], keys: list[str]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if key in keys}
