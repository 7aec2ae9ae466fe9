"""A URDF with a lidar, and the ranges that a lidar should read."""

import math

import numpy as np

LIDAR_FRAME = "laser"


def description(xyz="0 0 0.1", rpy="0 0 0"):
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<robot name="rig">
  <link name="base_footprint"/><link name="base_link"/><link name="{LIDAR_FRAME}"/>
  <joint name="base" type="fixed">
    <parent link="base_footprint"/><child link="base_link"/>
  </joint>
  <joint name="lidar" type="fixed">
    <parent link="base_link"/><child link="{LIDAR_FRAME}"/><origin xyz="{xyz}" rpy="{rpy}"/>
  </joint>
</robot>"""


def true_ranges_m(ends_m, pose, lidar):
    """Return a scan's ranges to walls of shape (walls, 2, 2), from each crossing in float64."""
    facing = np.exp(1j * pose.heading_rad)
    from_m = complex(pose.x_m, pose.y_m) + complex(lidar.forward_m, lidar.left_m) * facing
    rays = facing * np.exp(
        1j * lidar.mount.bearing_rad(math.tau / lidar.rays * np.arange(lidar.rays))
    )
    first, last = (ends_m @ (1, 1j) - from_m).T[..., None] / rays  # Each ray is now the real axis.
    with np.errstate(all="ignore"):
        hit_m = first.real + first.imag / (first.imag - last.imag) * (last.real - first.real)
    ranges_m = np.where((first.imag * last.imag <= 0) & (hit_m > 0), hit_m, np.inf).min(axis=0)
    ranges_m[ranges_m > lidar.max_range_m] = np.inf
    return np.where(ranges_m < lidar.min_range_m, -np.inf, ranges_m)
