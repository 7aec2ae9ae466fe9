"""The task tick by tick: the brain's side and the simulated robot's."""

from collections.abc import Mapping

from bbd_controller.adapters.joints import JointAngles, JointTargets
from bbd_controller.brains.started import started
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.runner import TickRunner
from bbd_controller.core.seeds import uniform
from bbd_controller.core.signals import Outcome, Readings, Twist
from bbd_controller.experiments.bimanual.config import BimanualConfig
from bbd_controller.sim.nao import SimulatedNao

SWUNG = "LShoulderPitch", "RShoulderPitch"
_CLEAR_OF_THE_BODY_RAD = {"LShoulderRoll": 0.3, "RShoulderRoll": -0.3}


def make_runner(config: BimanualConfig, file: BrainFile, seed: int) -> TickRunner:
    brain = started(file, config.dt_s, seed, config.tuning)
    return TickRunner(brain, [JointAngles(SWUNG)], JointTargets(SWUNG, _CLEAR_OF_THE_BODY_RAD))


class BimanualWorld:
    def __init__(self, config: BimanualConfig, seed: int) -> None:
        self._dt_s = config.dt_s
        self.robot = SimulatedNao(servo_lag_s=uniform(seed, "servos", config.servo_lag_s).item())

    def sense(self) -> Readings:
        return self.robot.readings()

    def set_effectors(self, positions: Mapping[str, float]) -> None:
        self.robot.aim(positions)

    def advance(self, command: Twist, halted: bool) -> bool:
        self.robot.advance(self._dt_s)
        return False

    def outcome(self) -> Outcome:
        return {}
