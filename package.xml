<?xml version="1.0"?>
<package format="3">
  <name>bbd_controller</name>
  <version>0.4.0</version>
  <description>Classic neurorobotic brains as ROS 2 nodes.</description>
  <maintainer email="maintainers@bbd-controller.invalid">bbd_controller maintainers</maintainer>
  <license>Apache-2.0</license>

  <!-- The Python libraries in setup.py come from pip (`make install`): rosdep has no key for some
       and too old a version of others. -->
  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>builtin_interfaces</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>
  <exec_depend>trajectory_msgs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
