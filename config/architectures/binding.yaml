# A colour and a place enter a joint field as ridges, which make a peak only where they cross.
step_ms: 2
dimensions:
  hue: {cells: 48, circular: true}
  x: 64
inputs:
  colours: [hue]
  places: [x]
defaults: {tau_ms: 20, noise: 0.5, excite: {gain: 8, width: 2}, inhibit: {gain: 6, width: 5}}
fields:
  colour: {over: [hue]}
  place: {over: [x]}
  joint: {over: [hue, x], excite: {gain: 3, width: 2}, inhibit: {gain: 3, width: 5}}
  # Peaks here outlast those of `joint`.
  memory: {over: [hue, x], excite: {gain: 30, width: 2}, inhibit: {gain: 27.5, width: 4}}
couplings:
  - {from: colours, to: colour, gain: 7}
  - {from: places, to: place, gain: 7}
  - {from: colour, to: joint, gain: 3.5, blur: 1}
  - {from: place, to: joint, gain: 3.5, blur: 1}
  - {from: joint, to: memory, gain: 7}
