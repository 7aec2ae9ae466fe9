# A network of three timescales reaches for a ball, and then lifts, slides or pulls it.
#
# Remake the brain: bbd train primitives --config primitives_objects --seed 0
brain: brains/primitives_objects.npz
duration_s: 15.5
task: {kind: objects, takes: 3}
vision: {used: true}
tuning: {feedback: 0.95}
network:
  fast: 32
  middle: 20
  slow: 12
  biases: 0
  fast_tau: 2
  middle_tau: 5
  slow_tau: 70
  intention: slow
  prior_variance: 1000
  feedback: 0.95
  noise: 0.01
training: {epochs: 1000, batch: 2, held_out: 0}
