# Darwin VII forages among blocks, and learns which of them taste good.
# Your own config needs only the keys that it changes. docs/darwin7.md describes the model.
# Values marked "paper" are from Krichmar & Edelman (2005). All others are ours.
brain: anatomy/darwin7.yaml   # An anatomy gives a naive subject for each seed; or a saved subject.
rate_hz: 5                    # Paper: a cycle takes about 200 ms.
duration_s: 900

tuning:
  lesion: none
  learning: true

camera:
  forward_m: 0.12
  height_m: 0.30
  view_rad: 0.52
  tilt_rad: [0.7, 1.3]
  white_level: 120
microphone:
  channels: 2                 # Paper.
  rate_hz: 16000
  loud_dbfs: -12
gripper:
  fitted: true
  reach_m: 0.20
  patience_s: 1.6

behaviour:
  threshold: 0.3              # Paper.
  cruise_mps: 0.15
  approach_mps: 0.06
  turn_radps: 1.5
  near_m: 0.12
  look_s: 1.4
  stare_s: 1.4
  taste_s: 1.6

blocks:
  count: 12
  striped_share: 0.5
  patterned: true
  beeping: true
  tastes: usual
  spacing_m: 0.5
  light: [0.75, 1.05]
  pixel_noise: 0.02
  sound_noise: 0.03

arena:
  walls: auto
  length_m: 3.2
  width_m: 3.2
  margin_m: 0.5

wheels:
  lag_s: [0.05, 0.15]
  gain: [0.95, 1.05]

# body, lidar and limits describe the robot `sim`. Any other robot brings its own.
body:
  radius_m: 0.15
  track_m: 0.25
  wheel_radius_m: 0.05
  top_speed_mps: 0.3
lidar:                        # Paper: eight infrared sensors, 45 degrees apart.
  forward_m: 0
  yaw_rad: 0
  rate_hz: 5
  rays: 8
  min_range_m: 0.05
  max_range_m: 1
limits:
  linear_mps: 0.3
  angular_radps: 2
  linear_mps2: 1
  angular_radps2: 10
  clearance_m: 0.1
  command_timeout_s: 0.5
  sensor_timeout_s: 0.6
