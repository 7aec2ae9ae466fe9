# Navigation for a TurtleBot3-sized robot, in rooms that are furnished anew for each trial.
# Your own config needs only the keys that it changes. docs/navigation.md describes each one.
#
# Remake the brain: bbd evolve navigation --brain ctrnn --seed 0
brain: brains/navigation.npz
rate_hz: 10
duration_s: 120

task:
  start_m: random
  goal_m: random
  start_heading_rad: random
  start_distance_m: [4.5, 8]
  arrival_m: 0.25
  furniture: auto
  furniture_length_m: [0.4, 1.6]
  furniture_width_m: [0.3, 0.8]

arena:
  walls: auto
  length_m: 7
  width_m: 6
  margin_m: 0.5

sectors:
  count: 7
  view_rad: 3.67
  reach_m: 1.0

disturbances:
  wheel_lag_s: [0.05, 0.3]
  wheel_gain: [0.9, 1.1]

# body, lidar and limits describe the robot `sim`. Any other robot brings its own.
body:
  radius_m: 0.125
  track_m: 0.160
  wheel_radius_m: 0.033
  top_speed_mps: 0.22
lidar:
  forward_m: -0.032
  yaw_rad: 0.0
  rate_hz: 5
  rays: 72                   # A fifth of a TurtleBot3's, for speed. Sectors read much the same.
  min_range_m: 0.12
  max_range_m: 3.5
limits:
  linear_mps: 0.22
  angular_radps: 2.84
  linear_mps2: 1.0
  angular_radps2: 10.0
  clearance_m: 0.2
  command_timeout_s: 0.2
  sensor_timeout_s: 0.5

network:
  neurons: 5

training:
  cluttered_share: 0.6

evolution:
  optimiser: cmaes
  generations: 200
  population: 64
  trials: 16
  validation_trials: 512
  sigma: 0.15
  ga:
    bits: 8
    kept: 12
    mutation: 0.01
