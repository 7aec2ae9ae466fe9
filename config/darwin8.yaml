# Darwin VIII learns from a tone which of four shapes to look at, and then picks it out of a pair.
# Your own config needs only the keys that it changes. docs/darwin8.md describes the model.
brain: anatomy/darwin8.yaml   # An anatomy gives a naive subject for each seed; or a saved subject.
rate_hz: 10                   # The anatomy and behaviour.delay_s are tuned for this rate.
duration_s: 192               # The lessons, and eight trials.

tuning:
  lesion: none
  learning: true
  reentry: true
  scramble: none

protocol:
  target: red_diamond
  lessons: 1
  lesson_s: 15                # Time to drive up to a shape, and back.
  trial_s: 15
  pause_s: 1

shapes:
  side_m: [0.10, 0.12]
  distance_m: [1.0, 1.1]
  apart_m: [0.29, 0.34]
  drift_m: 0
  light: [0.6, 1.1]
  pixel_noise: 0.02
  sound_noise: 0.03

camera:
  forward_m: 0.09
  height_m: 0.21
  view_rad: 0.98              # As on a NAO.
microphone:
  channels: 1
  rate_hz: 16000
  loud_dbfs: -12

behaviour:
  gain_hz: 4
  turn_radps: 0.4
  delay_s: 0.7
  approach_mps: 0.07
  approach_m: auto

disturbances:
  wheel_lag_s: [0.05, 0.15]
  wheel_gain: [0.95, 1.05]

# body, lidar and limits describe the robot `sim`. Any other robot brings its own.
body:
  radius_m: 0.15
  track_m: 0.25
  wheel_radius_m: 0.05
  top_speed_mps: 0.3
lidar:
  fitted: false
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
