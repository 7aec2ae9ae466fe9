# A NAO v5 or v6, through our own driver. Give its address with --address.
summary: NAO v5 or v6, over the network with NAOqi
namespace: /
beacon: microphone        # Its own.
base:
  driver: nao
  address: nao.local
body:                     # Its walk, modelled as wheels: 0.095 m/s, or 0.83 rad/s.
  radius_m: 0.16
  track_m: 0.229
  wheel_radius_m: 0.05
  top_speed_mps: 0.095
joints:
  model: nao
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
