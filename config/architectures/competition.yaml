# Two nodes that inhibit each other. For two inputs between 6 and 10, either alone may be on.
step_ms: 1
inputs:
  first_input: []
  second_input: []
outputs:
  first_wins: []
  second_wins: []
defaults: {tau_ms: 20, rest: -5, noise: 1}
fields:
  first: {shown: first node}
  second: {shown: second node}
couplings:
  - {from: first_input, to: first}
  - {from: second_input, to: second}
  - {from: second, to: first, gain: -6}
  - {from: first, to: second, gain: -6}
  - {from: first, to: first_wins}
  - {from: second, to: second_wins}
