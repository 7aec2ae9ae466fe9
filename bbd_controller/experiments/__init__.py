"""One package for each experiment. Its `experiment` module holds an `EXPERIMENT`."""

BRAIN_FILE = "brain.npz"  # What an evolution or a training makes.
EXPERIMENTS = {
    "phonotaxis": "Coupled oscillators steer a wheeled robot to a beacon (Aguilera 2011).",
    "navigation": "A robot reaches a goal among obstacles, by lidar and odometry.",
    "darwin7": "A brain-based device learns which blocks taste good (Krichmar & Edelman 2005).",
    "darwin8": "Synchrony binds colours and shapes into objects (Krichmar & Edelman 2005).",
    "catcher": "A CTRNN catches or avoids falling shapes, as told (Di Paolo and Iizuka 2007).",
    "preference": "A plastic CTRNN comes to prefer one of two lights (Di Paolo and Iizuka 2007).",
    "bimanual": "Coupled oscillators swing two joints, and fall into phase (Haken, Kelso, Bunz).",
    "imitation": "A robot predicts its partner's moves, and recovers from surprise (Tani & White).",
    "primitives": "One network holds many arm movements, and recognises them (Tani & White).",
    "rooms": "Two levels of experts come to predict corridors, corners and rooms (Tani & White).",
    "fields": "Peaks in neural fields detect, select, remember, bind and transform (Schöner).",
    "color_sequence": "A robot is shown a sequence of colours, and finds them in order (Schöner).",
    "relations": "Fields ground spatial language in a picture, and build mental maps (Schöner).",
    "coordination": "Coupled oscillators lock, switch and wander (Aguilera 2011).",
    "intermittency": "A toad that cannot see while it moves chooses when to look (Aguilera 2011).",
}
STUDIES = "fields", "relations", "coordination"  # They have claims, but no task.
PAPERS = {
    "Aguilera (2011), Coordination Dynamics in the Sensorimotor Loop": (
        "phonotaxis",
        "bimanual",
        "coordination",
        "intermittency",
    ),
    "Krichmar and Edelman (2005), Brain-Based Devices": ("darwin7", "darwin8"),
    "Di Paolo and Iizuka (2007), How (Not) to Model Autonomous Behaviour": (
        "catcher",
        "preference",
    ),
    "Tani and White, From Biological to Synthetic Neurorobotics": (
        "imitation",
        "primitives",
        "rooms",
    ),
    "Schöner, Tekülve and Richter, Neural Dynamics for Embodied Cognition": (
        "fields",
        "color_sequence",
        "relations",
    ),
}
WITH_CLAIMS = [name for name in EXPERIMENTS if any(name in names for names in PAPERS.values())]
