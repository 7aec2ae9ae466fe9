# Demonstrations of neural fields, for `bbd reproduce fields`. docs/fields.md describes them.
architectures: ""   # A folder with your own regimes.yaml, search.yaml and so on.
trials: 100
noise_scale: 1
