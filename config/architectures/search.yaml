# Search for a colour and an orientation. No field holds both: they are bound through space.
step_ms: 4
dimensions:
  hue: {cells: 12, circular: true}
  tilt: {cells: 12, circular: true}
  y: 32
  x: 32
inputs:
  hues: [hue, y, x]
  tilts: [tilt, y, x]
  hue_cue: [hue]
  tilt_cue: [tilt]
defaults: {tau_ms: 40, noise: 0.3}
fields:
  hue_map: {over: [hue, y, x], rest: -6, excite: {gain: 2, width: 1}}
  tilt_map: {over: [tilt, y, x], rest: -6, excite: {gain: 2, width: 1}}
  hue_found: {over: [y, x]}
  tilt_found: {over: [y, x]}
  attention: {over: [y, x], rest: -6, excite: {gain: 8, width: 1.5}, everywhere: -0.3}
couplings:
  - {from: hues, to: hue_map, gain: 4}
  - {from: tilts, to: tilt_map, gain: 4}
  - {from: hue_cue, to: hue_map, gain: 4}         # A slice.
  - {from: tilt_cue, to: tilt_map, gain: 4}
  - {from: hue_map, to: hue_found, gain: 10}      # A sum.
  - {from: tilt_map, to: tilt_found, gain: 10}
  - {from: hue_found, to: attention, gain: 4, blur: 0.7}
  - {from: tilt_found, to: attention, gain: 4, blur: 0.7}
