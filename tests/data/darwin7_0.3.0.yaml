# The anatomy of Darwin VII as 0.3.0 shipped it.

areas:
  Retina: {shape: [64, 64]}
  VisB: {shape: [64, 64], gain: 2.5, threshold: 0.92}
  VisH: {shape: [64, 64], gain: 5, threshold: 0.76}
  VisV: {shape: [64, 64], gain: 5, threshold: 0.76}
  IT: {shape: [28, 28], persistence: 1.0, threshold: 0.03}
  IT_inh: {shape: [14, 14], persistence: 0.5}
  Collic: {shape: [30, 30], gain: 5, threshold: 0.6}
  LCoch: {shape: 64}
  RCoch: {shape: 64}
  Aud: {shape: [28, 28], persistence: 0.3, threshold: 0.15}
  Aud_inh: {shape: [14, 14], persistence: 0.2}
  Taste_app: {shape: 1}
  Taste_ave: {shape: 1}
  Mot_app: {shape: [6, 8], persistence: 0.2, threshold: 0.05}
  Mot_ave: {shape: [6, 8], persistence: 0.2, threshold: 0.05}
  Mot_app_inh: {shape: [4, 4]}
  Mot_ave_inh: {shape: [4, 4]}
  Value: {shape: [6, 9], gain: 2, persistence: 0.3, threshold: 0.25}

inputs:
  image: Retina
  sound: [LCoch, RCoch]
  taste: [Taste_app, Taste_ave]

outputs:
  appetitive: {area: Mot_app}
  aversive: {area: Mot_ave}
  gaze: {area: Collic, read: vector}
  value: {area: Value}
  seeing: {area: IT}
  hearing: {area: Aud}

rules:
  categories:
    rate: 0.055
    thresholds: [0.03, 0.13]
    depression: 0.4
    decay: 0.0008
    competition: 1.6
    max_weight: 0.5
  tones:
    rate: 0.02
    thresholds: [0.15, 0.4]
    decay: 0.0002
    competition: 2
    max_weight: 0.5
  conditioning:
    gate: Value
    rate: 0.014
    thresholds: [0.05, 0.12]
    depression: 0.1
    decay: 0.00005
    competition: 3
    max_weight: 0.3

projections:
  - from: Retina
    to: VisB
    wiring: topographic
    weight: 0.0625
    kernel:
      - [0, 1, 1, 1, 0]
      - [1, 1, 0, 1, 1]
      - [1, 0, 0, 0, 1]
      - [1, 1, 0, 1, 1]
      - [0, 1, 1, 1, 0]
  - from: Retina
    to: VisH
    wiring: topographic
    kernel:
      - [-0.2, -0.4, -0.2]
      - [0, 0, 0]
      - [0.25, 0.5, 0.25]
      - [0, 0, 0]
      - [-0.2, -0.4, -0.2]
  - from: Retina
    to: VisV
    wiring: topographic
    kernel:
      - [-0.2, 0, 0.25, 0, -0.2]
      - [-0.4, 0, 0.5, 0, -0.4]
      - [-0.2, 0, 0.25, 0, -0.2]
  - {from: Retina, to: Collic, wiring: topographic, field: [4, 4], weight: 0.0625}

  - from: [VisB, VisH, VisV]
    to: IT
    wiring: nontopographic
    fan_in: 90
    weight: [0, 0.083]
    rule: categories
  - {from: IT, to: IT, wiring: surround, ring: [1, 1.5], weight: [0.01, 0.02]}
  - {from: IT, to: IT_inh, wiring: topographic, field: [4, 4], weight: [0.015, 0.025]}
  - {from: IT_inh, to: IT, wiring: surround, ring: [2, 6.9], fan_in: 20, weight: [-0.3, -0.22]}

  - from: [LCoch, RCoch]
    to: Aud
    wiring: topographic
    field: [1, 11]
    weight: [0.08, 0.2]
    rule: tones
  - {from: Aud, to: Aud, wiring: surround, ring: 1, weight: [0.03, 0.05]}
  - {from: Aud, to: Aud_inh, wiring: topographic, field: [4, 4], weight: [0.05, 0.07]}
  - {from: Aud_inh, to: Aud, wiring: surround, ring: [2, 6.9], fan_in: 12, weight: [-0.08, -0.06]}

  - from: [IT, Aud]
    to: [Mot_app, Mot_ave, Value]
    wiring: nontopographic
    fan_in: 130
    weight: [0, 0.004]
    rule: conditioning

  - {from: Taste_app, to: [Mot_app, Value], wiring: nontopographic, weight: [2, 2.5]}
  - {from: Taste_ave, to: [Mot_ave, Value], wiring: nontopographic, weight: [2, 2.5]}
  - {from: Taste_app, to: Mot_ave, wiring: nontopographic, weight: -4}
  - {from: Taste_ave, to: Mot_app, wiring: nontopographic, weight: -4}
  - {from: Mot_app, to: Mot_ave_inh, wiring: nontopographic, fan_in: 12, weight: [0.07, 0.1]}
  - {from: Mot_ave, to: Mot_app_inh, wiring: nontopographic, fan_in: 12, weight: [0.07, 0.1]}
  - {from: Mot_app_inh, to: Mot_app, wiring: nontopographic, weight: [-0.14, -0.1]}
  - {from: Mot_ave_inh, to: Mot_ave, wiring: nontopographic, weight: [-0.14, -0.1]}
