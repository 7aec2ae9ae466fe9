# A NAO follows its partner's object: Murata and others, as told by Tani and White.
# This is the Narrow network, taught unevenly so that it can follow a person.
# docs/imitation.md describes the model.
#
# Remake the brain: bbd train imitation --seed 0
brain: brains/imitation.npz
rate_hz: 10
duration_s: 120               # A simulated run ends after its moves.

task:
  moves: 5
  move_s: [1.4, 2.6]
  pause_s: [0.3, 2.5]
  scatter_m: 0.08

taught_joints: [RShoulderPitch, RShoulderRoll, RElbowYaw, RElbowRoll]
vision: {used: true, hue_deg: 0}
servo_lag_s: [0.03, 0.07]

# Changes to the brain that leave its file alone.
tuning:
  intention: random
  imagine: false
  feedback: 1
  window: 10
  iterations: 0
  rate: 0.1

network:
  fast: 30
  middle: 0
  slow: 10
  biases: 0
  fast_tau: 3
  middle_tau: 10
  slow_tau: 50
  intention: all
  prior_variance: 1.0e-5
  variance_floor: 0.001
  feedback: 0.8
  noise: 0.02

training: {epochs: 1500, batch: 8, rate: 0.01, held_out: 0.1}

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
