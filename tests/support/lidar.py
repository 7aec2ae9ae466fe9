"""A URDF with a lidar."""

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
