"""Changes to a CTRNN that leave its file alone, and may come in mid-run."""

import numpy as np

from bbd_controller.brains.batch import Parameters
from bbd_controller.brains.lesions import Lesion, lesioned
from bbd_controller.core.config import Settings, setting


class Tuning(Settings):
    input_scale: float = setting("Multiplies every input weight.", -10, 10, 1.0)
    plasticity_scale: float = setting(
        "Multiplies every learning rate; 0 freezes weights.", 0, 100, 1.0
    )
    lesion: Lesion = setting("Neurons to hold at a rate of zero, from 1; 0 is none.", default=0)


_SILENT = -100.0  # Far below where the logistic function is flat.


def tuned(parameters: Parameters, tuning: Tuning) -> dict[str, np.ndarray]:
    """Return the parameters with the tuning applied. Weights are left, so a lesion can heal."""
    result = {**parameters, "input_weight": parameters["input_weight"] * tuning.input_scale}
    if "learning_rate_hz" in result:
        result["learning_rate_hz"] = result["learning_rate_hz"] * tuning.plasticity_scale
    if units := lesioned(tuning.lesion, len(parameters["bias"]), "neurons"):
        # A vanishing gain on a vast bias: the rate no longer depends on the state.
        for name, value in (("gain", 1e-20), ("bias", _SILENT * 1e20), ("learning_rate_hz", 0)):
            if name in result:
                result[name] = result[name].copy()
                result[name][units] = value
    return result
