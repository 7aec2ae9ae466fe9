<?xml version="1.0"?>
<!-- A small five-joint arm with a parallel gripper, to try docs/robots/arm.md without one. -->
<robot name="arm">
  <material name="white"><color rgba="0.92 0.92 0.92 1"/></material>
  <material name="blue"><color rgba="0.00 0.45 0.70 1"/></material>
  <material name="grey"><color rgba="0.35 0.35 0.38 1"/></material>

  <link name="base_link">
    <visual><origin xyz="0 0 0.025"/>
      <geometry><cylinder radius="0.07" length="0.05"/></geometry><material name="grey"/></visual>
  </link>
  <link name="turret">
    <visual><origin xyz="0 0 0.035"/>
      <geometry><cylinder radius="0.04" length="0.07"/></geometry><material name="blue"/></visual>
  </link>
  <link name="upper_arm">
    <visual><origin xyz="0 0 0.1"/>
      <geometry><box size="0.04 0.05 0.22"/></geometry><material name="white"/></visual>
  </link>
  <link name="forearm">
    <visual><origin xyz="0.08 0 0"/>
      <geometry><box size="0.2 0.04 0.035"/></geometry><material name="blue"/></visual>
  </link>
  <link name="wrist">
    <visual><origin xyz="0.025 0 0"/>
      <geometry><box size="0.06 0.035 0.03"/></geometry><material name="white"/></visual>
  </link>
  <link name="palm">
    <visual><origin xyz="0.01 0 0"/>
      <geometry><box size="0.02 0.08 0.025"/></geometry><material name="grey"/></visual>
  </link>
  <link name="left_finger">
    <visual><origin xyz="0.025 0.004 0"/>
      <geometry><box size="0.05 0.008 0.02"/></geometry><material name="blue"/></visual>
  </link>
  <link name="right_finger">
    <visual><origin xyz="0.025 -0.004 0"/>
      <geometry><box size="0.05 0.008 0.02"/></geometry><material name="blue"/></visual>
  </link>
  <link name="tool"/>

  <joint name="shoulder_pan" type="revolute">
    <parent link="base_link"/><child link="turret"/>
    <origin xyz="0 0 0.05"/><axis xyz="0 0 1"/>
    <limit lower="-2.6" upper="2.6" velocity="3" effort="10"/>
  </joint>
  <joint name="shoulder_lift" type="revolute">
    <parent link="turret"/><child link="upper_arm"/>
    <origin xyz="0 0 0.07"/><axis xyz="0 1 0"/>
    <limit lower="-1.5" upper="1.5" velocity="3" effort="10"/>
  </joint>
  <joint name="elbow" type="revolute">
    <parent link="upper_arm"/><child link="forearm"/>
    <origin xyz="0 0 0.2"/><axis xyz="0 1 0"/>
    <limit lower="-1.5" upper="1.3" velocity="3" effort="5"/>
  </joint>
  <joint name="wrist_pitch" type="revolute">
    <parent link="forearm"/><child link="wrist"/>
    <origin xyz="0.18 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-1.7" upper="1.7" velocity="4" effort="2"/>
  </joint>
  <joint name="wrist_roll" type="continuous">
    <parent link="wrist"/><child link="palm"/>
    <origin xyz="0.055 0 0"/><axis xyz="1 0 0"/>
    <limit velocity="4" effort="2"/>
  </joint>
  <joint name="finger" type="prismatic">
    <parent link="palm"/><child link="left_finger"/>
    <origin xyz="0.02 0 0"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="0.03" velocity="0.1" effort="20"/>
  </joint>
  <joint name="other_finger" type="prismatic">
    <parent link="palm"/><child link="right_finger"/>
    <origin xyz="0.02 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-0.03" upper="0" velocity="0.1" effort="20"/>
    <mimic joint="finger" multiplier="-1"/>
  </joint>
  <joint name="tool_point" type="fixed">
    <parent link="palm"/><child link="tool"/>
    <origin xyz="0.07 0 0"/>
  </joint>
</robot>
