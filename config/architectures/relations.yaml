# Grounds spatial language in a picture, or in a map that it builds. docs/relations.md explains it.
step_ms: 10
dimensions:
  colour: [red, orange, yellow, green, cyan, blue, purple, pink]
  relation: [left, right, above, below]
  hue: {cells: 24, circular: true}      # 15 degrees each, from red.
  y: 48                                 # Downwards.
  x: 48
  ry: 48                                # The place of the reference,
  rx: 48
  dy: 95                                # and offsets from it. Cell 47 is none.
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
      purple: {span: [17, 20]}
      pink: {span: [21, 22]}
  cones:                                # Where a target may be, from its reference.
    over: [relation, dy, dx]
    each:
      left: {towards: [0, -1], width: 0.8}
      right: {towards: [0, 1], width: 0.8}
      above: {towards: [-1, 0], width: 0.8}
      below: {towards: [1, 0], width: 0.8}
  near: {over: [dy, dx], shape: {bump: [47, 47], width: 9}}
  same_y: {over: [y, ry], tuning_width: 0.01}
  same_x: {over: [x, rx], tuning_width: 0.01}
  onwards_y:                            # The line on which a new target is put,
    over: [relation, dy]
    each: {left: {span: [47, 47]}, right: {span: [47, 47]}, above: {span: [0, 46]}, below: {span: [48, 94]}}
  onwards_x:
    over: [relation, dx]
    each: {left: {span: [0, 46]}, right: {span: [48, 94]}, above: {span: [47, 47]}, below: {span: [47, 47]}}
  backwards_y:                          # or a new reference,
    over: [relation, dy]
    each: {left: {span: [47, 47]}, right: {span: [47, 47]}, above: {span: [48, 94]}, below: {span: [0, 46]}}
  backwards_x:
    over: [relation, dx]
    each: {left: {span: [48, 94]}, right: {span: [0, 46]}, above: {span: [47, 47]}, below: {span: [47, 47]}}
  middle: {over: [y, x], shape: {bump: [24, 24], width: 12}}    # or one of two new objects.

defaults: {tau_ms: 50, beta: 100}
fields:
  # Seeing.
  scene: {over: [hue, y, x], rest: -6, own: 4}
  target_hue: {over: [hue]}
  reference_hue: {over: [hue]}
  target_search: {over: [hue, y, x], tau_ms: 10, rest: -15}
  reference_search: {over: [hue, y, x], tau_ms: 10, rest: -15}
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
  match: {over: [dy, dx], tau_ms: 150, rest: -10, noise: 0.7, own: 5, everywhere: -4}
  has_match: {}
  found: {tau_ms: 300}                        # The condition of satisfaction,
  rejected: {tau_ms: 400, rest: -20, own: 3}  # and of dissatisfaction.
  tried: {over: [y, x], tau_ms: 20, rest: -10, own: 5}
  target: {over: [y, x], tau_ms: 10, rest: -20, excite: {gain: 15, width: 0.6}}
  named: {over: [relation]}
  settled: {tau_ms: 400}
  exhausted: {tau_ms: 900}

  # Transform fields. All targets are centred on the reference, along x and then along y.
  origin_y: {over: [ry], tau_ms: 10}
  origin_x: {over: [rx], tau_ms: 10}
  transform_x: {over: [rx, y, x], tau_ms: 10, rest: -15}
  centred_x: {over: [y, dx], tau_ms: 10}
  transform_y: {over: [ry, y, dx], tau_ms: 10, rest: -15}
  centred: {over: [dy, dx]}
  # The way back takes one offset, or one line of them, so the two axes need not be bound.
  offset_y: {over: [dy], tau_ms: 10}
  offset_x: {over: [dx], tau_ms: 10}
  inverse_y: {over: [ry, y], tau_ms: 10, rest: -15}
  inverse_x: {over: [rx, x], tau_ms: 10, rest: -15}
  pointed: {over: [y, x], tau_ms: 10, rest: -15}

  # Imagining an object that a premise names and the map lacks.
  begin: {tau_ms: 200, rest: -12}
  put_target: {tau_ms: 200, rest: -19}
  put_reference: {tau_ms: 200, rest: -19}
  anchor: {over: [y, x]}
  occupied: {over: [y, x]}
  taken: {over: [y, x]}
  place: {over: [y, x], tau_ms: 300, noise: 0.15, own: 5, everywhere: -4}
  placed: {tau_ms: 150}
  sketch: {over: [y, x], tau_ms: 20, rest: -4}

