# Phonotaxis as published in section 5.2 of Aguilera (2011).
# Keys that are not here come from phonotaxis.yaml.
# The thesis has no units; metres and seconds are assumed. "Ours" marks what it leaves open.
# Also ours: random first phases, and uniform crossover of bits.
#
# Remake the brain: bbd evolve phonotaxis --config phonotaxis_thesis --seed 0
brain: brains/phonotaxis_thesis.npz
rate_hz: 20                   # Ours.
duration_s: 400
detour: false

task:
  start_distance_m: [4, 6]    # Ours: with the motor gain, it fits the published arrival at 70 s.
  arrival_m: 1.0              # F_P counts the time within this distance.
  fitness: thesis

disturbances:                 # None.
  sensor_delay_s: 0
  sensor_rate_hz: 1000
  range_noise_m: 0
  wheel_lag_s: 0
  wheel_gain: 1

body:
  radius_m: 0.1
  track_m: 0.2
  top_speed_mps: 0.1          # Ours: the motor gain.
limits:                       # Wider than anything that the motors can ask.
  linear_mps: 0.2
  angular_radps: 2.0
  linear_mps2: 1000
  angular_radps2: 1000

network:
  oscillators: 4
  frequency_radps: [0, 5]
  coupling_radps: [0, 5]
  wavenumber_radpm: [0, 15]
  halting_units: 0

training:                     # Evolution has the same trials as a run.
  duration_s: 0
  false_halt_cost: 0
  hard_share: 0

evolution:
  optimiser: ga
  generations: 40             # The thesis needed 8.
  population: 80
  trials: 24                  # Ours.
  validation_trials: 128      # Ours.
  ga:
    bits: 5
    kept: 20
    mutation: 0.01
