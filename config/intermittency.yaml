# The toad of section 4.3 of Aguilera (2011), as a wheeled robot that chases a flitting lamp.
# Your own config needs only the keys that it changes. docs/intermittency.md describes each one.
#
# Remake the brain: bbd evolve intermittency --seed 0
brain: brains/intermittency.npz
rate_hz: 20
duration_s: 120

# Changes to the brain that leave its file alone.
tuning:
  strategy: optimal
  complete_aim: 0.99          # Within 8 degrees.
  bout_scale: 1

prey:
  speed_mps: [0.2, 0.8]
  darts_hz: 2
  range_m: 1.5
  caught_m: 0.2

sensing:
  half_distance_m: 1.5
  blurred_mps: 0.02
  dark_level: 0

disturbances:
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
  bout_s: [0.1, 5]
  memory_s: [1, 60]
  turn_gain: 0.36             # Fixed: the bearing shrinks with a time constant of 1 s.

evolution:
  optimiser: ga
  generations: 20
  population: 32
  trials: 128
  validation_trials: 1024
  sigma: 0.2
  ga:
    bits: 8
    kept: 8
    mutation: 0.02

theory:
  steps_s: [0.0005, 0.01]
  neurons: 20
  noise: 0.4
  deepest_radps: 0.35         # Ours: a then spans about as much as in figure 4.6.
