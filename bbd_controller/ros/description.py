"""Prints a live robot's URDF: `python -m bbd_controller.ros.description /robot_description`."""

import sys

from bbd_controller.core.errors import UserError
from bbd_controller.ros.middleware import where_we_look
from bbd_controller.ros.releases import require_ros

_WAIT_S = 6.0


def read_description(topic: str) -> str:
    require_ros(", or name a file as joints.urdf")
    from std_msgs.msg import String

    from bbd_controller.ros import topics
    from bbd_controller.ros.gate_client import open_gate_client

    received: list[String] = []
    with open_gate_client() as client:
        client.node.create_subscription(String, topic, received.append, topics.LATCHED)
        client.spin_until(lambda: received, _WAIT_S)
    if not received:
        raise UserError(
            f"nothing publishes {topic}: start robot_state_publisher, {where_we_look()}; or name "
            "a file as joints.urdf"
        )
    return str(received[-1].data)


if __name__ == "__main__":
    try:
        sys.stdout.buffer.write(read_description(sys.argv[1]).encode())
    except UserError as error:
        sys.exit(str(error))
