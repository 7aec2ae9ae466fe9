"""Imitation, as the commands and the nodes see it."""

from functools import partial

from bbd_controller.core.signals import IMAGE_TOPIC, JOINTS_TOPIC
from bbd_controller.experiments.base import Experiment
from bbd_controller.experiments.demonstration_common import task
from bbd_controller.experiments.demonstration_common.observer import TaughtObserver
from bbd_controller.experiments.imitation import batch
from bbd_controller.experiments.imitation.config import ImitationConfig
from bbd_controller.experiments.imitation.task import ImitationWorld
from bbd_controller.runtime.observer import PICTURE, TABLE

EXPERIMENT = Experiment(
    config_type=ImitationConfig,
    sensors=lambda config: config.sensors,
    observed_topics=(JOINTS_TOPIC, IMAGE_TOPIC),
    run_files=(TABLE, PICTURE),
    has_report=True,
    make_runner=task.make_runner,
    make_world=ImitationWorld,
    make_observer=partial(TaughtObserver, batch.summarise),
    evaluate=batch.evaluate,
    judge=batch.judge,
    published_config="imitation_wide",
)
