"""Gymnasium, both ways. Importing this package registers `bbd/NAME-v0` for each shipped task."""

from bbd_controller.core.errors import UserError
from bbd_controller.experiments import EXPERIMENTS, STUDIES

try:
    import gymnasium
except ModuleNotFoundError:
    raise UserError(
        "this needs the `gymnasium` extra: `pip install '.[gymnasium]'` in the checkout"
    ) from None

for _name in EXPERIMENTS.keys() - STUDIES:
    _make = f"{__name__}.make:make_env"
    gymnasium.register(f"bbd/{_name}-v0", _make, vector_entry_point=_make, kwargs={"task": _name})
