"""Reach a goal among obstacles, by lidar and odometry."""
