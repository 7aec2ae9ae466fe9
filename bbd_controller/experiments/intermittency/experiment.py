"""The toad, as the commands and the nodes see it."""

from bbd_controller.core.signals import LIGHTS_TOPIC, ODOMETRY_TOPIC
from bbd_controller.experiments.base import Experiment
from bbd_controller.experiments.intermittency import batch, live, observer
from bbd_controller.experiments.intermittency.config import IntermittencyConfig
from bbd_controller.runtime.observer import PICTURE, TABLE

EXPERIMENT = Experiment(
    config_type=IntermittencyConfig,
    sensors=lambda _: (LIGHTS_TOPIC, ODOMETRY_TOPIC),
    has_report=True,
    observed_topics=(ODOMETRY_TOPIC,),
    run_files=(TABLE, PICTURE),
    make_runner=live.make_runner,
    make_world=live.ToadWorld,
    make_observer=observer.ToadObserver,
    make_problem=batch.problem,
    express=batch.express,
    evaluate=batch.evaluate,
    judge=batch.judge,
    published_config="intermittency",
)
