"""Darwin VIII learns from a tone which shape to look at, and picks it out of a pair."""

from launch import LaunchDescription

from bbd_controller.ros.launching import experiment_launch


def generate_launch_description() -> LaunchDescription:
    return experiment_launch("darwin8")
