"""One network holds many arm movements, and recognises them."""

from launch import LaunchDescription

from bbd_controller.ros.launching import experiment_launch


def generate_launch_description() -> LaunchDescription:
    return experiment_launch("primitives")
