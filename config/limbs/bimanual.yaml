# The brain of `bimanual`. docs/bimanual.md has its equation.
limbs:
  centre_rad: 0.6
  growth: 3.5
  van_der_pol: 36.0
  rayleigh: 1.7
  alpha: -0.45
  beta: 7.0
