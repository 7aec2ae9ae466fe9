# An anatomy for `preference`: each sensor of light A drives the opposite wheel.
areas:
  ALeft: {shape: 1}
  ARight: {shape: 1}
  BLeft: {shape: 1}
  BRight: {shape: 1}
  Left: {shape: 1}
  Right: {shape: 1}
inputs:
  lights: [ALeft, ARight, BLeft, BRight]
outputs:
  motors: {area: [Left, Right]}
units: {lights: brightness, motors: top speed}
projections:
  - {from: ARight, to: Left, wiring: topographic, weight: 10}
  - {from: ALeft, to: Right, wiring: topographic, weight: 10}
