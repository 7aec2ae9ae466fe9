# The Wide network expects one order, and error regression changes its mind.
# Its partner keeps the even pace of the paper. Regression moves all units, not the slow ones alone,
# so it follows an uneven pace too.
#
# Remake the brain: bbd train imitation --config imitation_wide --seed 0
brain: brains/imitation_wide.npz
task: {move_s: 1.6, pause_s: 0.4, scatter_m: 0}
network: {prior_variance: 0.3, slow_tau: 150, feedback: 0.5}
tuning: {regressed: all, window: 3, iterations: 30, rate: 0.04}
