# TurtleBot3 Burger. Its base has no command time-out, so it is driven through `bbd onboard`.
summary: TurtleBot3 Burger, through `bbd onboard` on the robot
namespace: /
body:
  radius_m: 0.125       # To the rear corners of the collision box in ROBOTIS's URDF.
  track_m: 0.160
  wheel_radius_m: 0.033
  top_speed_mps: 0.22
lidar:
  forward_m: -0.032
  yaw_rad: 0.0
  rate_hz: 5
  rays: 360
  min_range_m: 0.12
  max_range_m: 3.5
limits:
  linear_mps: 0.22
  angular_radps: 2.84
  linear_mps2: 1.0      # The limits from here on are ours.
  angular_radps2: 10.0
  clearance_m: 0.2
  command_timeout_s: 0.2
  sensor_timeout_s: 0.5
