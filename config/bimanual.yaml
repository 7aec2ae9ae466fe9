# Bimanual coordination on a NAO. docs/bimanual.md describes the settings.
brain: limbs/bimanual.yaml
rate_hz: 50
duration_s: 120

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
