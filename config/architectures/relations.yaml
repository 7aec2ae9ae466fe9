# Grounds spatial language in a picture, or in a map that it builds. docs/relations.md explains it.
step_ms: 10
dimensions:
  colour: [red, orange, yellow, green, cyan, blue, purple, pink]
  relation: [left, right, above, below]
  hue: {cells: 24, circular: true}      # 15 degrees each, from red.
  y: 48                                 # Downwards.
  x: 48
  dy: 95
  dx: 95
inputs:
  picture: [hue, y, x]
  target_word: [colour]
  reference_word: [colour]
  relation_word: [relation]
  asking: []                            # On for a question,
  where: []                             # and this too if it names no relation.
  imagining: []                         # On while the scene is a map, held in memory.
outputs:
  marked: [y, x]
  landmark: [y, x]
  objects: [colour, y, x]
  answer: [relation]
  yes: []
  no: []

weights:
  hues:
    over: [colour, hue]
    each:
      red: {span: [23, 0]}
      orange: {span: [1, 2]}
      yellow: {span: [3, 4]}
      green: {span: [5, 10]}
      cyan: {span: [11, 12]}
      blue: {span: [13, 16]}
      purple: {span: [17, 19]}
      pink: {span: [20, 22]}
  cones:                                # Where a target may be, from its reference.
    over: [relation, dy, dx]
    each:
      left: {towards: [0, -1], width: 0.8}
      right: {towards: [0, 1], width: 0.8}
      above: {towards: [-1, 0], width: 0.8}
      below: {towards: [1, 0], width: 0.8}
  onwards:                              # Where a new target is best put,
    over: [relation, dy, dx]
    each:
      left: {towards: [0, -1], width: 0.2, reach: 150}
      right: {towards: [0, 1], width: 0.2, reach: 150}
      above: {towards: [-1, 0], width: 0.2, reach: 150}
      below: {towards: [1, 0], width: 0.2, reach: 150}
  backwards:                            # or a new reference,
    over: [relation, dy, dx]
    each:
      left: {towards: [0, 1], width: 0.2, reach: 150}
      right: {towards: [0, -1], width: 0.2, reach: 150}
      above: {towards: [1, 0], width: 0.2, reach: 150}
      below: {towards: [-1, 0], width: 0.2, reach: 150}
  middle: {over: [y, x], shape: {bump: [24, 24], width: 12}}    # or one of two new objects.

defaults: {tau_ms: 50, beta: 100}
fields:
  # Seeing.
  scene: {over: [hue, y, x], rest: -6, own: 4}
  target_hue: {over: [hue]}
  reference_hue: {over: [hue]}
  targets: {over: [y, x]}
  references: {over: [y, x]}
  has_targets: {tau_ms: 20}
  has_references: {tau_ms: 20}

  # Trying one reference after another. A peak in `body` or `target` spreads over its object.
  # Noise breaks ties in `reference` and `match`, where equal cells would rise and fall together.
  reference: {over: [y, x], tau_ms: 150, rest: -10, noise: 0.7, own: 5, everywhere: -4}
  has_reference: {}
  body: {over: [y, x], tau_ms: 10, rest: -20, excite: {gain: 15, width: 0.6}}
  others: {over: [y, x], tau_ms: 20}
  centred: {over: [dy, dx]}
  match: {over: [dy, dx], tau_ms: 150, rest: -10, noise: 0.7, own: 5, everywhere: -4}
  has_match: {}
  found: {tau_ms: 300}                        # The condition of satisfaction,
  rejected: {tau_ms: 400, rest: -20, own: 3}  # and of dissatisfaction.
  tried: {over: [y, x], tau_ms: 20, rest: -10, own: 5}
  target: {over: [y, x], tau_ms: 10, rest: -20, excite: {gain: 15, width: 0.6}}
  named: {over: [relation]}
  settled: {tau_ms: 400}
  exhausted: {tau_ms: 900}

  # Imagining an object that a premise names and the map lacks.
  begin: {tau_ms: 200, rest: -12}
  put_target: {tau_ms: 200, rest: -19}
  put_reference: {tau_ms: 200, rest: -19}
  anchor: {over: [y, x]}
  direction: {over: [dy, dx], rest: -6, beta: 1}
  occupied: {over: [y, x]}
  taken: {over: [y, x]}
  place: {over: [y, x], tau_ms: 300, noise: 0.15, own: 5, everywhere: -4}
  placed: {tau_ms: 150}
  sketch: {over: [y, x], tau_ms: 20, rest: -4}

