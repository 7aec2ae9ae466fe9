"""A robot's profile laid over an experiment's settings. Nothing that a user set is dropped."""

from typing import Any

from bbd_controller.core.config import flatten, leaves, validate
from bbd_controller.core.errors import UserError
from bbd_controller.core.files import share_dir
from bbd_controller.core.log import LOG
from bbd_controller.core.profile import Profile, shipped_robots, with_mount_known
from bbd_controller.core.robot import Limits, RobotSettings, stricter
from bbd_controller.runtime.registry import read_layer

ROBOT_KEYS = [key for key, _ in leaves(RobotSettings)]
LIMIT_KEYS = [key for key, _ in leaves(Limits, "limits.")]


def shipped_layer(
    folder: str, name: str, robot: str, profile: Profile, model: Any
) -> dict[str, Any]:
    """What an experiment changes on a real body: as on a TurtleBot3, NAO or arm, then this one."""
    values: dict[str, Any] = {}
    kinds = ["nao" if profile.walks else "turtlebot3", *["arm"] * bool(profile.joints.urdf)]
    for each in (*kinds, *[robot] * (robot in shipped_robots())):
        if (path := share_dir() / folder / f"{name}_{each}.yaml").is_file():
            values |= read_layer(path, model)
    return values


def robot_layer(
    profile: Profile, robot: str, config: dict[str, Any], source: str
) -> dict[str, Any]:
    """Return the profile's body, joints, lidar and limits, with a `config`'s stricter limits.

    A config that describes another body is refused: it may be a copy of the simulator's.
    """
    values = {key: value for key, value in flatten(profile).items() if key in ROBOT_KEYS}
    given = {key: value for key, value in config.items() if key in ROBOT_KEYS}
    # One key at a time, because only the result needs to keep the rules across keys.
    asked = {key: _parsed(profile, key, value) for key, value in given.items()}
    if unlike := [key for key in asked if key not in LIMIT_KEYS and asked[key] != values[key]]:
        raise UserError(
            f"{source} sets {', '.join(unlike)}, which the profile of {robot} has otherwise: "
            f"remove that from {source}, and change the profile or give --set {unlike[0]}=..."
        )
    values |= dict.fromkeys(with_mount_known(asked).keys() - asked.keys(), True)
    for key in asked.keys() & LIMIT_KEYS:
        values[key] = stricter(key, values[key], asked[key])
    if looser := [f"{key}={values[key]:g}" for key in asked if asked[key] != values[key]]:
        LOG.info(f"The profile of {robot} is stricter than {source}: {' '.join(looser)}")
    return values


def _parsed(profile: Profile, key: str, value: Any) -> Any:
    section, name = key.split(".")
    settings = getattr(profile, section)
    try:
        return getattr(validate(flatten(settings) | {name: value}, type(settings)), name)
    except UserError as error:
        raise UserError(f"{section}.{error}") from None
