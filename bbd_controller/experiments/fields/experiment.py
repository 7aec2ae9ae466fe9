"""The demonstrations of fields, as `bbd reproduce` sees them."""

from pathlib import Path

from bbd_controller.experiments.base import Claim, Experiment, OnProgress
from bbd_controller.experiments.fields.config import FieldsConfig

_NAMES = "regimes", "population", "binding", "search", "transform"


def _reproduce(
    config: FieldsConfig, folder: Path, seed: int, workers: int, show: OnProgress
) -> list[Claim]:
    # matplotlib loads slowly.
    from bbd_controller.experiments.fields import bench, binding, population, regimes, transform

    for name in _NAMES:  # So that a wrong file is refused at once.
        bench.build(config, name, seed)
    parts = regimes.claims, population.claims, binding.binding, binding.search, transform.claims
    claims = []
    for done, (name, part) in enumerate(zip(_NAMES, parts, strict=True)):
        show(done / len(parts), name)
        claims += part(config, folder / f"{name}.png", seed)
    return claims


EXPERIMENT = Experiment(
    config_type=FieldsConfig,
    reproduce=_reproduce,
    published_config="fields",
    reproduction_files=tuple(f"{name}.png" for name in _NAMES),
)
