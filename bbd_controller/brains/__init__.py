"""The brain families: equations only."""

import os
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from bbd_controller.core.brain import Brain
from bbd_controller.core.brain_file import OWN, BrainFile, load_brain
from bbd_controller.core.errors import UserError, unknown
from bbd_controller.core.files import user_path
from bbd_controller.core.user_code import Spec, parse
from bbd_controller.core.yaml_text import read_yaml

# A brain file picks from this table by name; it can never name code of its own.
FAMILIES = {
    "ctrnn": ("bbd_controller.brains.ctrnn.brain", "CtrnnBrain"),
    "darwin": ("bbd_controller.brains.darwin.brain", "DarwinBrain"),
    "fields": ("bbd_controller.brains.fields.brain", "FieldBrain"),
    "predictive": ("bbd_controller.brains.predictive.brain", "PredictiveBrain"),
    "intermittent": ("bbd_controller.brains.intermittent.brain", "ToadBrain"),
    "kuramoto": ("bbd_controller.brains.oscillator.brain", "KuramotoBrain"),
    "limbs": ("bbd_controller.brains.oscillator.limbs_brain", "LimbsBrain"),
    OWN: ("bbd_controller.brains.own.brain", "own_brain"),
}
# What opens a YAML file with that key at its top. Any other is an anatomy.
_DESCRIBED = {
    "fields": ("bbd_controller.brains.fields.architecture_file", "open_architecture"),
    "limbs": ("bbd_controller.brains.oscillator.limbs_file", "open_limbs"),
}


def own_spec(path: Path | str) -> Spec | None:
    return None if os.path.isfile(path) else parse(str(path))


def open_brain(path: str | os.PathLike[str]) -> BrainFile:
    """Return a brain file, or the naive brain that a YAML file describes.

    Or a user's class, if `path` is the text of a Spec. So it must come from the user, not a bag.
    """
    if spec := own_spec(path := user_path(os.fspath(path))):
        from bbd_controller.brains.own.file import open_own

        return open_own(spec)
    if path.suffix.lower() not in (".yaml", ".yml"):
        return load_brain(path)
    tree = read_yaml(path, "an anatomy or an architecture")
    if not isinstance(tree, dict):
        raise UserError(f"{path} should hold areas and projections, or fields, or limbs")
    for key, (module, name) in _DESCRIBED.items():
        if key in tree:
            file: BrainFile = getattr(import_module(module), name)(path)
            return file
    from bbd_controller.brains.darwin import anatomy_file, subject

    return subject.naive_file(anatomy_file.checked_anatomy(tree, str(path)))


def make_brain(file: BrainFile, dt_s: float) -> Brain:
    if file.header.family not in FAMILIES:
        raise unknown("brain family", file.header.family, FAMILIES)
    module, name = FAMILIES[file.header.family]
    family: Callable[[BrainFile, float], Brain] = getattr(import_module(module), name)
    return family(file, dt_s)
