"""A NAO predicts its partner's moves, and recovers from surprise."""

from launch import LaunchDescription

from bbd_controller.ros.launching import experiment_launch


def generate_launch_description() -> LaunchDescription:
    return experiment_launch("imitation")
