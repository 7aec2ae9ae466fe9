# Phonotaxis on a NAO, which walks slowly and acts on a command 0.8 s late.
# It hears in buffers of 170 ms. This is laid over phonotaxis.yaml whenever the robot is a NAO.
#
# Remake the brain: bbd evolve phonotaxis --robot sim:nao --seed 0
brain: brains/phonotaxis_nao.npz
rate_hz: 20

disturbances:
  sensor_delay_s: [0.1, 0.5]
  sensor_rate_hz: [5, 20]
  range_noise_m: [0, 0.02]
  wheel_lag_s: [0.05, 0.3]
  wheel_gain: [0.9, 1.1]

network:
  oscillators: 4
  frequency_radps: [-4, 4]
  coupling_radps: [-2, 4]
  wavenumber_radpm: [0, 20]

training:                    # Evolution has the same trials as a run.
  duration_s: 0
  false_halt_cost: 0
  hard_share: 0

evolution:
  generations: 400
