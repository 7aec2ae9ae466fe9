"""The coordination study. It has no body, so only `bbd reproduce` takes it."""

from bbd_controller.experiments.base import Study
from bbd_controller.experiments.coordination.config import CoordinationConfig

EXPERIMENT = Study(config_type=CoordinationConfig, published_config="coordination")
