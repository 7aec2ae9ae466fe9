"""Bimanual coordination, as the commands and the nodes see it."""

from bbd_controller.core.signals import JOINTS_TOPIC, ODOMETRY_TOPIC
from bbd_controller.experiments.base import Experiment
from bbd_controller.experiments.bimanual import batch, observer, task
from bbd_controller.experiments.bimanual.config import BimanualConfig
from bbd_controller.runtime.observer import PICTURE, TABLE

EXPERIMENT = Experiment(
    config_type=BimanualConfig,
    sensors=lambda _: (JOINTS_TOPIC, ODOMETRY_TOPIC),
    observed_topics=(JOINTS_TOPIC,),
    run_files=(TABLE, PICTURE),
    has_report=True,
    make_runner=task.make_runner,
    make_world=task.BimanualWorld,
    make_observer=observer.BimanualObserver,
    evaluate=batch.evaluate,
    published_config="bimanual",
)
