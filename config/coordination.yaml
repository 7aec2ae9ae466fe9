# Coordination dynamics without a body: chapters 2 and 3 of Aguilera (2011).
# Your own config needs only the keys that it changes. docs/coordination.md describes each one.
# The thesis gives none of these values; all are ours.
steps_s: [0.005, 0.02]

hkb:
  a_radps: 0.7                # With b, this puts the two transitions at the thesis's 1 and 2 rad/s.
  b_radps: 0.75
  noise_rad2ps: 0.002

# Each coupling is K/N, and one frequency is drawn from each quantile of a Gaussian. The critical K
# comes from fitting 1/K as a quadratic in r^2, for r from 0.4 to 0.82, and reading it at r = 0.
crowd:
  oscillators: 1000
  spread_radps: 1
  networks: 16

hebbian:
  rate_hz: 0.02
  strength_radps: 0.3

# As the coupling grows: 1,024 rings of 10 oscillators with 2 neighbours, sampled every 2 s. Over
# time: 384 rings of 64 with 12 neighbours, every 0.16 s, with ten times the noise. Without noise, a
# rate would hold unbounded information. Some rings lock in a twisted state, so r stays below 1.
information:
  coupling_radps: 0.4
  spread_radps: 0.2
  history: 2
  resolution_radps: 0.01
