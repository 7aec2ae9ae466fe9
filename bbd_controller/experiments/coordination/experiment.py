"""Coordination dynamics, as the commands see it. It has no body, so it only reproduces."""

from bbd_controller.experiments.base import Study
from bbd_controller.experiments.coordination.config import CoordinationConfig

EXPERIMENT = Study(config_type=CoordinationConfig, published_config="coordination")
