"""Neurorobotic brains as ROS 2 nodes."""

# No imports here: `ros2 launch` loads this package with a Python that lacks our dependencies.
__version__ = "0.3.0"
