# Learns a sequence of colours from one showing, and then seeks them in that order.
# docs/color_sequence.md explains it.
step_ms: 10
dimensions:
  band: [far, near, reached]          # Of the picture, by distance along the floor.
  hue: {cells: 36, circular: true}    # 10 degrees each, from red.
  column: 32                          # From left to right.
  position: 10                        # The longest sequence.
inputs:
  view: [band, hue, column]
outputs:
  forward: []
  turn: []                            # Anticlockwise.
  halted: []
  intended: [hue]
  arrived: []
  learned: []
  too_long: []

weights:
  near_band: {over: [band], shape: {values: [0, 1, 1]}}
  reached_band: {over: [band], shape: {values: [0, 0, 1]}}
  first: {over: [position], shape: {span: [0, 0]}}
  attraction: {over: [column], shape: {values: [1, -1]}}
  repulsion: {over: [column], shape: {values: [-0.3, -0.7, -1, -1, 1, 1, 0.7, 0.3]}}
  ahead: {over: [column], shape: {bump: 15.5, width: 6}}
  colours:
    over: [position, hue]
    learn: {from: ordinal, to: intention, tau_ms: 30, while: watching}

defaults: {tau_ms: 50, beta: 10, noise: 0.2}
fields:
  # Serial order. An ordinal node wakes its memory node, which primes the next ordinal node.
  ordinal: {over: [position], rest: -2, beta: 4, own: 12, everywhere: -7, shown: ordinal nodes}
  memory: {over: [position], rest: -2, beta: 4, own: 5}
  intention: {over: [hue], excite: {gain: 6, width: 1}, everywhere: -2.2, shown: intention by hue}
  intends: {}
  expected: {over: [hue]}
  close: {over: [hue], own: 1}
  is_close: {}
  satisfaction: {over: [hue], shown: condition of satisfaction by hue}
  matches: {}
  move_on: {own: 4, shown: move on}

  # Being shown, and after a pause doing.
  attentive: {rest: 5}
  watching: {rest: -12}
  withdrawn: {tau_ms: 250, rest: -12}
  overflow: {tau_ms: 600, own: 40}
  has_learned: {own: 10}
  performing: {tau_ms: 5000, own: 40}
  restart: {}
  restarted: {tau_ms: 600}
  reached: {rest: -12}
  finished: {tau_ms: 1500, own: 20}

  # Steering.
  seen: {over: [hue, column], tau_ms: 20}
  search: {over: [hue, column], tau_ms: 20, rest: -8, shown: search by hue and column}
  found: {over: [column], tau_ms: 20}
  target: {over: [column], excite: {gain: 5, width: 1}, everywhere: -1.3, shown: target by column}
  sees_target: {}
  chasing: {tau_ms: 600}
  searching: {rest: -12}
  went_right: {rest: -3, own: 6}
  clutter: {over: [hue, column]}
  obstacles: {over: [column], tau_ms: 600}
  blocked: {rest: -4, beta: 1}

couplings:
  - {from: first, to: ordinal, gain: 3}
  - {from: memory, to: ordinal, gain: 3, shift: 1}
  - {from: memory, to: ordinal, gain: -3}
  - {from: ordinal, to: memory, gain: 4}
  - {from: [colours, ordinal], to: intention, gain: 6.5}
  - {from: intention, to: intends, gain: 8}
  - {from: intention, to: expected, gain: 30, blur: 1}      # A cell's tolerance either way.
  - {from: [view, reached_band], to: close, gain: 6}
  - {from: close, to: is_close, gain: 10}
  - {from: expected, to: satisfaction, gain: 3.5}
  - {from: close, to: satisfaction, gain: 3.5}
  - {from: satisfaction, to: matches, gain: 10}
  - {from: move_on, to: ordinal, gain: -5}
  - {from: move_on, to: intention, gain: -20}

  - {from: close, to: intention, gain: 6.5, while: attentive}
  - {from: attentive, to: [watching, withdrawn], gain: 7}
  - {from: matches, to: [watching, reached], gain: 7}
  - {from: intends, to: withdrawn, gain: 7}
  - {from: matches, to: withdrawn, gain: -7}
  - {from: withdrawn, to: move_on, gain: 10}
  - {from: is_close, to: overflow, gain: 7, while: attentive}
  - {from: ordinal, to: overflow, gain: -7}
  - {from: watching, to: has_learned, gain: 10}
  - {from: has_learned, to: performing, gain: 7}
  - {from: is_close, to: performing, gain: -20}
  - {from: performing, to: attentive, gain: -10}
  - {from: performing, to: [restart, restarted], gain: 7}
  - {from: restarted, to: restart, gain: -10}
  - {from: restart, to: [memory, ordinal, intention], gain: -20}
  - {from: restarted, to: [reached, finished, searching], gain: 7}
  - {from: reached, to: move_on, gain: 10}
  - {from: intends, to: finished, gain: -10}

  - {from: view, to: seen, gain: 500}
  - {from: seen, to: search, gain: 5}
  - {from: expected, to: search, gain: 5, while: restarted}  # A ridge.
  - {from: search, to: found, gain: 60, blur: [0, 1.5]}
  - {from: found, to: target, gain: 5.5}
  - {from: found, to: target, gain: 1.5, blur: 2}            # The middle of an object wins.
  - {from: target, to: sees_target, gain: 8}
  - {from: sees_target, to: chasing, gain: 25}
  - {from: move_on, to: chasing, gain: -60}
  - {from: intends, to: searching, gain: 7}
  - {from: sees_target, to: searching, gain: -10}
  - {from: chasing, to: searching, gain: -10}
  - {from: [attraction, target], to: went_right, gain: -4}
  - {from: [view, near_band], to: clutter, gain: 50}
  - {from: expected, to: clutter, gain: -100}
  - {from: clutter, to: obstacles, gain: 25}
  - {from: [ahead, obstacles], to: blocked, gain: 2}
  - {from: is_close, to: blocked, gain: 8}

  # The heading's rate of change: an attractor at the target, and a repeller at each obstacle.
  - {from: [attraction, target], to: turn, gain: 0.4}
  - {from: [repulsion, obstacles], to: turn, gain: 0.3, while: chasing}
  - {from: searching, to: turn}
  - {from: went_right, to: turn, gain: -2, while: searching}
  - {from: chasing, to: forward}
  - {from: blocked, to: forward, gain: -0.8, while: chasing}
  - {from: finished, to: halted}
  - {from: overflow, to: [halted, too_long]}
  - {from: intention, to: intended}
  - {from: move_on, to: arrived, while: restarted}
  - {from: move_on, to: learned, while: attentive}
