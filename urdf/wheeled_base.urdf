<?xml version="1.0"?>
<!-- A differential-drive base with a lidar, at the size of config/phonotaxis.yaml.
     The simulator publishes it resized to the body in use. -->
<robot name="wheeled_base">
  <material name="blue"><color rgba="0.00 0.45 0.70 1"/></material>
  <material name="black"><color rgba="0.10 0.10 0.10 1"/></material>

  <link name="base_footprint"/>
  <link name="base_link">
    <visual>
      <origin xyz="0 0 0.033"/>
      <geometry><cylinder radius="0.125" length="0.066"/></geometry>
      <material name="blue"/>
    </visual>
  </link>
  <link name="left_wheel">
    <visual>
      <origin rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.033" length="0.0165"/></geometry>
      <material name="black"/>
    </visual>
  </link>
  <link name="right_wheel">
    <visual>
      <origin rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.033" length="0.0165"/></geometry>
      <material name="black"/>
    </visual>
  </link>
  <link name="base_scan">
    <visual>
      <geometry><cylinder radius="0.033" length="0.033"/></geometry>
      <material name="black"/>
    </visual>
  </link>

  <joint name="base" type="fixed">
    <parent link="base_footprint"/><child link="base_link"/>
    <origin xyz="0 0 0.033" rpy="0 0 0"/>
  </joint>
  <joint name="left_axle" type="continuous">
    <parent link="base_link"/><child link="left_wheel"/>
    <origin xyz="0 0.08 0" rpy="0 0 0"/><axis xyz="0 1 0"/>
  </joint>
  <joint name="right_axle" type="continuous">
    <parent link="base_link"/><child link="right_wheel"/>
    <origin xyz="0 -0.08 0" rpy="0 0 0"/><axis xyz="0 1 0"/>
  </joint>
  <joint name="lidar" type="fixed">
    <parent link="base_link"/><child link="base_scan"/>
    <origin xyz="-0.032 0 0.0825" rpy="0 0 0"/>
  </joint>
</robot>
