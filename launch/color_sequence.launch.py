"""A robot is shown a sequence of colours once, and finds them in that order."""

from launch import LaunchDescription

from bbd_controller.ros.launching import experiment_launch


def generate_launch_description() -> LaunchDescription:
    return experiment_launch("color_sequence")
