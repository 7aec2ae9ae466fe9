"""One package for each experiment. Its `experiment` module holds an `EXPERIMENT`."""

EXPERIMENTS = {
    "phonotaxis": "Four coupled oscillators steer a wheeled robot to a beacon (Aguilera 2011).",
    "darwin7": "A brain-based device learns which blocks taste good (Krichmar & Edelman 2005).",
    "darwin8": "Synchrony binds colours and shapes into objects (Krichmar & Edelman 2005).",
    "catcher": "A CTRNN catches or avoids falling shapes, as told (Di Paolo and Iizuka 2007).",
    "preference": "A plastic CTRNN comes to prefer one of two lights (Di Paolo and Iizuka 2007).",
    "bimanual": "Coupled oscillators swing a NAO's arms, and fall into phase (Haken, Kelso, Bunz).",
    "imitation": "A NAO predicts its partner's moves, and recovers from surprise (Tani & White).",
    "primitives": "One network holds many arm movements, and recognises them (Tani & White).",
    "rooms": "Two levels of experts come to predict corridors, corners and rooms (Tani & White).",
    "fields": "Peaks in neural fields detect, select, remember, bind and transform (Schöner).",
    "color_sequence": "A robot is shown a sequence of colours, and finds them in order (Schöner).",
    "relations": "Fields ground spatial language in a picture, and build mental maps (Schöner).",
    "coordination": "Coupled oscillators lock, switch and wander (Aguilera 2011).",
    "intermittency": "A toad that cannot see while it moves chooses when to look (Aguilera 2011).",
}
