# One network with parametric bias holds three reaches and two rhythms of a NAO's right arm.
# docs/primitives.md describes the model.
#
# Remake the brain: bbd train primitives --seed 0
brain: brains/primitives.npz
rate_hz: 10
duration_s: 12

task:
  kind: movements
  takes: 10
  place: [-1, 1]
  repeats: 3
  primitive_s: 2

taught_joints: [RShoulderPitch, RShoulderRoll, RElbowYaw, RElbowRoll]
vision: {used: false, hue_deg: 0}
servo_lag_s: [0.03, 0.07]

# Changes to the brain that leave its file alone.
tuning:
  intention: random
  imagine: false
  feedback: 0.8
  window: 10
  iterations: 0
  rate: 0.1

network:
  fast: 28
  middle: 0
  slow: 0
  biases: 4
  fast_tau: 2
  middle_tau: 10
  slow_tau: 50
  intention: biases
  prior_variance: 1
  variance_floor: 0
  feedback: 0.8
  noise: 0.02

training: {epochs: 1000, batch: 8, rate: 0.01, held_out: 0.1}

# The robot `sim`: a NAO, as in robots/nao.yaml.
body: {radius_m: 0.16, track_m: 0.229, wheel_radius_m: 0.05, top_speed_mps: 0.095}
joints: {model: nao}
lidar: {fitted: false, forward_m: 0, yaw_rad: 0, rate_hz: 10, rays: 360, min_range_m: 0, max_range_m: 10}
limits:
  linear_mps: 0.095
  angular_radps: 0.83
  linear_mps2: 1.0
  angular_radps2: 10.0
  clearance_m: 0.2
  command_timeout_s: 0.2
  sensor_timeout_s: 0.5
