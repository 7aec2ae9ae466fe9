"""Two NAOs face each other. The partner moves a ball to the left or right, and back."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from bbd_controller.core import nao
from bbd_controller.core.scene import Partner
from bbd_controller.core.seeds import uniform
from bbd_controller.core.signals import Mark, Outcome, Twist
from bbd_controller.experiments.base import Score
from bbd_controller.experiments.demonstration_common.task import ArmTask, arm
from bbd_controller.experiments.imitation.config import ImitationConfig
from bbd_controller.sim.nao import SimulatedNao, hand_path_m

SIDES = {"L": 1, "R": -1}  # As the learner sees them.
FAR_ENOUGH = 0.5  # Of the tutor's swing, over the middle half of a move.
_REST_RAD = np.array([0.6, -0.35, 0.6, 0.7])
_SWING_RAD = np.array([0.0, 0.4, -0.25, 0.25])  # To the arm's own left.
_LIFT_RAD = np.array([-0.25, 0.0, 0.0, 0.0])  # To either side.
_PARTNER_POSE, _HELD_HIGHER_RAD = (0.66, -0.11, np.pi), np.array([-0.65, 0, 0, 0])
_GAZE_RAD = {nao.HEAD_YAW: 0.0, nao.HEAD_PITCH: 0.0}
_TREMOR_M, _LEAD_TICKS, _LAST_TICKS = 0.0005, 4, 3
_PARTNER_GREY = 0.75, 0.75, 0.8
_LOCATED_TOGETHER = 256  # Ticks.


class Plan(NamedTuple):
    order: str
    side: np.ndarray  # At each tick, from -1 at the right to 1 at the left.
    spans: list[slice]  # The ticks of each move.


def plan(config: ImitationConfig, seed: int, order: str = "") -> Plan:
    task = config.task
    draws = uniform(seed, "order", count=task.moves).flat
    order = order or "".join("LR"[int(draw > 0.5)] for draw in draws)
    pauses, moves = (
        np.round(uniform(seed, name, span_s, len(order)).ravel() * config.rate_hz).astype(int)
        for name, span_s in (("pauses", task.pause_s), ("moves", task.move_s))
    )
    side, spans = [0.0] * _LEAD_TICKS, []
    for letter, pause, ticks in zip(order, pauses, np.maximum(moves, 4), strict=True):
        spans.append(slice(len(side) + pause, len(side) + pause + ticks))
        bump = np.sin(np.pi * np.arange(1, ticks + 1) / ticks) ** 2
        side += [0.0] * pause + (SIDES[letter] * bump).tolist()
    return Plan(order, np.array(side + [0.0] * _LAST_TICKS), spans)


def posture_rad(side: np.ndarray) -> np.ndarray:
    """Return (..., 4): the arm's angles when the hand is that far to its own left."""
    swung_rad = _REST_RAD + np.multiply.outer(side, _SWING_RAD)
    return np.asarray(swung_rad + np.multiply.outer(side**2, _LIFT_RAD))


def _hand_y_m(side: float) -> float:
    angles_rad = nao.STANDING | arm(posture_rad(np.array(side)))
    return float(nao.link_frame("RHand", angles_rad)[1, 3])


_SIDES = np.linspace(-1.5, 1.5, 13)
_HAND_Y_M = [_hand_y_m(side) for side in _SIDES]


@lru_cache(1024)  # A move lasts whole ticks, so the same places come again and again.
def _holding(side: float) -> tuple[SimulatedNao, np.ndarray]:
    """Return the partner and where its hand is, on that side of the learner. Both are shared."""
    partner = SimulatedNao(_PARTNER_POSE)
    partner.place(arm(posture_rad(-np.array(side)) + _HELD_HIGHER_RAD))
    return partner, partner.hand_m("RHand")


def swings(side: np.ndarray, own: Plan) -> np.ndarray:
    """Return how far left a trajectory went in each whole move, as a fraction of the plan's."""
    middles = [
        slice(span.start + (quarter := (span.stop - span.start) // 4), span.stop - quarter)
        for span in own.spans
        if span.stop <= len(side)
    ]
    return np.array([side[each].mean() / np.abs(own.side[each]).mean() for each in middles])


class ImitationTask(ArmTask):
    """Once the user drags the ball, the partner releases it and the run lasts `duration_s`."""

    def __init__(self, config: ImitationConfig, seed: int, order: str = "") -> None:
        super().__init__(config, seed, _GAZE_RAD | arm(_REST_RAD))
        self.plan = plan(config, seed, order)
        self._hand_y_m: list[float] = []  # The learner's, at each tick.
        self._unlocated: list[dict[str, Any]] = []  # Its true readings at the ticks after those.
        self._is_held = True
        scatter = uniform(seed, "hold", (-1, 1), 3).ravel()
        self._offset_m = scatter * config.task.scatter_m * (1, 0, 1)
        self._place()

    def _place(self) -> None:
        if self._is_held:
            side = self.plan.side.item(min(self.tick, len(self.plan.side) - 1))
            self._partner, hand_m = _holding(side)
            self.ball_m = hand_m + (self._offset_m + self.random.normal(0, _TREMOR_M, 3))
            self._unlocated.append(self.robot.readings())
            if len(self._unlocated) == _LOCATED_TOGETHER:
                self._locate_hand()

    def _locate_hand(self) -> None:
        if self._unlocated:
            self._hand_y_m += hand_path_m("RHand", self._unlocated)[:, 1].tolist()
            self._unlocated = []

    @property
    def side(self) -> np.ndarray:
        """Of the learner's hand, at each tick."""
        self._locate_hand()
        return np.asarray(np.interp(self._hand_y_m, _HAND_Y_M, _SIDES))

    def move(self, name: str, x_m: float, y_m: float, z_m: float) -> None:
        super().move(name, x_m, y_m, z_m)
        self._is_held = False

    def partner(self) -> Partner:
        return Partner(*_PARTNER_POSE, dict(self._partner.angles_rad))

    def marks(self) -> list[Mark]:
        """The partner is drawn as a ball for its body, its head and each joint of its arm."""
        partner, marks = self._partner, super().marks()
        sizes_m = {"torso": 0.14, nao.HEAD_PITCH: 0.11}
        for link, size_m in (sizes_m | dict.fromkeys(nao.RIGHT_ARM[1:5], 0.05)).items():
            x_m, y_m, z_m = partner.hand_m(link).tolist()
            marks.append(Mark(x_m, y_m, size_m, _PARTNER_GREY, z_m))
        return marks

    def advance(self, command: Twist, halted: bool) -> bool:
        super().advance(command, halted)
        self._place()
        return self._is_held and self.tick >= len(self.plan.side)

    def outcome(self) -> Outcome:
        shares = swings(self.side, self.plan)
        order = self.plan.order[: len(shares)]
        followed = int(np.sum(shares * [SIDES[letter] for letter in order] >= FAR_ENOUGH))
        answer = as_letters(shares)
        return {"order": order, "answer": answer, "partner_moves": len(order), "followed": followed}

    def progress(self) -> float:
        return 0.0  # Only a whole trial is scored.

    def score(self) -> Score:
        """Success is the share of the partner's moves that were followed."""
        outcome = self.outcome()
        share = outcome["followed"] / max(outcome["partner_moves"], 1)
        is_faultless = outcome["followed"] == self.config.task.moves
        return Score(share, share, {"faultless_trials": is_faultless})


def as_letters(shares: np.ndarray) -> str:
    """Return a letter for each swing, and a dash for one that did not go far enough."""
    return "".join("-" if abs(share) < FAR_ENOUGH else "RL"[int(share > 0)] for share in shares)
