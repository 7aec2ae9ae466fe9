# One input, and a field in each of three regimes. The values are the presets of cosivina, the
# simulator of Schöner's group.
step_ms: 1
dimensions:
  x: {cells: 100, circular: true}
inputs:
  stimulus: [x]
  boost: []
defaults: {over: [x], tau_ms: 20, rest: -5, beta: 4, noise: 1}
fields:
  detection: {excite: {gain: 17.5, width: 5}, inhibit: {gain: 15, width: 10}}
  selection: {excite: {gain: 17.5, width: 5}, everywhere: -0.9}
  memory: {excite: {gain: 30, width: 5}, inhibit: {gain: 27.5, width: 10}}
couplings:
  - {from: stimulus, to: [detection, selection, memory]}
  - {from: boost, to: [detection, selection, memory]}
