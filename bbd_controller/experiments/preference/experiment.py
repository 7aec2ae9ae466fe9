"""The preference agent, as the commands and the nodes see it."""

from bbd_controller.core.signals import IMAGE_TOPIC, LIGHTS_TOPIC, ODOMETRY_TOPIC
from bbd_controller.experiments.base import Experiment
from bbd_controller.experiments.preference import batch, live, observer
from bbd_controller.experiments.preference.config import PreferenceConfig
from bbd_controller.experiments.preference.judge import judge
from bbd_controller.runtime.observer import PICTURE, TABLE

_EYES = {"camera": IMAGE_TOPIC, "light_sensors": LIGHTS_TOPIC}
EXPERIMENT = Experiment(
    config_type=PreferenceConfig,
    sensors=lambda config: (_EYES[config.sensing.kind], ODOMETRY_TOPIC),
    has_report=True,
    observed_topics=(ODOMETRY_TOPIC,),
    run_files=(TABLE, PICTURE),
    make_runner=live.make_runner,
    make_world=live.PreferenceWorld,
    make_observer=observer.PreferenceObserver,
    make_problem=batch.problem,
    express=batch.express,
    evaluate=batch.evaluate,
    judge=judge,
    published_config="preference",
)
