"""The rooms, as the commands and the nodes see them."""

from bbd_controller.core.signals import ODOMETRY_TOPIC
from bbd_controller.experiments.base import Experiment
from bbd_controller.experiments.observing import PICTURE, TABLE
from bbd_controller.experiments.rooms import batch, live, observer
from bbd_controller.experiments.rooms.config import RoomsConfig

EXPERIMENT = Experiment(
    config_type=RoomsConfig,
    sensors=lambda _: (ODOMETRY_TOPIC,),
    runs_on_robots=False,
    observed_topics=(ODOMETRY_TOPIC,),
    run_files=(TABLE, PICTURE),
    has_report=True,
    make_runner=live.make_runner,
    make_world=live.RoomsWorld,
    scenery=live.scenery,
    make_observer=observer.RoomsObserver,
    evaluate=batch.evaluate,
    published_config="rooms",
)
