"""Phonotaxis, as the commands and the nodes see it."""

from bbd_controller.core.signals import JOINTS_TOPIC, ODOMETRY_TOPIC, RANGE_TOPIC
from bbd_controller.experiments.base import Experiment
from bbd_controller.experiments.phonotaxis import batch, live, observer, task
from bbd_controller.experiments.phonotaxis.config import PhonotaxisConfig
from bbd_controller.experiments.phonotaxis.judge import judge
from bbd_controller.runtime.observer import PICTURE, TABLE

EXPERIMENT = Experiment(
    config_type=PhonotaxisConfig,
    sensors=lambda config: (RANGE_TOPIC, ODOMETRY_TOPIC, *[JOINTS_TOPIC] * config.has_joints),
    observed_topics=(ODOMETRY_TOPIC, RANGE_TOPIC),
    run_files=(TABLE, PICTURE),
    make_runner=live.make_runner,
    make_world=live.PhonotaxisWorld,
    scenery=task.scenery,
    make_observer=observer.PhonotaxisObserver,
    make_problem=batch.problem,
    express=batch.express,
    evaluate=batch.evaluate,
    judge=judge,
    published_config="phonotaxis_thesis",
)
