"""The colour sequence, as the commands and the nodes see it."""

from bbd_controller.core.signals import IMAGE_TOPIC, ODOMETRY_TOPIC
from bbd_controller.experiments.base import Experiment
from bbd_controller.experiments.color_sequence import live
from bbd_controller.experiments.color_sequence.config import ColorSequenceConfig
from bbd_controller.experiments.color_sequence.observer import SequenceObserver
from bbd_controller.experiments.color_sequence.task import SequenceWorld
from bbd_controller.runtime.observer import PICTURE, TABLE

EXPERIMENT = Experiment(
    config_type=ColorSequenceConfig,
    make_runner=live.make_runner,
    make_world=SequenceWorld,
    make_observer=SequenceObserver,
    scenery=live.scenery,
    sensors=lambda _: (IMAGE_TOPIC, ODOMETRY_TOPIC),
    observed_topics=(ODOMETRY_TOPIC,),
    run_files=(TABLE, PICTURE),
    evaluate=live.evaluate,
    published_config="color_sequence",
)
