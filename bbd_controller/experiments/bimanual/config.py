"""The settings of bimanual coordination."""

from bbd_controller.core.config import Span, setting
from bbd_controller.core.run_config import RunConfig


class BimanualConfig(RunConfig):
    servo_lag_s: Span = setting("Simulated servo lag; each trial draws one.", 0, 1, (0.03, 0.07))