couplings:
  - {from: picture, to: scene, gain: 20}
  - {from: [hues, target_word], to: target_hue, gain: 10}
  - {from: [hues, reference_word], to: reference_hue, gain: 10}
  - {from: [scene, target_hue], to: targets, gain: 10}
  - {from: [scene, reference_hue], to: references, gain: 10}
  - {from: targets, to: has_targets, gain: 10}
  - {from: references, to: has_references, gain: 10}

  - {from: references, to: reference, gain: 5.3}
  - {from: references, to: reference, gain: 0.8, blur: 1.5}     # The middle of an object wins,
  - {from: references, to: reference, gain: 1, blur: 6}         # be it small or large.
  - {from: has_targets, to: reference, gain: 5}
  - {from: reference, to: has_reference, gain: 7}
  - {from: references, to: body, gain: 19}
  - {from: reference, to: body, gain: 5, while: has_reference}
  - {from: targets, to: others, gain: 10}
  - {from: body, to: others, gain: -10}                         # Nothing is left of itself.
  - {from: [others, reference], to: centred, gain: 7, transform: centre}
  - {from: centred, to: match, gain: 5}
  - {from: centred, to: match, gain: 0.5, blur: 1.5}
  - {from: [cones, relation_word], to: match, gain: 6.3}
  - {from: centred, to: match, gain: 0.5, blur: 6, while: where}
  - {from: where, to: match, gain: 5.5}
  - {from: match, to: has_match, gain: 7}

  - {from: has_match, to: found, gain: 7}
  - {from: targets, to: target, gain: 19}
  - {from: [match, reference], to: target, gain: 5, transform: uncentre, while: found}
  - {from: [cones, match], to: named, gain: 11, while: found}
  - {from: found, to: settled, gain: 7}

  - {from: has_reference, to: rejected, gain: 22}
  - {from: has_match, to: rejected, gain: -22}
  - {from: references, to: tried, gain: 7}
  - {from: body, to: tried, gain: 10, while: rejected}
  - {from: tried, to: [reference, body], gain: -20}             # Inhibition of return.
  - {from: rejected, to: reference, gain: -3}
  - {from: reference_word, to: exhausted, gain: 7}
  - {from: has_reference, to: exhausted, gain: -8}

  - {from: imagining, to: scene, gain: 4}                       # Enough for peaks to last.
  - {from: imagining, to: [begin, put_target, put_reference], gain: 7}
  - {from: reference_word, to: [begin, put_target, put_reference], gain: 7}
  - {from: asking, to: [begin, put_target, put_reference], gain: -20}
  - {from: has_references, to: put_target, gain: 7}
  - {from: has_targets, to: put_reference, gain: 7}
  - {from: has_targets, to: [begin, put_target], gain: -40}
  - {from: has_references, to: [begin, put_reference], gain: -40}
  - {from: references, to: anchor, gain: 7.1, blur: 1, while: put_target}
  - {from: targets, to: anchor, gain: 7.1, blur: 1, while: put_reference}
  - {from: [onwards, relation_word], to: direction, gain: 6, while: put_target}
  - {from: [backwards, relation_word], to: direction, gain: 6, while: put_reference}
  - {from: [direction, anchor], to: place, gain: 4.5, transform: uncentre}
  - {from: middle, to: place, gain: 2, while: begin}
  - {from: begin, to: place, gain: 4.5}
  - {from: put_target, to: place, gain: 4.5}
  - {from: put_reference, to: place, gain: 4.5}
  - {from: scene, to: occupied, gain: 10, while: imagining}
  - {from: occupied, to: taken, gain: 330, blur: 1.5}
  - {from: taken, to: place, gain: -30}
  - {from: place, to: placed, gain: 7}
  - {from: place, to: sketch, gain: 160, blur: 1, while: placed}
  - {from: [sketch, target_hue], to: scene, gain: 20, while: put_target}
  - {from: [sketch, reference_hue], to: scene, gain: 20, while: put_reference}
  - {from: [sketch, reference_hue], to: scene, gain: 20, while: begin}
  - {from: imagining, to: exhausted, gain: -1.5}                # Imagining takes longer.
  - {from: placed, to: exhausted, gain: -20}

  - {from: target, to: marked}
  - {from: body, to: landmark}
  - {from: [scene, hues], to: objects}
  - {from: named, to: answer}
  - {from: settled, to: yes}
  - {from: exhausted, to: no}
