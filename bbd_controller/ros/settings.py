"""Node parameters that are not part of the experiment's config."""

from bbd_controller.core.config import Settings, setting
from bbd_controller.core.seeds import MAX_SEED

AS_FAST_AS_POSSIBLE = 0.0
MAX_SPEED = 1000


class Identity(Settings):
    robot: str = setting("The robot: sim, sim:NAME, a profile's name or its file.")


class Run(Identity):
    experiment: str = setting("The experiment's name.")
    seed: int = setting("Sets the brain's first state and the simulated trial.", 0, MAX_SEED)
    out: str = setting("The folder for the run's files.")
    speed: float = setting("Simulated seconds a second; 0 is as fast as possible.", 0, MAX_SPEED)
    record: bool = setting("Write a bag.")
    start: bool = setting("Arm a real robot's gate, once, as soon as all is ready.")
    holds_gate: bool = setting("A real robot's gate is among this run's nodes.", default=False)
    asked_limits: str = setting("The keys of the limits that the user gave.", default="")
    follows_clock: bool = setting("Tick by the /clock of Gazebo or Webots.", default=False)
    view: str = setting("Where the view listens, as HOST:PORT; empty for no view.", default="")
    paused: bool = setting("Start paused, until unpaused in the view.", default=False)
    figure_format: str = setting("The picture's format: png, pdf or svg.", default="png")
