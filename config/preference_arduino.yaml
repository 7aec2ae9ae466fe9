# The preference agent for the base of hardware/arduino, with colour filters on its light sensors.
# Keys that are not here come from preference.yaml.
#
# Remake the brain: bbd evolve preference --config preference_arduino --seed 0
brain: brains/preference_arduino.npz

task:
  presentation_s: 25

sensing:
  kind: light_sensors

disturbances:
  sensor_delay_s: [0, 0.2]
  wheel_lag_s: [0.05, 0.3]
  wheel_gain: [0.9, 1.1]

body:                         # As in robots/arduino.yaml.
  radius_m: 0.12
  track_m: 0.18
  wheel_radius_m: 0.045
  top_speed_mps: 0.24
limits:
  linear_mps: 0.24
  angular_radps: 2.7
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
