"""A launch file for an experiment of your own."""

from pathlib import Path

from launch import LaunchDescription

from bbd_controller.ros.launching import experiment_launch


def generate_launch_description() -> LaunchDescription:
    return experiment_launch(f"{Path(__file__).resolve().with_name('phototaxis.py')}:PHOTOTAXIS")
