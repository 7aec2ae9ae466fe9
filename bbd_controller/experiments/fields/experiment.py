"""The demonstrations of fields: a study, with no robot."""

from bbd_controller.experiments.base import Study
from bbd_controller.experiments.fields.config import FieldsConfig

EXPERIMENT = Study(config_type=FieldsConfig, published_config="fields")
