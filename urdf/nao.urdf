<?xml version="1.0"?>
<!-- The NAO's head and arms, at the lengths and limits of Aldebaran's documentation of the v6. The v4
     and v5 agree. A hand's position is its opening, from 0 to 1. The shapes are ours and only roughly
     its size. The legs are part of the torso. -->
<robot name="nao">
  <material name="white"><color rgba="0.92 0.92 0.92 1"/></material>
  <material name="blue"><color rgba="0.00 0.45 0.70 1"/></material>
  <material name="grey"><color rgba="0.35 0.35 0.38 1"/></material>

  <link name="base_footprint"/>
  <link name="torso">
    <visual><origin xyz="0 0 0.05"/>
      <geometry><box size="0.09 0.135 0.125"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0 -0.045"/>
      <geometry><box size="0.075 0.12 0.07"/></geometry><material name="grey"/></visual>
    <visual><origin xyz="0.045 0 0.07"/>
      <geometry><box size="0.006 0.07 0.035"/></geometry><material name="blue"/></visual>
    <visual><origin xyz="0 0 0.125"/>
      <geometry><cylinder radius="0.02" length="0.04"/></geometry><material name="grey"/></visual>
    <visual><origin xyz="0 0.05 -0.135"/>
      <geometry><cylinder radius="0.036" length="0.1"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0.05 -0.185"/>
      <geometry><sphere radius="0.034"/></geometry><material name="grey"/></visual>
    <visual><origin xyz="0 0.05 -0.25"/>
      <geometry><cylinder radius="0.038" length="0.11"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.025 0.05 -0.318"/>
      <geometry><box size="0.15 0.085 0.03"/></geometry><material name="blue"/></visual>
    <visual><origin xyz="0 -0.05 -0.135"/>
      <geometry><cylinder radius="0.036" length="0.1"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 -0.05 -0.185"/>
      <geometry><sphere radius="0.034"/></geometry><material name="grey"/></visual>
    <visual><origin xyz="0 -0.05 -0.25"/>
      <geometry><cylinder radius="0.038" length="0.11"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.025 -0.05 -0.318"/>
      <geometry><box size="0.15 0.085 0.03"/></geometry><material name="blue"/></visual>
  </link>
  <link name="HeadYaw"/>
  <link name="HeadPitch">
    <visual><origin xyz="0 0 0.053"/>
      <geometry><sphere radius="0.06"/></geometry><material name="white"/></visual>
    <visual><origin xyz="-0.003 0 0.053" rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.033" length="0.128"/></geometry><material name="blue"/></visual>
    <visual><origin xyz="0.049 0.024 0.05"/>
      <geometry><sphere radius="0.011"/></geometry><material name="grey"/></visual>
    <visual><origin xyz="0.049 -0.024 0.05"/>
      <geometry><sphere radius="0.011"/></geometry><material name="grey"/></visual>
  </link>
  <link name="LShoulderPitch"/>
  <link name="LShoulderRoll">
    <visual><origin xyz="0 0 0"/>
      <geometry><sphere radius="0.036"/></geometry><material name="blue"/></visual>
    <visual><origin xyz="0.055 0.012 0" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.026" length="0.085"/></geometry><material name="white"/></visual>
  </link>
  <link name="LElbowYaw"/>
  <link name="LElbowRoll">
    <visual><origin xyz="0 0 0"/>
      <geometry><sphere radius="0.026"/></geometry><material name="grey"/></visual>
    <visual><origin xyz="0.035 0 0" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.027" length="0.05"/></geometry><material name="white"/></visual>
  </link>
  <link name="LWristYaw">
    <visual><origin xyz="0.02 0 0" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.025" length="0.04"/></geometry><material name="blue"/></visual>
  </link>
  <link name="LFingers"/>
  <link name="LHand">
    <visual><origin xyz="0 0 0.008"/>
      <geometry><box size="0.04 0.036 0.022"/></geometry><material name="grey"/></visual>
  </link>
  <link name="RShoulderPitch"/>
  <link name="RShoulderRoll">
    <visual><origin xyz="0 0 0"/>
      <geometry><sphere radius="0.036"/></geometry><material name="blue"/></visual>
    <visual><origin xyz="0.055 -0.012 0" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.026" length="0.085"/></geometry><material name="white"/></visual>
  </link>
  <link name="RElbowYaw"/>
  <link name="RElbowRoll">
    <visual><origin xyz="0 0 0"/>
      <geometry><sphere radius="0.026"/></geometry><material name="grey"/></visual>
    <visual><origin xyz="0.035 0 0" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.027" length="0.05"/></geometry><material name="white"/></visual>
  </link>
  <link name="RWristYaw">
    <visual><origin xyz="0.02 0 0" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.025" length="0.04"/></geometry><material name="blue"/></visual>
  </link>
  <link name="RFingers"/>
  <link name="RHand">
    <visual><origin xyz="0 0 0.008"/>
      <geometry><box size="0.04 0.036 0.022"/></geometry><material name="grey"/></visual>
  </link>
  <link name="top_camera"/>
  <link name="bottom_camera"/>

  <joint name="standing" type="fixed">
    <parent link="base_footprint"/><child link="torso"/>
    <origin xyz="0 0 0.333" rpy="0 0 0"/>
  </joint>
  <joint name="HeadYaw" type="revolute">
    <parent link="torso"/><child link="HeadYaw"/>
    <origin xyz="0 0 0.1265" rpy="0 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-2.0857" upper="2.0857" velocity="8.27" effort="0"/>
  </joint>
  <joint name="HeadPitch" type="revolute">
    <parent link="HeadYaw"/><child link="HeadPitch"/>
    <origin xyz="0 0 0" rpy="0 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-0.672" upper="0.5149" velocity="7.19" effort="0"/>
  </joint>
  <joint name="LShoulderPitch" type="revolute">
    <parent link="torso"/><child link="LShoulderPitch"/>
    <origin xyz="0 0.098 0.1" rpy="0 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-2.0857" upper="2.0857" velocity="8.27" effort="0"/>
  </joint>
  <joint name="LShoulderRoll" type="revolute">
    <parent link="LShoulderPitch"/><child link="LShoulderRoll"/>
    <origin xyz="0 0 0" rpy="0 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-0.3142" upper="1.3265" velocity="7.19" effort="0"/>
  </joint>
  <joint name="LElbowYaw" type="revolute">
    <parent link="LShoulderRoll"/><child link="LElbowYaw"/>
    <origin xyz="0.105 0.015 0" rpy="0 0 0"/><axis xyz="1 0 0"/>
    <limit lower="-2.0857" upper="2.0857" velocity="8.27" effort="0"/>
  </joint>
  <joint name="LElbowRoll" type="revolute">
    <parent link="LElbowYaw"/><child link="LElbowRoll"/>
    <origin xyz="0 0 0" rpy="0 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-1.5446" upper="-0.0349" velocity="7.19" effort="0"/>
  </joint>
  <joint name="LWristYaw" type="revolute">
    <parent link="LElbowRoll"/><child link="LWristYaw"/>
    <origin xyz="0.05595 0 0" rpy="0 0 0"/><axis xyz="1 0 0"/>
    <limit lower="-1.8238" upper="1.8238" velocity="24.6" effort="0"/>
  </joint>
  <joint name="LPalm" type="fixed">
    <parent link="LWristYaw"/><child link="LHand"/>
    <origin xyz="0.05775 0 -0.01231" rpy="0 0 0"/>
  </joint>
  <joint name="LHand" type="revolute">
    <parent link="LHand"/><child link="LFingers"/>
    <origin xyz="0 0 0" rpy="0 0 0"/><axis xyz="1 0 0"/>
    <limit lower="0" upper="1" velocity="8.33" effort="0"/>
  </joint>
  <joint name="RShoulderPitch" type="revolute">
    <parent link="torso"/><child link="RShoulderPitch"/>
    <origin xyz="0 -0.098 0.1" rpy="0 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-2.0857" upper="2.0857" velocity="8.27" effort="0"/>
  </joint>
  <joint name="RShoulderRoll" type="revolute">
    <parent link="RShoulderPitch"/><child link="RShoulderRoll"/>
    <origin xyz="0 0 0" rpy="0 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-1.3265" upper="0.3142" velocity="7.19" effort="0"/>
  </joint>
  <joint name="RElbowYaw" type="revolute">
    <parent link="RShoulderRoll"/><child link="RElbowYaw"/>
    <origin xyz="0.105 -0.015 0" rpy="0 0 0"/><axis xyz="1 0 0"/>
    <limit lower="-2.0857" upper="2.0857" velocity="8.27" effort="0"/>
  </joint>
  <joint name="RElbowRoll" type="revolute">
    <parent link="RElbowYaw"/><child link="RElbowRoll"/>
    <origin xyz="0 0 0" rpy="0 0 0"/><axis xyz="0 0 1"/>
    <limit lower="0.0349" upper="1.5446" velocity="7.19" effort="0"/>
  </joint>
  <joint name="RWristYaw" type="revolute">
    <parent link="RElbowRoll"/><child link="RWristYaw"/>
    <origin xyz="0.05595 0 0" rpy="0 0 0"/><axis xyz="1 0 0"/>
    <limit lower="-1.8238" upper="1.8238" velocity="24.6" effort="0"/>
  </joint>
  <joint name="RPalm" type="fixed">
    <parent link="RWristYaw"/><child link="RHand"/>
    <origin xyz="0.05775 0 -0.01231" rpy="0 0 0"/>
  </joint>
  <joint name="RHand" type="revolute">
    <parent link="RHand"/><child link="RFingers"/>
    <origin xyz="0 0 0" rpy="0 0 0"/><axis xyz="1 0 0"/>
    <limit lower="0" upper="1" velocity="8.33" effort="0"/>
  </joint>
  <joint name="top_lens" type="fixed">
    <parent link="HeadPitch"/><child link="top_camera"/>
    <origin xyz="0.05871 0 0.06364" rpy="0 0.0209 0"/>
  </joint>
  <joint name="bottom_lens" type="fixed">
    <parent link="HeadPitch"/><child link="bottom_camera"/>
    <origin xyz="0.05071 0 0.01774" rpy="0 0.6929 0"/>
  </joint>
</robot>
