"""Checks and sets the environment variables that control the RMW and DDS discovery."""

import os
import re
from pathlib import Path

from bbd_controller.core.errors import UserError

PROFILE_VARIABLES = "FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE"
READ_ONCE = (*PROFILE_VARIABLES, "FASTDDS_ENVIRONMENT_FILE")  # By Fast DDS, in each process.
_SERVER = "ROS_DISCOVERY_SERVER"
# Each of these can extend discovery to other computers, whatever the discovery range.
_ROUTES = _SERVER, "ROS2_EASY_MODE", "FASTDDS_ENVIRONMENT_FILE", "CYCLONEDDS_URI"
# An empty variable counts as unset. The range is always given: sourcing ROS 2 sets it to SUBNET.
THIS_HOST_ONLY = {
    "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
    **dict.fromkeys((*_ROUTES, *PROFILE_VARIABLES, "ROS_SUPER_CLIENT"), ""),
}
# According to their source code, these honour the discovery range and wait for acknowledgements.
_MIDDLEWARES = "rmw_fastrtps_cpp", "rmw_fastrtps_dynamic_cpp", "rmw_cyclonedds_cpp"
_PLAIN_CLIENT = re.compile(rb"<discoveryProtocol>\s*CLIENT\s*<")
_COMMENT = re.compile(rb"<!--.*?-->", re.DOTALL)


def refuse_middleware(name: str) -> None:
    if name and name not in _MIDDLEWARES:
        raise UserError(
            f"the middleware {name} is not supported: it can neither keep a simulation on this "
            "computer nor confirm that a stop has arrived. Set RMW_IMPLEMENTATION to "
            "rmw_fastrtps_cpp or rmw_cyclonedds_cpp, on the robot too"
        )


def prepare_discovery() -> None:
    """Unset empty discovery variables, and become a super client of any discovery server.

    A plain client learns only of topics that it already uses, but the gate must see the base's
    subscription to choose a message type.
    """
    for name in THIS_HOST_ONLY:
        # Fast DDS remembers the last server when that variable is missing, but not when empty.
        if os.environ.get(name) == "" and name != _SERVER:
            del os.environ[name]
    if discovery_server():
        os.environ["ROS_SUPER_CLIENT"] = "TRUE"


def refuse_plain_client() -> None:
    """Reject a Fast DDS profile with a plain CLIENT, which ROS_SUPER_CLIENT does not override."""
    for name in PROFILE_VARIABLES:
        path = Path(os.environ.get(name, ""))
        if path.is_file() and _PLAIN_CLIENT.search(_COMMENT.sub(b"", path.read_bytes())):
            raise UserError(
                f"{path} ({name}) makes each node a plain CLIENT of a discovery server, which "
                "never learns of the robot's base: change that to SUPER_CLIENT"
            )


def discovery_server() -> str:
    return os.environ.get(_SERVER, "").strip(";")


def where_we_look() -> str:
    """Return a phrase for error messages that says where nodes are searched for."""
    server = discovery_server()
    through = f" and through the discovery server {server}, which must be running"
    return f"in this ROS_DOMAIN_ID{through if server else ''}"
