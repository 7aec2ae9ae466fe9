# Phonotaxis for a range as noisy as radio's: up to 12 cm.
# Keys that are not here come from phonotaxis.yaml.
#
# Remake the brain: bbd evolve phonotaxis --config phonotaxis_noisy --seed 0
brain: brains/phonotaxis_noisy.npz

disturbances:
  range_noise_m: [0, 0.12]
