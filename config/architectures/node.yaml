# One node that excites itself. It is bistable for inputs between 1.93 and 4.07.
step_ms: 1
inputs:
  stimulus: []
outputs:
  detected: []
fields:
  node: {tau_ms: 20, rest: -5, own: 4, noise: 1, shown: node}
couplings:
  - {from: stimulus, to: node}
  - {from: node, to: detected}
