# A NAO through naoqi_driver2, which has no command time-out: run both it and `bbd onboard` on the
# robot. Its joint commands, bumpers, touch pads and sound have types of its own, so are not used.
summary: NAO through naoqi_driver2 and `bbd onboard`; it walks, but its joints are only read
namespace: /
topics:
  camera: camera/front/image_raw
body:
  radius_m: 0.16
  track_m: 0.229
  wheel_radius_m: 0.05
  top_speed_mps: 0.095
joints:
  model: nao
  movable: false
lidar:
  fitted: false
limits:
  linear_mps: 0.095
  angular_radps: 0.83
  linear_mps2: 1.0        # The limits from here on are ours.
  angular_radps2: 10.0
  clearance_m: 0.2
  command_timeout_s: 0.2
  sensor_timeout_s: 0.5
