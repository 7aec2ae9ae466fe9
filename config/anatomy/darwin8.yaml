# Darwin VIII. docs/darwin8.md gives the equations, and docs/darwin7.md this file's format.
#
# Krichmar & Edelman (2005) give the task, and say that reentry between areas brings the units of
# one object into phase. Its tables were not available, so EVERY AREA AND NUMBER here is ours.

areas:
  Red: {shape: [48, 96]}
  Green: {shape: [48, 96]}
  # Two colours, and edges that run at 0, 45, 90 and 135 degrees. V1 has no phases.
  V1_red: &colour {shape: [48, 96], gain: 2.5, threshold: 0.5}
  V1_green: *colour
  V1_0: &edge {shape: [48, 96], gain: 1.5, threshold: 0.7}
  V1_45: *edge
  V1_90: *edge
  V1_135: *edge
  V2_red: &V2 {shape: [24, 48], threshold: 0.1, jitter: 0.15}
  V2_green: *V2
  V2_0: *V2
  V2_45: *V2
  V2_90: *V2
  V2_135: *V2
  V4_red: &V4 {shape: [12, 24], threshold: 0.1}
  V4_green: *V4
  V4_0: *V4
  V4_45: *V4
  V4_90: *V4
  V4_135: *V4
  V4_inh: {shape: [4, 8], threshold: 0.1}
  # What is seen, wherever it is.
  IT: {shape: [16, 16], threshold: 0.2}
  # Hearing, from 2 to 5.15 kHz, and the value of a pure tone.
  LCoch: {shape: 64}
  RCoch: {shape: 64}
  Aud: {shape: 64, gain: 2, threshold: 0.6}
  Value: {shape: [4, 4], persistence: 0.2, threshold: 0.2}
  # Goal falls into phase with what has been valued, and lifts whatever has that phase in Salience.
  Goal: {shape: [4, 4], threshold: 0.1}
  Salience: {shape: [12, 24], threshold: 0.03}
  Gaze: {shape: [12, 24], persistence: 0.6, threshold: 0.1}

inputs:
  colour: [Red, Green]
  sound: [LCoch, RCoch]

outputs:
  gaze: {area: Gaze, read: vector}

rules:
  conditioning:
    gate: Value
    rate: 0.06
    thresholds: [0.1, 0.2]
    depression: 0
    competition: 5
    max_weight: 0.2

