"""A NAO by itself, or with a ball that stays in its hand once it has touched it."""

import numpy as np

from bbd_controller.core.seeds import uniform
from bbd_controller.core.signals import Outcome, Twist
from bbd_controller.experiments.demonstration_common.task import ARM, ArmTask, arm
from bbd_controller.experiments.primitives import movements, objects
from bbd_controller.experiments.primitives.config import PrimitivesConfig
from bbd_controller.sim.nao import SimulatedNao

_GRASP_M = 0.015
_SPARE_TICKS = 1000  # Kept for scoring, beyond the length of a sequence with the ball.


class PrimitivesTask(ArmTask):
    def __init__(self, config: PrimitivesConfig, seed: int, place: float | None = None) -> None:
        self._has_ball = config.task.kind == "objects"
        gaze_rad = objects.GAZE_RAD if self._has_ball else {}
        super().__init__(config, seed, gaze_rad | arm(objects.HOME_RAD))
        drawn = uniform(seed, "place", config.task.place).item()
        self._ball_place = drawn if place is None else place
        self._is_grasped = False
        self._angles_rad = [objects.HOME_RAD.tolist()]
        self._judged_ticks = _SPARE_TICKS + len(objects.trajectory("", 0, config))
        if self._has_ball:
            grasping = SimulatedNao(angles_rad=arm(objects.grasp_rad(self._ball_place)))
            self.ball_m = grasping.hand_m("RHand")

    def move(self, name: str, x_m: float, y_m: float, z_m: float) -> None:
        super().move(name, x_m, y_m, z_m)
        self._is_grasped = False

    def advance(self, command: Twist, halted: bool) -> bool:
        super().advance(command, halted)
        if self.ball_m is not None:
            hand_m = self.robot.hand_m("RHand")
            self._is_grasped |= bool(np.linalg.norm(hand_m - self.ball_m) < _GRASP_M)
            self.ball_m = hand_m if self._is_grasped else self.ball_m
        self._angles_rad.append([self.robot.angles_rad[name] for name in ARM])
        if len(self._angles_rad) > self._judged_ticks:
            # A sequence with a ball is scored by its start, and a movement by its end.
            del self._angles_rad[-1 if self._has_ball else 0]
        return False

    def outcome(self) -> Outcome:
        angles_rad = np.array(self._angles_rad)
        if not self._has_ball:
            return {"performed": movements.performed(angles_rad, self.config.dt_s)}
        done = (
            objects.performed(angles_rad, self._ball_place, self.config)
            if self._is_grasped
            else None
        )
        return {"performed": done, "grasped": self._is_grasped, "place": self._ball_place}
