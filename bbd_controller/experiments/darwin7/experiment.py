"""Darwin VII, as the commands and the nodes see it."""

from bbd_controller.core import signals
from bbd_controller.core.files import SUBJECT_FILE
from bbd_controller.core.signals import Scenery
from bbd_controller.experiments.base import Experiment
from bbd_controller.experiments.darwin7 import live, observer, on_robot
from bbd_controller.experiments.darwin7.config import Darwin7Config
from bbd_controller.experiments.darwin7.task import Darwin7World
from bbd_controller.sim.arena import corners


def _sensors(config: Darwin7Config) -> tuple[str, ...]:
    senses = signals.IMAGE_TOPIC, signals.AUDIO_TOPIC, signals.TASTE_TOPIC, signals.BUMPER_TOPIC
    return *senses, signals.ODOMETRY_TOPIC, *[signals.CONTACT_TOPIC] * config.gripper.fitted


EXPERIMENT = Experiment(
    config_type=Darwin7Config,
    sensors=_sensors,
    observed_topics=(signals.ODOMETRY_TOPIC,),
    run_files=(*observer.FILES, SUBJECT_FILE),
    make_runner=live.make_runner,
    make_real_runner=on_robot.make_runner,
    make_world=Darwin7World,
    scenery=lambda config, _: Scenery(None, 0.0, corners(config.arena)),
    make_observer=observer.Darwin7Observer,
    evaluate=live.evaluate,
    published_config="darwin7",
    has_report=True,
)
