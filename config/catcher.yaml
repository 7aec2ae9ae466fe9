# The instructed catcher of Di Paolo and Iizuka (2007), after Beer (2003).
# Your own config needs only the keys that it changes. docs/catcher.md describes each one.
#
# Remake the brain: bbd evolve catcher --seed 1
brain: brains/catcher.npz
rate_hz: 10
duration_s: 64.5              # Five drops.

# Changes to the brain that leave its file alone.
tuning:
  input_scale: 1
  plasticity_scale: 1
  lesion: 0

task:
  instruction: random
  shape: random
  size_m: [0.2, 0.4]
  offset_m: [-0.2, 0.2]
  height_m: 1.1
  fall_mps: 0.08
  pause_s: 1

rays:
  count: 7
  length_m: 0.7
  fan_rad: [0.05, 1.5]
  noise: 0.02

body:
  radius_m: 0.15
  track_m: 0.2
  wheel_radius_m: 0.04
  top_speed_mps: 1.0
lidar:
  fitted: false
  forward_m: 0
  yaw_rad: 0
  rate_hz: 5
  rays: 360
  min_range_m: 0.12
  max_range_m: 3.5
limits:                       # Wider than anything that the motors can ask.
  linear_mps: 2.0
  angular_radps: 1.0
  linear_mps2: 1000
  angular_radps2: 1000
  clearance_m: 0.2
  command_timeout_s: 0.2
  sensor_timeout_s: 0.5

network:
  interneurons: 7
  mirror: true
  centre_crossing: true
  weight: [-10, 10]
  input_weight: [-10, 10]
  bias: [-10, 10]
  gain: 1
  tau_s: [0.1, 3]

evolution:
  optimiser: cmaes
  generations: 1500
  population: 48
  trials: 6
  validation_trials: 128
  sigma: 0.1
  ga:
    bits: 8
    kept: 24
    mutation: 0.005
