"""Darwin VIII, as the commands and the nodes see it."""

from bbd_controller.core import signals
from bbd_controller.core.files import SUBJECT_FILE
from bbd_controller.experiments.base import Experiment
from bbd_controller.experiments.darwin8 import live, observer
from bbd_controller.experiments.darwin8.config import Darwin8Config
from bbd_controller.experiments.darwin8.task import Darwin8World


def _sensors(config: Darwin8Config) -> tuple[str, ...]:
    senses = signals.IMAGE_TOPIC, signals.AUDIO_TOPIC, signals.ODOMETRY_TOPIC
    return *senses, *[signals.JOINTS_TOPIC] * config.has_joints


EXPERIMENT = Experiment(
    config_type=Darwin8Config,
    sensors=_sensors,
    observed_topics=(signals.ODOMETRY_TOPIC,),
    run_files=(*observer.FILES, SUBJECT_FILE),
    make_runner=live.make_runner,
    make_real_runner=live.make_real_runner,
    make_world=Darwin8World,
    make_observer=observer.Darwin8Observer,
    evaluate=live.evaluate,
    judge=live.judge,
    published_config="darwin8",
    has_report=True,
)
