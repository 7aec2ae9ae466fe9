# An architecture for `preference`: four light sensors compete, and the winner drives the opposite
# wheel. The output that it leaves out, `halted`, is at rest.
dimensions:
  sensor: [a_left, a_right, b_left, b_right]
  wheel: [left, right]
inputs: {lights: [sensor]}
outputs: {motors: [wheel]}
units: {lights: brightness, motors: top speed}
fields:
  choice: {over: [sensor], rest: -1, everywhere: -2, shown: sensors}
weights:
  crossed:
    over: [wheel, sensor]
    each: {left: {values: [0, 1, 0, 1]}, right: {values: [1, 0, 1, 0]}}
couplings:
  - {from: lights, to: choice, gain: 20}
  - {from: [crossed, choice], to: motors}
