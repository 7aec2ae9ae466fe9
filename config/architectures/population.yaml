# A field over a direction, fed by each neuron's tuning curve times its rate.
step_ms: 2
dimensions:
  neuron: 24
  direction: {cells: 180, circular: true}
inputs:
  firing: [neuron]                # As shares of the highest mean rate.
outputs:
  distribution: [direction]       # The distribution of population activation.
weights:
  curves: {over: [neuron, direction], tuning_width: 15}
fields:
  choice: {over: [direction], tau_ms: 20, noise: 0.5, excite: {gain: 22, width: 8}, everywhere: -0.7}
couplings:
  - {from: [curves, firing], to: distribution}
  - {from: [curves, firing], to: choice, gain: 2}
