"""The brain families. Each owns its equations, tuning, lesions and genome."""

import os
from pathlib import Path
from pkgutil import resolve_name

from bbd_controller.brains.family import Family
from bbd_controller.core.brain_file import OWN, BrainFile, load_brain
from bbd_controller.core.config import Settings, flatten
from bbd_controller.core.errors import UserError, unknown
from bbd_controller.core.files import user_path
from bbd_controller.core.user_code import Spec, parse
from bbd_controller.core.yaml_text import read_yaml

# A brain file picks from this table by name; it can never name code of its own.
FAMILIES = {
    "ctrnn": "ctrnn.brain:CtrnnBrain",
    "darwin": "darwin.brain:DarwinBrain",
    "fields": "fields.brain:FieldBrain",
    "predictive": "predictive.brain:PredictiveBrain",
    "intermittent": "intermittent.brain:ToadBrain",
    "kuramoto": "oscillator.brain:KuramotoBrain",
    "limbs": "oscillator.limbs_brain:LimbsBrain",
    OWN: "own.brain:OwnBrain",
}
EVOLVABLE = "ctrnn", "kuramoto", "intermittent"  # The families that have a genome.
# What opens a YAML file with that key at its top. Any other is an anatomy.
_DESCRIBED = {
    "fields": "fields.architecture_file:open_architecture",
    "limbs": "oscillator.limbs_file:open_limbs",
}


def own_spec(path: Path | str) -> Spec | None:
    return None if os.path.isfile(path) else parse(str(path))


def open_brain(path: str | os.PathLike[str]) -> BrainFile:
    """Return the contents of a brain file, for `make_brain`.

    Args:
        path: An .npz file; a YAML file that describes an untrained brain, such as a field
            architecture; or "file.py:Class". That runs code, so never take it from a bag.
    """
    if spec := own_spec(path := user_path(os.fspath(path))):
        from bbd_controller.brains.own.file import open_own

        return open_own(spec)
    if path.suffix.lower() not in (".yaml", ".yml"):
        return load_brain(path)
    tree = read_yaml(path, "an anatomy or an architecture")
    if not isinstance(tree, dict):
        raise UserError(f"{path} should hold areas and projections, or fields, or limbs")
    for key, opener in _DESCRIBED.items():
        if key in tree:
            file: BrainFile = resolve_name(f"{__name__}.{opener}")(path)
            return file
    from bbd_controller.brains.darwin import anatomy_file, subject

    return subject.naive_file(anatomy_file.checked_anatomy(tree, str(path)))


def family_type(name: str) -> type[Family]:
    if name not in FAMILIES:
        raise unknown("brain family", name, FAMILIES)
    found: type[Family] = resolve_name(f"{__name__}.{FAMILIES[name]}")
    return found


def make_brain(file: BrainFile, dt_s: float) -> Family:
    """Return a brain that you can step yourself.

    Args:
        file: What `open_brain` or `load` returns.
        dt_s: The time step.

    Returns:
        A brain with `inputs`, `outputs`, `reset(seed)`, `step(inputs)` and `probes()`. A field
            brain also has `network.u`, each field's activation by name.
    """
    return family_type(file.header.family).from_file(file, dt_s)


def start_brain(file: BrainFile, dt_s: float, seed: int, tuning: Settings) -> Family:
    """Return a brain that is reset and tuned, ready for its first tick."""
    brain = make_brain(file, dt_s)
    brain.reset(seed)
    if not file.code:  # A user's class has its tuning in its file's parameters, before __init__.
        brain.tune(flatten(tuning))
    return brain
