# Two levels of experts watch a robot travel through two rooms.
# From Tani and Nolfi, as told by Tani and White. docs/rooms.md describes the model.
#
# Remake the brain: bbd train rooms --seed 0
brain: brains/rooms.npz
rate_hz: 5
duration_s: 320

task:
  speed_mps: 0.4
  stay_s: [80, 140]
  range_noise_m: 0.01
  slip_radps: 0.05
  travels: 5

# Changes to the brain that leave its file alone.
tuning:
  intention: none
  imagine: false
  feedback: 0
  window: 32
  iterations: 20
  rate: 0
  top_down: 0.95
  variance_gain: 0.04

network:
  lower: {experts: 12, units: 2, tau: 2, variance: 0.02, stiffness: 2, noise: 0.1}
  upper: {experts: 2, units: 16, tau: 2, variance: 0.5, stiffness: 10, noise: 0.5}
  stride: 5

training: {epochs: 80, batch: 1, rate: 0.02, held_out: 0.2}

body: {radius_m: 0.1, track_m: 0.16, wheel_radius_m: 0.033, top_speed_mps: 0.8}
lidar: {forward_m: 0, yaw_rad: 0, rate_hz: 5, rays: 36, min_range_m: 0.05, max_range_m: 3.5}
limits:                       # Wider than anything that the pilot asks.
  linear_mps: 0.6
  angular_radps: 1.5
  linear_mps2: 100
  angular_radps2: 100
  clearance_m: 0.05
  command_timeout_s: 0.4
  sensor_timeout_s: 0.6
