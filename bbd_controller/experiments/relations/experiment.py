"""Spatial language: a study, with no robot. `bbd ground` takes a user's own sentences."""

from bbd_controller.experiments.base import Study
from bbd_controller.experiments.relations.config import RelationsConfig

EXPERIMENT = Study(config_type=RelationsConfig, published_config="relations")
