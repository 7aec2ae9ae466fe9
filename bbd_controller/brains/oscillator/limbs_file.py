"""The file of a limbs brain: six parameters in YAML."""

from pathlib import Path

import numpy as np

from bbd_controller.core.brain import Channel
from bbd_controller.core.brain_file import BrainFile, Header
from bbd_controller.core.config import Settings, flatten, read_file, setting, validate
from bbd_controller.core.errors import UserError

ANGLES, TARGETS = Channel("angles", (2,), "rad"), Channel("targets", (2,), "rad")


class Limbs(Settings):
    centre_rad: float = setting("The angle about which both joints swing.", -2, 2)
    growth: float = setting("Negative damping of a small swing, in 1/s.", 0.01, 20)
    van_der_pol: float = setting("Damping by the square of the swing, in 1/(s rad^2).", 0.1, 1000)
    rayleigh: float = setting("Damping by the square of its speed, in s/rad^2.", 0.01, 100)
    alpha: float = setting("The coupling's linear part, in 1/s.", -10, 10)
    beta: float = setting("The coupling's cubic part, in 1/(s rad^2).", -100, 100)


class _File(Settings):
    limbs: Limbs


def open_limbs(path: Path) -> BrainFile:
    limbs = validate(read_file(path, _File), _File).limbs
    header = Header(family="limbs", inputs=(ANGLES,), outputs=(TARGETS,))
    return BrainFile(header, {name: np.array(value) for name, value in flatten(limbs).items()})


def checked_limbs(file: BrainFile) -> Limbs:
    header = file.header
    if (header.family, header.inputs, header.outputs) != ("limbs", (ANGLES,), (TARGETS,)):
        raise UserError(f"the brain is not a limbs brain from {ANGLES} to {TARGETS}")
    return validate({name: array.tolist() for name, array in file.arrays.items()}, Limbs)
