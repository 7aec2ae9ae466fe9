# Fields ground spatial language: `bbd ground` and `bbd reproduce relations`. See docs/relations.md.
# Your own config needs only the keys that it changes.
brain: architectures/relations.yaml
patience_s: 120
least_saturation: 0.2

# The rest is for `bbd reproduce`, whose pictures are of cans on a floor.
scenes:
  count: 160
  targets: [2, 3]
  references: [1, 3]
  others: [0, 3]
camera:
  forward_m: 0
  height_m: 1.5
  view_rad: 0.85
  tilt_rad: 1.2
lighting:
  level: [0.5, 1.1]
  tint: 0.08
  paint_deg: 5
  pixel_noise: 0.02
