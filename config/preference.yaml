# The preference agent of Di Paolo and Iizuka (2007), with a pair of light sensors for each light.
# Your own config needs only the keys that it changes. docs/preference.md describes each one.
#
# Remake the brain: bbd evolve preference --seed 14
brain: brains/preference.npz
rate_hz: 10
duration_s: 200

# Changes to the brain that leave its file alone.
tuning:
  input_scale: 1
  plasticity_scale: 1
  lesion: 0

task:
  presentation_s: 20
  distance_m: [1.5, 2.25]
  arrival_m: 0.4

sensing:
  kind: light_sensors
  half_distance_m: 1.5
  dark_level: 0
  hue_a_deg: 0
  hue_b_deg: 120
  field_of_view_rad: 1.05
  width_px: 160
  lamp_radius_m: 0.08

disturbances:
  sensor_delay_s: 0
  wheel_lag_s: 0
  wheel_gain: 1

# body, lidar and limits describe the robot `sim`. Any other robot brings its own.
body:
  radius_m: 0.125
  track_m: 0.160
  wheel_radius_m: 0.033
  top_speed_mps: 0.22
lidar:
  fitted: false
  forward_m: 0
  yaw_rad: 0
  rate_hz: 5
  rays: 360
  min_range_m: 0.12
  max_range_m: 3.5
limits:                       # Wider than anything that the motors can ask.
  linear_mps: 0.3
  angular_radps: 3.0
  linear_mps2: 1000
  angular_radps2: 1000
  clearance_m: 0.2
  command_timeout_s: 0.2
  sensor_timeout_s: 0.5

network:
  neurons: 8
  impartial: true
  mirror: true
  centre_crossing: true
  weight: [-8, 8]
  input_weight: [-4, 4]
  bias: [-3, 3]
  gain: 1
  tau_s: [0.1, 3]
  rivalry: 0
  readout: [-3, 3]
  learning_rate_hz: [0.005, 0.04]
  low_band: [0.1, 0.35]
  high_band: [0.65, 0.9]

training:
  presentations: 10
  free_share: 1
  loyalty: 1
  homeostasis: 1

evolution:
  optimiser: cmaes
  generations: 200
  population: 64
  trials: 2
  validation_trials: 32
  sigma: 0.1
  ga:
    bits: 8
    kept: 16
    mutation: 0.005