couplings:
  - {from: picture, to: scene, gain: 20}
  - {from: [hues, target_word], to: target_hue, gain: 10}
  - {from: [hues, reference_word], to: reference_hue, gain: 10}
  - {from: scene, to: [target_search, reference_search], gain: 10}
  - {from: target_hue, to: target_search, gain: 10}             # A slice.
  - {from: reference_hue, to: reference_search, gain: 10}
  - {from: target_search, to: targets, gain: 10}
  - {from: reference_search, to: references, gain: 10}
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

  - {from: [same_y, reference], to: origin_y, gain: 10}
  - {from: [same_x, reference], to: origin_x, gain: 10}
  - {from: others, to: transform_x, gain: 10}
  - {from: origin_x, to: transform_x, gain: 10, while: has_reference}
  - {from: transform_x, to: centred_x, gain: 10, transform: antidiagonal}
  - {from: centred_x, to: transform_y, gain: 10}
  - {from: origin_y, to: transform_y, gain: 10, while: has_reference}
  - {from: transform_y, to: centred, gain: 7, transform: antidiagonal}

  - {from: centred, to: match, gain: 5}
  - {from: centred, to: match, gain: 0.5, blur: 1.5}
  - {from: [cones, relation_word], to: match, gain: 7.35}
  - {from: near, to: match, gain: -0.8}                         # Nearby, an object looks wide.
  - {from: centred, to: match, gain: 0.5, blur: 6, while: where}
  - {from: where, to: match, gain: 5.5}
  - {from: near, to: match, gain: 0.8, while: where}
  - {from: match, to: has_match, gain: 7}

  - {from: has_match, to: found, gain: 7}
  - {from: targets, to: target, gain: 19}
  - {from: match, to: [offset_y, offset_x], gain: 10, while: found}
  - {from: offset_y, to: inverse_y, gain: 10, transform: antidiagonal}
  - {from: offset_x, to: inverse_x, gain: 10, transform: antidiagonal}
  - {from: origin_y, to: inverse_y, gain: 10}
  - {from: origin_x, to: inverse_x, gain: 10}
  - {from: inverse_y, to: pointed, gain: 10}                    # Two ridges.
  - {from: inverse_x, to: pointed, gain: 10}
  - {from: pointed, to: target, gain: 5, while: found}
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
  - {from: [same_y, anchor], to: origin_y, gain: 10}
  - {from: [same_x, anchor], to: origin_x, gain: 10}
  - {from: [onwards_y, relation_word], to: offset_y, gain: 10, while: put_target}
  - {from: [onwards_x, relation_word], to: offset_x, gain: 10, while: put_target}
  - {from: [backwards_y, relation_word], to: offset_y, gain: 10, while: put_reference}
  - {from: [backwards_x, relation_word], to: offset_x, gain: 10, while: put_reference}
  - {from: pointed, to: place, gain: 3.4, while: put_target}
  - {from: pointed, to: place, gain: 3.4, while: put_reference}
  - {from: anchor, to: place, gain: 2800, blur: 14}             # The nearest place wins.
  - {from: middle, to: place, gain: 2, while: begin}
  - {from: begin, to: place, gain: 4.5}
  - {from: put_target, to: place, gain: 2}
  - {from: put_reference, to: place, gain: 2}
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
