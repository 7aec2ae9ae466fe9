# body = retina + gaze, in both directions, through a gain field. The middle cell of each is 0.
step_ms: 2
dimensions:
  retinal: 121
  eye: 121
  bodily: 241
inputs:
  seen: [retinal]
  looking: [eye]
  known: [bodily]
# Soft sigmoids let a peak rest between two cells.
defaults: {tau_ms: 20, noise: 0.25, beta: 2, excite: {gain: 8, width: 3}, everywhere: -0.4}
fields:
  retina: {over: [retinal]}
  gaze: {over: [eye]}
  joint: {over: [retinal, eye], rest: -7, excite: {gain: 2, width: 3}, everywhere: -0.005}
  # A working memory.
  body: {over: [bodily], beta: 1.5, excite: {gain: 30, width: 3}, everywhere: -0.9}
couplings:
  - {from: seen, to: retina, gain: 8}
  - {from: looking, to: gaze, gain: 8}
  - {from: known, to: body, gain: 8}
  # Gaze is needed for a peak, so that a saccade clears the joint field and the old retinal place.
  - {from: gaze, to: joint, gain: 5.5, blur: 2}
  - {from: retina, to: joint, gain: 3, blur: 2}
  - {from: body, to: joint, gain: 3, blur: 2, transform: diagonal}
  - {from: joint, to: body, gain: 0.8, blur: 2, transform: diagonal}
  - {from: joint, to: retina, gain: 0.8, blur: 2}
