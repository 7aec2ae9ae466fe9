# Cisek and Kalaska's reach decision. Two coloured targets are shown and hidden, a colour then says
# which is meant, and `go` releases the reach.
step_ms: 4
dimensions:
  colour: [red, blue]
  direction: {cells: 72, circular: true}    # 5 degrees each.
  neuron: 36
inputs:
  targets: [colour, direction]
  cue: [colour]
  go: []
outputs:
  distribution: [direction]                 # The distribution of population activation.
  movement: [direction]
weights:
  curves: {over: [neuron, direction], tuning_width: 3}
defaults: {tau_ms: 40, noise: 0.5}
fields:
  held:                                     # A working memory of each colour's direction.
    over: [colour, direction]
    excite: {gain: 30, width: [0, 3]}
    inhibit: {gain: 27.5, width: [0, 6]}
  cued: {over: [colour, direction], rest: -7}
  # Its inhibition allows two weak peaks, or one strong one.
  plan:
    over: [direction]
    rest: -3
    beta: 1.5
    excite: {gain: 8, width: 3}
    everywhere: -0.5
    shown: plan by direction
  reach: {over: [direction], rest: -9, excite: {gain: 8, width: 3}, everywhere: -0.6}
  neurons: {over: [neuron], rest: -3, beta: 1}    # They sample `plan`, as a recording would.
couplings:
  - {from: targets, to: held, gain: 7}
  - {from: held, to: cued, gain: 5}
  - {from: cue, to: cued, gain: 5}          # A ridge: the cue has no direction.
  - {from: held, to: plan, gain: 8, blur: [0, 2]}
  - {from: cued, to: plan, gain: 14, blur: [0, 3]}
  - {from: plan, to: reach, gain: 6}
  - {from: go, to: reach, gain: 6}
  - {from: [curves, plan], to: neurons, gain: 0.6}
  - {from: [curves, neurons], to: distribution}
  - {from: reach, to: movement}
