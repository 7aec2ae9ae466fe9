# Phonotaxis for a range that is noisier than the default brain can use: up to 20 cm.
# Keys that are not here come from phonotaxis.yaml.
#
# Remake the brain: bbd evolve phonotaxis --config phonotaxis_noisy --seed 0
brain: brains/phonotaxis_noisy.npz

task:
  max_jump_m: 2.0

disturbances:
  range_noise_m: [0, 0.2]

network:
  wavenumber_radpm: [0, 2.5]

training:
  range_noise_m: [0.15, 0.25]
