# The brain of `bimanual`: two limb oscillators and their coupling. docs/bimanual.md has the equation.
limbs:
  centre_rad: 0.6
  growth: 3.5
  van_der_pol: 36.0
  rayleigh: 1.7
  alpha: -0.45
  beta: 7.0
