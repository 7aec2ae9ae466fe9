"""The controls of the claims: the architecture, each time without one mechanism."""

from bbd_controller.brains.fields.ablation import Ablation

NO_SLICE = Ablation(
    "A uniform boost in place of each slice",
    {"target_hue": {"rest": 5}, "reference_hue": {"rest": 5}},
)
# The middle of a scene's picture is the best single guess of where the reference is.
NO_TRANSFORM = Ablation(
    "No transform: relations are judged from the middle of the picture",
    cut=[("reference", "origin_y"), ("reference", "origin_x")],
    added={
        "weights": {
            "middle_row": {"over": ["ry"], "shape": {"span": [18, 18]}},
            "middle_column": {"over": ["rx"], "shape": {"span": [24, 24]}},
        }
    },
    couplings=[
        {"from": "middle_row", "to": "origin_y", "gain": 10},
        {"from": "middle_column", "to": "origin_x", "gain": 10},
    ],
)
NO_MEMORY = Ablation("No self-excitation in the scene field", {"scene": {"own": 0}})
NO_INVERSE = Ablation(
    "No inverse transform: a new object takes the nearest free place",
    cut=[("pointed", "place")],
    couplings=[
        {"from": node, "to": "place", "gain": 3.4} for node in ("put_target", "put_reference")
    ],
)
NO_CONE = Ablation(
    "A uniform boost in place of the relation's cone",
    cut=[("cones", "match"), ("near", "match"), ("where", "match")],
    couplings=[
        {"from": "has_reference", "to": "match", "gain": 5.5},
        {"from": "centred", "to": "match", "gain": 0.5, "blur": 6},
    ],
)
ALL = NO_SLICE, NO_TRANSFORM, NO_MEMORY, NO_INVERSE, NO_CONE