projections:
  - {from: Red, to: V1_red, wiring: topographic, weight: 1}
  - {from: Green, to: V1_green, wiring: topographic, weight: 1}
  # A line with less colour on one side or both. Red and green excite it alike.
  - from: [Red, Green]
    to: V1_0
    wiring: topographic
    weight: 0.143
    kernel:
      - [-1, -1, -1, -1, -1, -1, -1]
      - [0, 0, 0, 0, 0, 0, 0]
      - [2, 2, 2, 2, 2, 2, 2]
      - [0, 0, 0, 0, 0, 0, 0]
      - [-1, -1, -1, -1, -1, -1, -1]
  - from: [Red, Green]
    to: V1_90
    wiring: topographic
    weight: 0.143
    kernel: [&row [-1, 0, 2, 0, -1], *row, *row, *row, *row, *row, *row]
  - from: [Red, Green]
    to: V1_45
    wiring: topographic
    weight: 0.2
    kernel:
      - [0, 0, 0, 0, -1, 0, 0]
      - [0, 0, 0, -1, 0, 2, 0]
      - [0, 0, -1, 0, 2, 0, -1]
      - [0, -1, 0, 2, 0, -1, 0]
      - [-1, 0, 2, 0, -1, 0, 0]
      - [0, 2, 0, -1, 0, 0, 0]
      - [0, 0, -1, 0, 0, 0, 0]
  - from: [Red, Green]
    to: V1_135
    wiring: topographic
    weight: 0.2
    kernel:
      - [0, 0, -1, 0, 0, 0, 0]
      - [0, 2, 0, -1, 0, 0, 0]
      - [-1, 0, 2, 0, -1, 0, 0]
      - [0, -1, 0, 2, 0, -1, 0]
      - [0, 0, -1, 0, 2, 0, -1]
      - [0, 0, 0, -1, 0, 2, 0]
      - [0, 0, 0, 0, -1, 0, 0]

  # Upwards, each map keeps to its own feature.
  - {from: V1_red, to: V2_red, wiring: topographic, field: [2, 2], weight: 0.24}
  - {from: V1_green, to: V2_green, wiring: topographic, field: [2, 2], weight: 0.24}
  - {from: V1_0, to: V2_0, wiring: topographic, field: [4, 4], weight: 0.12}
  - {from: V1_45, to: V2_45, wiring: topographic, field: [4, 4], weight: 0.12}
  - {from: V1_90, to: V2_90, wiring: topographic, field: [4, 4], weight: 0.12}
  - {from: V1_135, to: V2_135, wiring: topographic, field: [4, 4], weight: 0.12}
  - {from: V2_red, to: V4_red, wiring: topographic, field: [4, 4], weight: 0.25, coupling: phase}
  - {from: V2_green, to: V4_green, wiring: topographic, field: [4, 4], weight: 0.25, coupling: phase}
  - {from: V2_0, to: V4_0, wiring: topographic, field: [4, 4], weight: 0.25, coupling: phase}
  - {from: V2_45, to: V4_45, wiring: topographic, field: [4, 4], weight: 0.25, coupling: phase}
  - {from: V2_90, to: V4_90, wiring: topographic, field: [4, 4], weight: 0.25, coupling: phase}
  - {from: V2_135, to: V4_135, wiring: topographic, field: [4, 4], weight: 0.25, coupling: phase}
  # Each IT unit has likes and dislikes among the maps, which add only if they come in phase.
  - from: &V4s [V4_red, V4_green, V4_0, V4_45, V4_90, V4_135]
    to: IT
    wiring: nontopographic
    fan_in: 72
    weight: 0.7
    unit_factor: [-2.7, 1]
    coupling: phase

  # Within a map, neighbours fall into phase.
  - {from: V2_red, to: V2_red, wiring: topographic, field: [7, 7], fan_in: 12, weight: 0.3, coupling: voltage}
  - {from: V2_green, to: V2_green, wiring: topographic, field: [7, 7], fan_in: 12, weight: 0.3, coupling: voltage}
  - {from: V2_0, to: V2_0, wiring: topographic, field: [7, 7], fan_in: 12, weight: 0.3, coupling: voltage}
  - {from: V2_45, to: V2_45, wiring: topographic, field: [7, 7], fan_in: 12, weight: 0.3, coupling: voltage}
  - {from: V2_90, to: V2_90, wiring: topographic, field: [7, 7], fan_in: 12, weight: 0.3, coupling: voltage}
  - {from: V2_135, to: V2_135, wiring: topographic, field: [7, 7], fan_in: 12, weight: 0.3, coupling: voltage}

  # Reentry, the excitatory return paths between areas: from each map of V4 to all of V2, and from
  # IT to V4. Nothing else relates the phase of an edge to that of a colour.
  - from: *V4s
    to: [V2_red, V2_green, V2_0, V2_45, V2_90, V2_135]
    wiring: topographic
    field: [3, 3]
    fan_in: 6
    weight: [0.1, 0.22]
    coupling: voltage
    reentrant: true
  - from: IT
    to: *V4s
    wiring: nontopographic
    fan_in: 8
    weight: [0, 0.05]
    coupling: voltage
    reentrant: true
  # Colours that are far apart push each other out of phase. This is inhibition, and is never cut.
  - {from: [V4_red, V4_green], to: V4_inh, wiring: topographic, field: [3, 3], weight: 0.3, coupling: phase}
  - from: V4_inh
    to: [V2_red, V2_green]
    wiring: surround
    ring: [2, 3.9]
    weight: -1.1
    coupling: voltage

  # A band that is louder than its neighbours: a whistle or a beep, but no hiss or clatter.
  - from: [LCoch, RCoch]
    to: Aud
    wiring: topographic
    kernel: [[-0.25, -0.25, 0, 0, 0.5, 0, 0, -0.25, -0.25]]
  - {from: Aud, to: Value, wiring: nontopographic, weight: [0.5, 0.7]}
  - {from: Value, to: Goal, wiring: nontopographic, weight: [0.03, 0.05]}
  # The only synapses that learn.
  - {from: IT, to: Goal, wiring: nontopographic, weight: [0, 0.004], coupling: phase, rule: conditioning}

  # Red and green are equally salient. Only its phase tells the target from anything else.
  - {from: [V4_red, V4_green], to: Salience, wiring: topographic, weight: 0.15, coupling: phase}
  - {from: Goal, to: Salience, wiring: nontopographic, fan_in: 8, weight: [0.6, 0.8], coupling: voltage}
  # The strongest place silences those far from it.
  - {from: Salience, to: Gaze, wiring: topographic, field: [3, 3], weight: 0.17}
  - {from: Gaze, to: Gaze, wiring: surround, ring: [5, 11.9], weight: -0.035}
