"""On the robot's own computer: the safety gate and its guard."""

from launch import LaunchDescription

from bbd_controller.ros.launching import onboard_launch


def generate_launch_description() -> LaunchDescription:
    return onboard_launch()
