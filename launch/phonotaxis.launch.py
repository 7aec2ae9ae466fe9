"""Coupled oscillators steer a wheeled robot to a beacon."""

from launch import LaunchDescription

from bbd_controller.ros.launching import experiment_launch


def generate_launch_description() -> LaunchDescription:
    return experiment_launch("phonotaxis")
