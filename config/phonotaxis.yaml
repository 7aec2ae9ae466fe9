# Phonotaxis for a TurtleBot3-sized robot, evolved to cope with slow, weak and noisy ones too.
# Your own config needs only the keys that it changes. docs/phonotaxis.md describes each one.
#
# Remake the brain: bbd evolve phonotaxis --seed 0
brain: brains/phonotaxis.npz
rate_hz: 50
duration_s: 240              # Enough at a third of the speed. A run ends when the brain halts.
# The reflex turns 60 degrees after a bump or a stall. It leaves an edge after the body's radius plus
# the clearance, a distance that doubles whenever it is blocked again nearby. Past eight times the
# first, it tries the other way round.
detour: true

# Changes to the brain that leave its file alone.
tuning:
  frequency_scale: 1
  sensor_frequency_scale: 1
  coupling_scale: 1
  input_scale: 1
  lesion: 0

task:
  start_distance_m: [2, 5]
  arrival_m: 0.3
  max_jump_m: 1.0
  fitness: arrival

arena:
  walls: false
  length_m: 7
  width_m: 6
  margin_m: 0.5

disturbances:
  sensor_delay_s: [0, 0.2]
  sensor_rate_hz: [20, 50]
  range_noise_m: [0, 0.02]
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
  rays: 360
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
  oscillators: 5
  frequency_radps: [-10, 10]
  coupling_radps: [-5, 10]
  wavenumber_radpm: [0, 3.5]  # A shorter wave turns 10 cm of noise into radians of phase.
  halting_units: 1

training:
  duration_s: 80
  false_halt_cost: 4
  hard_share: 0.2
  speed_limit_mps: [0.07, 0.15]
  wheel_gain: [0.45, 0.8]
  range_noise_m: [0.05, 0.12]
  sensor_rate_hz: [3, 8]
  beacon_height_m: [0.2, 0.5]

evolution:
  optimiser: cmaes
  generations: 600
  population: 128
  trials: 32
  validation_trials: 1024
  sigma: 0.2
  ga:
    bits: 5
    kept: 20
    mutation: 0.01
