"""Gymnasium, both ways. Importing this package registers `bbd/NAME-v0` for each shipped task."""

import gymnasium

from bbd_controller.experiments import EXPERIMENTS, STUDIES

for _name in EXPERIMENTS.keys() - STUDIES:
    _make = f"{__name__}.make:make_env"
    gymnasium.register(f"bbd/{_name}-v0", _make, vector_entry_point=_make, kwargs={"task": _name})
