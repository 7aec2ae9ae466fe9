# What `primitives` changes on an arm with joints.urdf.
# There is no brain until you teach one:
#
#   bbd train primitives --robot arm.yaml DEMONSTRATIONS
taught_joints: []
demonstrations: {slowed: true}
# Slow units lead it through a demonstration's pauses. A few demonstrations give few updates, so
# there are more epochs.
network: {fast: 32, slow: 12, fast_tau: 3, slow_tau: 30}
training: {epochs: 4000}
