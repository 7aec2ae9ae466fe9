# A robot is shown a sequence of colours once, and then finds them in that order.
# Your own config needs only the keys that it changes. docs/color_sequence.md describes the model.
brain: architectures/color_sequence.yaml
rate_hz: 10
duration_s: 400

task:                         # For simulations. A real robot is shown its sequence by you.
  sequence: yellow, red, green, blue, red     # The slides'. Or `random`.
  length: [3, 7]
  distractors: 3
  spacing_m: 0.7
  show_s: [1.5, 4]
  pause_s: [0.5, 4]
  moves_target: false
  arenas: 40

camera:
  forward_m: 0.12
  height_m: 0.21
  view_rad: 0.85              # 49 degrees: a webcam of 4 by 3 that sees 62 degrees across.
  tilt_rad: 0.35
behaviour:
  cruise_mps: 0.2
  turn_radps: 0.8
  reach_m: 0.27
  near_m: 0.7
  least_saturation: 0.35

lighting:
  level: [0.5, 1.1]
  tint: 0.08
  paint_deg: 5
  pixel_noise: 0.02

arena:
  walls: auto
  length_m: 4.2
  width_m: 4.2
  margin_m: 0.7

wheels:
  wheel_lag_s: [0.05, 0.15]
  wheel_gain: [0.95, 1.05]

# body, lidar and limits describe the robot `sim`. Any other robot brings its own.
body:
  radius_m: 0.13
  track_m: 0.2
  wheel_radius_m: 0.04
  top_speed_mps: 0.3
lidar:
  forward_m: 0
  yaw_rad: 0
  rate_hz: 5
  rays: 36
  min_range_m: 0.05
  max_range_m: 3.5
limits:
  linear_mps: 0.3
  angular_radps: 2
  linear_mps2: 1
  angular_radps2: 10
  clearance_m: 0.1
  command_timeout_s: 0.3
  sensor_timeout_s: 0.6
