# Coordination dynamics without a body: chapters 2 and 3 of Aguilera (2011).
# Your own config needs only the keys that it changes. docs/coordination.md describes each one.
# The thesis gives none of these values; all are ours.
steps_s: [0.005, 0.02]

hkb:
  a_radps: 0.7                # With b, this puts the two transitions at the thesis's 1 and 2 rad/s.
  b_radps: 0.75
  noise_rad2ps: 0.002

crowd:
  oscillators: 1000
  spread_radps: 1
  networks: 16

hebbian:
  rate_hz: 0.02
  strength_radps: 0.3

information:
  coupling_radps: 0.4
  spread_radps: 0.2
  history: 2
  resolution_radps: 0.01
