"""A small anatomy with every kind of wiring, rule and output, and sizes that fill no group."""

import yaml

from bbd_controller.brains.darwin.anatomy_file import checked_anatomy

SMALL = """\
areas:
  Eye: {shape: [6, 7]}
  Left: {shape: 3}
  Right: {shape: 3}
  Edges: {shape: [6, 7], gain: 2, threshold: 0.1}
  Inner: {shape: [5, 5], gain: 0.8, persistence: 0.4, threshold: 0.05}
  Value: {shape: 2, persistence: 0.3}
  Motor: {shape: [2, 9]}
inputs:
  eye: Eye
  ears: [Left, Right]
outputs:
  motor: {area: Motor}
  gaze: {area: Edges, read: vector}
  inner: {area: Inner, read: rates}
rules:
  plain: {rate: 0.05, thresholds: [0.1, 0.5], max_weight: 0.4, decay: 0.01, competition: 2}
  gated: {rate: 0.1, thresholds: [0.1, 0.3], max_weight: 0.3, depression: 2, gate: Value}
projections:
  - {from: Eye, to: Edges, wiring: topographic, kernel: [[0, -1, 0], [0.5, 1, -0.25], [0, 0.1, 0]]}
  - {from: Edges, to: Inner, wiring: topographic, field: [3, 3], weight: [0.1, 0.3], rule: plain}
  - {from: Inner, to: Inner, wiring: surround, ring: [1.5, 2.5], fan_in: 5, weight: [-0.1, 0]}
  - {from: [Left, Right], to: Value, wiring: nontopographic, weight: [0.1, 0.4]}
  - {from: Inner, to: Motor, wiring: nontopographic, fan_in: 7, weight: [0, 0.2], rule: gated}
"""


def small_anatomy():
    return checked_anatomy(yaml.safe_load(SMALL), "small")


# The same, with phases in Edges, Inner and Motor, and each kind of coupling fixed and learning.
PHASED = (
    SMALL.replace("rule: plain}", "rule: plain, coupling: phase}").replace(
        "rule: gated}", "rule: gated, coupling: phase}"
    )
    + """\
  - {from: Edges, to: Edges, wiring: topographic, field: [3, 3], weight: 0.2, coupling: voltage}
  - from: Inner
    to: Edges
    wiring: nontopographic
    fan_in: 4
    weight: [0.2, 0.4]
    unit_factor: [-0.5, 1]
    coupling: voltage
    reentrant: true
  - {from: Edges, to: Inner, wiring: topographic, weight: -0.1, coupling: phase}
  - {from: Edges, to: Motor, wiring: topographic, weight: 0.1, coupling: voltage, rule: plain}
sharpness: 4
"""
)


def phased_anatomy():
    return checked_anatomy(yaml.safe_load(PHASED), "phased")
