# Darwin VII. docs/darwin7.md gives the equations and this file's format.
#
# From Krichmar & Edelman (2005): 18 areas, 19,556 units and about 450,000 synapses; a retina of 64
# by 64; the six systems and which projects to which; topographic or not; local excitation with
# surround inhibition; and which synapses learn, by activity or under value.
# The paper's tables were not available. So EVERY OTHER NUMBER here is ours, and so are the
# inhibitory areas (named _inh), Surprise, the inhibition between good and bad, and `competition`.

areas:
  # Sight. The feature maps are transient, and IT persists.
  Retina: {shape: [64, 64]}
  VisB: {shape: [64, 64], gain: 2.5, threshold: 0.92}
  VisH: {shape: [64, 64], gain: 5, threshold: 0.76}
  VisV: {shape: [64, 64], gain: 5, threshold: 0.76}
  IT: {shape: [28, 28], persistence: 0.75, threshold: 0.03}
  IT_inh: {shape: [14, 14], persistence: 0.67}
  # Tracking.
  Collic: {shape: [30, 30], gain: 5, threshold: 0.6}
  # Hearing: 2 to 5.15 kHz, in bands of 50 Hz.
  LCoch: {shape: 64}
  RCoch: {shape: 64}
  Aud: {shape: [28, 28], persistence: 0.3, threshold: 0.05}
  Aud_inh: {shape: [14, 14], persistence: 0.2}
  # Taste and action: appetitive and aversive.
  Taste_app: {shape: 1}
  Taste_ave: {shape: 1}
  Mot_app: {shape: [6, 8], persistence: 0.2, threshold: 0.05}
  Mot_ave: {shape: [6, 8], persistence: 0.2, threshold: 0.05}
  # Value. It outlasts what set it off, and then adapts.
  Value: {shape: [6, 9], persistence: 0.95, threshold: 0.05}
  Value_inh: {shape: [4, 4], persistence: 0.965}
  Surprise: {shape: [4, 4]}

inputs:
  image: Retina
  sound: [LCoch, RCoch]
  taste: [Taste_app, Taste_ave]

outputs:
  appetitive: {area: Mot_app}
  aversive: {area: Mot_ave}
  gaze: {area: Collic, read: vector}
  # These three only go into the list of encounters.
  value: {area: Value}
  seeing: {area: IT}
  hearing: {area: Aud}

rules:
  categories:
    rate: 0.09
    thresholds: [0.045, 0.13]
    depression: 0.6
    decay: 0.0008
    competition: 0.72
    max_weight: 0.5
  tones:
    rate: 0.15
    thresholds: [0.1, 0.22]
    decay: 0.0002
    competition: 4
    max_weight: 0.5
  conditioning:
    gate: Value
    rate: 0.05
    thresholds: [0.05, 0.2]
    depression: 0.3
    decay: 0.00005
    competition: 1.2
    max_weight: 0.5
  # A good block must be learned before a bad one's response spreads to it, since a refused block
  # is not tasted. Responses well below that to a taste fade, so this one does not spread in turn.
  appetite:
    gate: Value
    rate: 0.3
    thresholds: [0.05, 0.7]
    depression: 0.5
    decay: 0.00005
    competition: 0.3
    max_weight: 0.5
  # With more competition, each cue would erase the other: both excite the same units.
  prediction:
    gate: Value
    rate: 0.14
    thresholds: [0.02, 0.05]
    depression: 0.3
    decay: 0.00005
    competition: 0.2
    max_weight: 0.25

projections:
  # Blobs: white all round, which stripes never are.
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
  # Lines: white between two dark flanks, which the edge of a blob is not.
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

  # Every IT unit samples all three maps: none starts with a category. Blobs excite fewer units.
  - {from: VisB, to: IT, wiring: nontopographic, fan_in: 108, weight: [0, 0.048], rule: categories}
  - from: [VisH, VisV]
    to: IT
    wiring: nontopographic
    fan_in: 58
    weight: [0, 0.048]
    rule: categories
  - {from: IT, to: IT, wiring: surround, ring: [1, 1.5], weight: [0.008, 0.016]}
  - {from: IT, to: IT_inh, wiring: topographic, field: [4, 4], weight: [0.015, 0.025]}
  - {from: IT_inh, to: IT, wiring: surround, ring: [2, 6.9], fan_in: 5, weight: [-0.14, -0.1]}
  # This does not wrap round, so in every subject the units near the edges are inhibited less.
  - {from: IT_inh, to: IT, wiring: topographic, field: [13, 13], fan_in: 13, weight: -0.66}

  # Each column of Aud hears so broad a band that at first both tones excite the same units.
  - from: [LCoch, RCoch]
    to: Aud
    wiring: topographic
    field: [1, 61]
    weight: [0.0475, 0.0525]
    unit_factor: [0.7, 1.3]
    rule: tones
  - {from: Aud, to: Aud, wiring: surround, ring: 1, weight: [0.03, 0.05]}
  - {from: Aud, to: Aud_inh, wiring: topographic, field: [4, 4], weight: [0.05, 0.07]}
  - {from: Aud_inh, to: Aud, wiring: surround, ring: [2, 6.9], fan_in: 12, weight: [-0.115, -0.085]}

  # At first too weak to cause a response, and alike for both motor areas.
  - {from: IT, to: Mot_app, wiring: nontopographic, fan_in: 80, weight: [0, 0.004], rule: appetite}
  - from: IT
    to: Mot_ave
    wiring: nontopographic
    fan_in: 80
    weight: [0, 0.004]
    rule: conditioning
  - from: Aud
    to: [Mot_app, Mot_ave]
    wiring: nontopographic
    fan_in: 80
    weight: [0, 0.004]
    rule: conditioning
  - from: [IT, Aud]
    to: Value
    wiring: nontopographic
    fan_in: 80
    weight: [0, 0.004]
    rule: prediction

  # Innate. A taste overrules whatever has been learned.
  - {from: Taste_app, to: Mot_app, wiring: nontopographic, weight: [3, 3.5]}
  - {from: Taste_ave, to: [Mot_ave, Value], wiring: nontopographic, weight: [3, 3.5]}
  - {from: Taste_app, to: Mot_ave, wiring: nontopographic, weight: -4}
  - {from: Taste_ave, to: Mot_app, wiring: nontopographic, weight: -4}
  - {from: Mot_app, to: Mot_ave, wiring: nontopographic, fan_in: 12, weight: [-0.09, -0.07]}
  - {from: Mot_ave, to: Mot_app, wiring: nontopographic, fan_in: 12, weight: [-0.09, -0.07]}

  # A good taste reaches Value only if no cue has just done so. A bad one always does: a block that
  # is expected to taste bad is not tasted.
  - {from: Taste_app, to: Surprise, wiring: nontopographic, weight: 2}
  - {from: Surprise, to: Value, wiring: nontopographic, fan_in: 4, weight: [0.75, 0.875]}
  - {from: Value, to: Value_inh, wiring: nontopographic, fan_in: 9, weight: 0.0025}
  - {from: Value_inh, to: Value, wiring: nontopographic, fan_in: 4, weight: -4.5}
  - {from: Value_inh, to: Surprise, wiring: nontopographic, fan_in: 4, weight: -9}
