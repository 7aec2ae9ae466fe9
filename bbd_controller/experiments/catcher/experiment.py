"""The catcher, as the commands and the nodes see it."""

from bbd_controller.core.signals import ODOMETRY_TOPIC, RAYS_TOPIC
from bbd_controller.experiments.base import Experiment
from bbd_controller.experiments.catcher import batch, channels, live, observer
from bbd_controller.experiments.catcher.config import CatcherConfig
from bbd_controller.experiments.catcher.judge import judge
from bbd_controller.runtime.observer import PICTURE, TABLE

EXPERIMENT = Experiment(
    config_type=CatcherConfig,
    sensors=lambda config: (*(each.name for each in channels.inputs(config)), ODOMETRY_TOPIC),
    runs_on_robots=False,
    has_report=True,
    observed_topics=(ODOMETRY_TOPIC, RAYS_TOPIC, channels.INSTRUCTION.name),
    run_files=(TABLE, PICTURE),
    make_runner=live.make_runner,
    make_world=live.CatcherWorld,
    make_observer=observer.CatcherObserver,
    make_problem=batch.problem,
    express=batch.express,
    evaluate=batch.evaluate,
    judge=judge,
    published_config="catcher",
)
