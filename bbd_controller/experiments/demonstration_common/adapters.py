"""The adapters of a brain that was taught by demonstration."""

from collections.abc import Mapping

import numpy as np

from bbd_controller.adapters.ball import BALL_SIGNALS, Ball
from bbd_controller.adapters.joints import JointAngles, JointTargets
from bbd_controller.brains.predictive.storage import FAMILY
from bbd_controller.brains.predictive.trained import TrainedNetwork
from bbd_controller.core.adapter import Adapters, InputAdapter
from bbd_controller.core.errors import UserError
from bbd_controller.core.joint_model import nearest_turn
from bbd_controller.core.joint_names import JointNames
from bbd_controller.core.signals import LEADER_TOPIC
from bbd_controller.experiments.base import RunContext
from bbd_controller.experiments.demonstration_common.config import DemonstrationConfig
from bbd_controller.experiments.demonstration_common.fitting import require_same_robot


class _TaughtAngles(JointAngles):
    """Gives a continuous joint in the turn in which it was taught: nearest to its last target."""

    def __init__(
        self, config: DemonstrationConfig, targets: JointTargets, opening: Mapping[str, float]
    ) -> None:
        super().__init__(names := config.taught_joints, model := config.joint_model)
        self._targets = targets
        self._opening = {n: at for n, at in opening.items() if n in names and model.joints[n].wraps}

    def adapt(self, reading: Mapping[str, float]) -> np.ndarray:
        if not self._opening:
            return super().adapt(reading)
        near = self._opening | self._targets.effectors
        turned = {name: nearest_turn(reading[name], near[name]) for name in self._opening}
        return super().adapt({**reading, **turned})


class _LeaderAngles(_TaughtAngles):
    topic = LEADER_TOPIC

    def __init__(
        self, config: DemonstrationConfig, targets: JointTargets, opening: Mapping[str, float]
    ) -> None:
        super().__init__(config, targets, opening)
        self._joints = config.joint_model.joints
        self._finder, self._prefix = JointNames(config.joint_model), config.demonstrations.prefix
        self._heard: tuple[str, ...] = ()
        self._ours: dict[str, str] = {}

    def merge(self, part: Mapping[str, float], now_ns: int) -> tuple[dict[str, float], int]:
        if (heard := tuple(part)) != self._heard:
            try:
                found = self._finder.match(heard, self._prefix) or self._finder.match(heard)
            except ValueError as error:
                raise UserError(f"{LEADER_TOPIC}: {error}") from None
            self._heard, self._ours = heard, found
        return super().merge({ours: part[name] for name, ours in self._ours.items()}, now_ns)

    def flaw(self, reading: Mapping[str, float]) -> str:
        for name, position in reading.items():
            if abs((joint := self._joints[name]).within(position) - position) > joint.per_rad:
                return f"has {name} at {position:.3g}, far outside its range: it may be in degrees"
        return super().flaw(reading)


def adapters(config: DemonstrationConfig, context: RunContext) -> Adapters:
    """The head turns to where it was in the demonstrations, and an unseen object is as it was."""
    gaze_rad, opening = {}, {}
    if context.brain and context.brain.header.family == FAMILY:
        model = TrainedNetwork(context.brain)
        signals, gaze_rad = model.metadata.signals, model.metadata.posture_rad
        if signals != config.signals:
            require_same_robot(config, context.brain, "the brain")
            raise UserError(
                f"the brain learnt {', '.join(signals)}, and this run has "
                f"{', '.join(config.signals)}; give the --config and --set that it was trained with"
            )
        if not set(gaze_rad) <= set(config.joint_model.joints):
            raise UserError("the brain is damaged: its posture is not this robot's")
        first = model.scale.denormalise(model.opening[-1])
        opening = dict(zip(signals, first.tolist(), strict=True))
    if config.vision.used and context.brain and not (context.on_robot or config.has_tutor):
        raise UserError("it sees an object, and a simulated arm has no camera: run it on the robot")
    usual = np.array([opening.get(name, 0.0) for name in BALL_SIGNALS])
    inputs: list[InputAdapter] = [Ball(config.vision.hue_deg, usual)] if config.vision.used else []
    targets = JointTargets(config.taught_joints, gaze_rad, config.joint_model)
    inputs.append((_LeaderAngles if config.leader else _TaughtAngles)(config, targets, opening))
    return Adapters(inputs, targets)
