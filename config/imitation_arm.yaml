# What `imitation` changes on an arm with joints.urdf.
# There is no brain until you teach one:
#
#   bbd train imitation --robot arm.yaml DEMONSTRATIONS
taught_joints: []
demonstrations: {slowed: true}
vision: {used: false}
# A Wide prior, since with nothing to see only the initial state can tell the movements apart.
network: {prior_variance: 0.3}
tuning: {feedback: 0.9}
training: {epochs: 3000}
