"""The rooms, as the commands and the nodes see them."""

from bbd_controller.core.signals import ODOMETRY_TOPIC
from bbd_controller.experiments.base import Experiment
from bbd_controller.experiments.rooms import batch, observer, task
from bbd_controller.experiments.rooms.config import RoomsConfig
from bbd_controller.runtime.observer import PICTURE, TABLE

EXPERIMENT = Experiment(
    config_type=RoomsConfig,
    sensors=lambda _: (ODOMETRY_TOPIC,),
    runs_on_robots=False,
    observed_topics=(ODOMETRY_TOPIC,),
    run_files=(TABLE, PICTURE),
    has_report=True,
    make_runner=task.make_runner,
    make_world=task.RoomsWorld,
    scenery=task.scenery,
    make_observer=observer.RoomsObserver,
    evaluate=batch.evaluate,
    published_config="rooms",
)
