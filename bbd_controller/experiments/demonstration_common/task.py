"""A taught NAO tick by tick: the brain's side, and what its simulated worlds share."""

import colorsys
from collections.abc import Mapping

import numpy as np

from bbd_controller.adapters.ball import BALL_SIGNALS, Ball, find_ball
from bbd_controller.adapters.joints import JointAngles, JointTargets
from bbd_controller.brains.predictive.trained import TrainedNetwork
from bbd_controller.brains.started import started
from bbd_controller.core import nao
from bbd_controller.core.brain_file import OWN, BrainFile
from bbd_controller.core.errors import UserError
from bbd_controller.core.runner import InputAdapter, TickRunner
from bbd_controller.core.seeds import uniform
from bbd_controller.core.signals import IMAGE_TOPIC, JOINTS_TOPIC, Mark, Outcome, Readings, Twist
from bbd_controller.experiments.demonstration_common.config import DemonstrationConfig
from bbd_controller.runtime.episode import Loop
from bbd_controller.runtime.scene_tracker import Handle
from bbd_controller.sim.nao import SimulatedNao

ARM = nao.RIGHT_ARM[:4]  # What the simulated tutor moves.
BALL_M = 0.04
_PICTURE = 160, 120
_ENCODER_RAD = 0.003  # The deviation of a measured angle: about two counts.


def _as_taught(config: DemonstrationConfig, file: BrainFile) -> tuple[dict[str, float], np.ndarray]:
    """Return where the head was in the takes, and where the object was at their start."""
    if file.header.family == OWN:
        return {}, np.zeros(len(BALL_SIGNALS))
    taught = TrainedNetwork(file)
    if taught.card.signals != config.signals:
        raise UserError(
            f"the brain learnt {', '.join(taught.card.signals)}, and this run has "
            f"{', '.join(config.signals)}; give the --config and --set that it was trained with"
        )
    if not set(taught.card.posture_rad) <= set(nao.JOINTS):
        raise UserError("the brain is damaged: its posture is not a NAO's")
    return taught.card.posture_rad, taught.scale.outward(taught.opening[-1])[: len(BALL_SIGNALS)]


def make_runner(config: DemonstrationConfig, file: BrainFile, seed: int) -> TickRunner:
    gaze_rad, usual = _as_taught(config, file)
    inputs: list[InputAdapter] = [JointAngles(config.taught_joints)]
    if config.vision.used:
        inputs.insert(0, Ball(config.vision.hue_deg, usual))
    output = JointTargets(config.taught_joints, gaze_rad)
    return TickRunner(started(file, config.dt_s, seed, config.tuning), inputs, output)


def signals_of(config: DemonstrationConfig, readings: Readings) -> list[float]:
    """Return a tick's row of a take. What is not known is NaN."""
    known = dict(readings.get(JOINTS_TOPIC, {}))
    if config.vision.used and IMAGE_TOPIC in readings:
        place = find_ball(readings[IMAGE_TOPIC], config.vision.hue_deg)
        known |= zip(BALL_SIGNALS, place, strict=True)
    return [known.get(name, np.nan) for name in config.signals]


class Stage:
    """A NAO, and perhaps a ball. `ball_m` is None if there is none."""

    def __init__(
        self, config: DemonstrationConfig, seed: int, angles_rad: Mapping[str, float]
    ) -> None:
        self._config, self.random = config, np.random.default_rng(seed)
        lag_s = uniform(seed, "servos", config.servo_lag_s).item()
        self.robot = SimulatedNao(angles_rad=angles_rad, servo_lag_s=lag_s)
        self.ball_m: np.ndarray | None = None
        self._colour = colorsys.hsv_to_rgb(config.vision.hue_deg / 360, 0.9, 0.9)
        self.tick = 0

    def _balls(self) -> list[Mark]:
        if self.ball_m is None:
            return []
        x_m, y_m, z_m = self.ball_m.tolist()
        return [Mark(x_m, y_m, BALL_M, self._colour, z_m)]

    def marks(self) -> list[Mark]:
        return self._balls()

    def handles(self) -> list[Handle]:
        return [Handle("ball", *ball) for ball in self._balls()]

    def move(self, name: str, x_m: float, y_m: float, z_m: float) -> None:
        self.ball_m = np.clip([x_m, y_m, z_m], (-5, -5, BALL_M / 2), 5)

    def sense(self) -> Readings:
        readings, joints = self.robot.readings(), self._config.taught_joints
        for name, error in zip(joints, self.random.normal(size=len(joints)).tolist(), strict=True):
            readings[JOINTS_TOPIC][name] += _ENCODER_RAD * error
        if self._config.vision.used:
            readings[IMAGE_TOPIC] = self.robot.see(self._balls(), _PICTURE)
        return readings

    def set_effectors(self, positions: Mapping[str, float]) -> None:
        self.robot.aim(positions)

    def advance(self, command: Twist, halted: bool) -> bool:
        self.robot.advance(self._config.dt_s)
        self.tick += 1
        return False

    def outcome(self) -> Outcome:
        return {}


def arm(angles_rad: np.ndarray) -> dict[str, float]:
    return dict(zip(ARM, angles_rad.tolist(), strict=True))


def tutored(config: DemonstrationConfig, stage: Stage, course_rad: np.ndarray) -> np.ndarray:
    """Return the take of a tutor who leads the arm through (ticks, 4) angles."""
    rows = []
    stage.robot.place(arm(course_rad[0]))
    for ahead_rad in [*course_rad[1:], course_rad[-1]]:
        rows.append(signals_of(config, stage.sense()))
        stage.robot.place(arm(ahead_rad))
        stage.advance(Twist(0, 0), False)
    return np.array(rows, np.float32)


def play(
    config: DemonstrationConfig, file: BrainFile, stage: Stage, seed: int
) -> dict[str, np.ndarray]:
    """Run a trial through the runner and the gate. Return the brain's probes at each tick."""
    runner = make_runner(config, file, seed)
    probes = runner.brain.probes  # type: ignore[attr-defined]
    rows = [probes() for _ in Loop(config, runner, stage).follow(config.ticks)]
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}
