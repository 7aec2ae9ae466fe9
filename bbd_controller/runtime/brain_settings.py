"""The settings that a brain file was made under, as a layer beneath the user's."""

from pathlib import Path
from typing import Any

from bbd_controller.brains import own_spec
from bbd_controller.core import held
from bbd_controller.core.brain import TUNING
from bbd_controller.core.brain_file import load_brain
from bbd_controller.core.config import Settings, flatten, leaves, validate
from bbd_controller.core.equipment import Equipment
from bbd_controller.core.errors import UserError
from bbd_controller.experiments import EXPERIMENTS

# How and where it was made does not change how it runs. A shared file must open no device, and
# turn off no check.
_OF_ITS_MAKING = "brain", "evolution.", "training.", "physics", "room."
_OF_CLAIMS = "theory.", "perturbation."
_NEVER = (*_OF_ITS_MAKING, *_OF_CLAIMS, "check_pictures", *dict(leaves(Equipment)))
_OF_ONE_RUN = ("duration_s", TUNING)  # A brain that a run saved was not made for these.


def brain_settings(
    brain: str, experiment: str, model: type[Settings], shipped: dict[str, Any]
) -> dict[str, Any]:
    """Return those that differ from the `shipped` config; none if made for another experiment."""
    spec = own_spec(brain)
    path = Path(spec.values if spec else brain)
    if path.suffix.lower() in (".yaml", ".yml") or not (held.find(path) or path.is_file()):
        return {}
    origin = load_brain(path).header.origin
    stored, fields = origin.get("config"), dict(leaves(model))
    # The command is `bbd evolve NAME ...` or `bbd train NAME ...`.
    made_for = str(origin.get("experiment") or "".join(str(origin.get("command")).split()[2:3]))
    if isinstance(stored, dict) and spec:  # Its tuning was where its evolution began.
        stored = {key: value for key, value in stored.items() if not key.startswith(TUNING)}
    if not isinstance(stored, dict) or not stored.keys() <= fields.keys():
        return {}
    if made_for != experiment and (made_for in EXPERIMENTS or experiment in EXPERIMENTS):
        return {}
    # A setting at its default is not stored.
    required = {"brain": brain} | {k: v for k, v in shipped.items() if fields[k].is_required()}
    try:
        made = flatten(validate(required | stored, model))
    except UserError as error:
        raise UserError(f"{path} is damaged: in its stored settings, {error}") from None
    usual = flatten(validate(shipped | {"brain": brain}, model))
    left_out = _NEVER if "command" in origin else (*_NEVER, *_OF_ONE_RUN)
    return {
        key: value
        for key, value in made.items()
        if value != usual[key] and key not in left_out and f"{key.split('.')[0]}." not in left_out
    }
