from bbd_controller.brains.fields.architecture_file import architecture_file, checked_architecture
from bbd_controller.brains.fields.network import Network


def network_of(seed=0, **tree):
    return Network(checked_architecture(tree, "the test"), seed=seed)


def small_architecture():
    """Return a brain file that uses every operation, and is active under random inputs."""
    kernel = {"excite": {"gain": 4, "width": 1.5}, "inhibit": {"gain": 3, "width": 3}}
    tree = {
        "step_ms": 5,
        "dimensions": {"x": 19, "dx": 37, "hue": {"cells": 9, "circular": True}},
        "inputs": {"seen": ["hue", "x"], "cue": ["x"]},
        "outputs": {"offsets": ["dx"], "recalled": ["hue"]},
        "defaults": {"tau_ms": 30, "rest": -0.5, "noise": 1, "shown": "u"},
        "fields": {
            "joint": {"over": ["hue", "x"], "everywhere": -0.01, **kernel},
            "place": {"over": ["x"], **kernel},
            "colour": {"over": ["hue"]},
            "node": {"own": 1},
        },
        "weights": {
            "held": {"over": ["hue"], "learn": {"from": "node", "to": "colour", "tau_ms": 200}}
        },
        "couplings": [
            {"from": "seen", "to": "joint", "gain": 2},
            {"from": "joint", "to": ["place", "colour"], "gain": 0.1, "blur": 1},
            {"from": ["place", "cue"], "to": "offsets", "transform": "centre"},
            {"from": "held", "to": "recalled", "while": "node"},
        ],
    }
    return architecture_file(checked_architecture(tree, "the test"))
