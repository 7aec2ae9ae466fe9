# The hierarchical RNNPB: an upper network drives the parametric bias of a lower one, which reaches
# for a ball, and then lifts, slides or pulls it.
#
# Remake the brain: bbd train primitives --config primitives_hierarchy --seed 0
brain: brains/primitives_hierarchy.npz
duration_s: 15.5
task: {kind: objects, takes: 3}
vision: {used: true}
tuning: {feedback: 0.95}
network:
  coupling: top_down
  fast: 38                    # The lower network,
  middle: 6                   # and its bias.
  slow: 16                    # The upper network,
  biases: 4                   # and its bias, which is the intention.
  fast_tau: 4
  middle_tau: 10
  slow_tau: 70
  intention: biases
  feedback: 0.88
  noise: 0.12                 # Much, so that the bias and not the input chooses the primitive.
training: {epochs: 1400, batch: 2, rate: 0.005, held_out: 0}
