"""One hop of the bare baseline: a plain rclpy node that answers each message with a twist."""

import sys

import rclpy
from geometry_msgs.msg import TwistStamped
from sensor_msgs.msg import Range

from bbd_controller.ros import topics
from bbd_controller.ros.executor import make_executor
from bbd_controller.ros.rclpy_init import start_ros


def main(executor: str, hop: str) -> None:
    start_ros([])  # The same transport as ours.
    node = rclpy.create_node(hop, namespace=f"/{executor}")
    source, target = {
        "first": ((Range, "beacon/range", topics.BEST_EFFORT), "between"),
        "second": ((TwistStamped, "between", topics.RELIABLE), "cmd_vel"),
    }[hop]
    publisher, answer = node.create_publisher(TwistStamped, target, topics.RELIABLE), TwistStamped()

    def echo(message: Range | TwistStamped) -> None:
        answer.header = message.header
        publisher.publish(answer)

    node.create_subscription(source[0], source[1], echo, source[2])
    if executor == "stock":
        rclpy.spin(node)
    else:
        make_executor(node).spin()


if __name__ == "__main__":
    main(*sys.argv[1:])
