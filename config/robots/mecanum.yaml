# A base under ros2_control's mecanum_drive_controller, with a lidar that sees all round.
# The controller turns speeds into wheel speeds, so the body here only shapes the brain's commands.
summary: A holonomic base under ros2_control's mecanum_drive_controller, with a lidar
namespace: /
base:
  stops_by_itself: true   # After the controller's reference_timeout. Its default, 0, is refused.
topics:                   # Under the controller's name. It takes TwistStamped.
  cmd_vel: mecanum_drive_controller/reference
  odom: mecanum_drive_controller/odometry
body:
  kinematics: holonomic
  radius_m: 0.15          # To the farthest corner.
  track_m: 0.18
  wheel_radius_m: 0.03
  top_speed_mps: 0.22
lidar:                    # These are for simulation. A real lidar's mount is read from the robot.
  rate_hz: 5
  rays: 72
  min_range_m: 0.12
  max_range_m: 3.5
limits:
  linear_mps: 0.22
  angular_radps: 2.5
  linear_mps2: 1.0
  angular_radps2: 10.0
  clearance_m: 0.2
  command_timeout_s: 0.2
  sensor_timeout_s: 0.5
