# The preference agent for a real base: it sees through a camera, late, and its wheels lag.
# Keys that are not here come from preference.yaml.
#
# Remake the brain: bbd evolve preference --config preference_turtlebot3 --seed 0
brain: brains/preference_turtlebot3.npz

task:
  presentation_s: 25

sensing:
  kind: camera

disturbances:
  sensor_delay_s: [0.05, 0.25]
  wheel_lag_s: [0.05, 0.3]
  wheel_gain: [0.9, 1.1]

limits:                       # The TurtleBot3's.
  linear_mps: 0.22
  angular_radps: 2.84
  linear_mps2: 1.0
  angular_radps2: 10.0

# This brain is for driving, not for the paper's claims. Its preference is built in, by `rivalry`.
network:
  weight: [-4, 4]
  input_weight: [-8, 8]
  tau_s: [0.1, 10]
  rivalry: 1
  learning_rate_hz: [0, 0.01]
  low_band: [0.15, 0.4]
  high_band: [0.6, 0.85]

training:
  presentations: 12
  free_share: 0.85
  loyalty: 0.55
  homeostasis: 0.6

evolution:
  generations: 300
  population: 128
  trials: 4
  validation_trials: 64
  sigma: 0.06
