"""The Darwin VIII task: shapes are shown alone, one with a tone, and then in pairs."""

import math
from collections import Counter
from dataclasses import asdict
from typing import Any

import numpy as np

from bbd_controller.core.errors import UserError
from bbd_controller.core.scene import Handle
from bbd_controller.core.signals import AUDIO_TOPIC, IMAGE_TOPIC, Audio, Outcome, Twist
from bbd_controller.experiments.base import Score
from bbd_controller.experiments.darwin8.config import TONE_AFTER_S, Darwin8Config
from bbd_controller.experiments.darwin8.presentations import Presentation, Trial, order
from bbd_controller.runtime.task import Task
from bbd_controller.sim import placement
from bbd_controller.sim.bodies import make_body
from bbd_controller.sim.camera import Camera
from bbd_controller.sim.cards import Card, Kind, seen_from
from bbd_controller.sim.room import Lens
from bbd_controller.sim.settings import Conditions
from bbd_controller.sim.sound import Beeper

_TONE = 3000.0, 0.2, 0.0  # Its pitch, distance and bearing: 6 dB below `loud_dbfs`.
_MOST = 0.5
_ROOM_M = (-20, -20, 0), (20, 20, 3)


class Darwin8Task(Task):
    """A robot turns its head, if it has one, or else its base. No lidar sees the cards."""

    needs, moves_joints = frozenset({"base"}), True

    def __init__(self, config: Darwin8Config, seed: int) -> None:
        super().__init__(
            config, make_body(config, Conditions(config.arena, config.disturbances), seed)
        )
        if config.arena.has_walls:
            self.body.move_to(placement.home_m(config))
        self._random = random = np.random.default_rng(seed)
        # The fast renderer makes no more than the retina takes.
        columns, rows = (96, 72) if config.physics == "kinematic" else (160, 120)
        lens = Lens.of(columns, rows, config.camera.view_rad, columns)
        self._camera = Camera.of(config, lens, seed, config.shapes.pixel_noise, config.arena)
        self._beeper = Beeper(config.microphone, config.dt_s, config.shapes.sound_noise, random)
        self._order = order(config.protocol, random)
        self._showing: Presentation | None = None
        self._looks: Counter[str] = Counter()
        self._tick, self._shown = 0, -config.ticks_of(config.protocol.pause_s)
        self.trials: list[Trial] = []
        self._arrange()

    @property
    def cards(self) -> list[Card]:
        return self._showing.cards if self._showing else []

    @property
    def pair(self) -> list[Card]:
        """The target, and then the distractor."""
        return sorted(self.cards, key=lambda card: card.kind != self.config.protocol.target)

    def _arrange(self) -> None:
        config = self.config
        self.camera = self.body.camera_frame(config.camera.forward_m, config.camera.height_m)
        if self._tick == 0:
            self._start = self.camera[:3, 3].copy(), self.body.odometry.heading_rad
        if self._shown == 0:
            self.show(next(self._order))
        if self._showing:
            self._showing.drift(self._shown * config.dt_s)

    def show(self, kinds: tuple[Kind, ...]) -> None:
        """Hang up these shapes, from left to right, in place of any others."""
        self._showing = Presentation(kinds, self.config.shapes, *self._start, self._random)

    def sense(self) -> dict[str, Any]:
        config = self.config
        light = self._showing.light if self._showing else config.shapes.light[0]
        shows_target = [card.kind for card in self.cards] == [config.protocol.target]
        has_tone = shows_target and self._shown * config.dt_s >= TONE_AFTER_S
        sound = self._beeper.hear([_TONE] * has_tone)
        return {
            IMAGE_TOPIC: self._camera.take(self.camera, self.handles(), light),
            AUDIO_TOPIC: Audio(sound, config.microphone.rate_hz),
            **super().sense(),
        }

    def advance(self, command: Twist, halted: bool) -> bool:
        config, protocol = self.config, self.config.protocol
        self._looks.update(card.kind for card in self.cards if self._is_looked_at(card))
        self._tick, self._shown = self._tick + 1, self._shown + 1
        is_trial = len(self.cards) > 1
        if self._shown == config.ticks_of(protocol.trial_s if is_trial else protocol.lesson_s):
            self.trials += [self._trial()] if is_trial else []
            self._showing, self._shown = None, -config.ticks_of(protocol.pause_s)
            self._looks.clear()
        super().advance(command, halted)
        self._arrange()
        return False  # Trials go on until the time is up.

    def _is_looked_at(self, card: Card) -> bool:
        """The camera's axis passes within half a side of its centre. A base cannot look up."""
        ahead_m, left_m, up_m = seen_from(self.camera, card.centre_m).tolist()
        can_look_up = "head" in self.config.offers
        return bool(ahead_m > 0 and math.hypot(left_m, up_m * can_look_up) < card.side_m / 2)

    def _trial(self) -> Trial:
        pair, dt_s = self.pair, self.config.dt_s
        shares = [self._looks[card.kind] / self._shown for card in pair]
        bearings_rad = [math.atan2(*(card.centre_m - self.camera[:3, 3])[1::-1]) for card in pair]
        times_s = (self._tick - self._shown) * dt_s, self._tick * dt_s
        return Trial(*times_s, pair[0].kind, pair[1].kind, *shares, *bearings_rad)

    def handles(self) -> list[Handle]:
        return [card.handle for card in self.cards]

    def move(self, name: str, x_m: float, y_m: float, z_m: float) -> None:
        if self._showing:
            self._showing.hold(name, np.clip((x_m, y_m, z_m), *_ROOM_M))

    def outcome(self) -> Outcome:
        shares = [trial.on_target for trial in self.trials]
        on_target = sum(shares) / len(shares) if shares else None
        return {"on_target": on_target, "trials": list(map(asdict, self.trials))}

    def progress(self) -> float:
        return 0.0  # Only a whole trial is scored.

    def score(self) -> Score:
        """A trial succeeds if the gaze is on the target for most of it."""
        if not self.trials:
            raise UserError("duration_s should be long enough for the lessons and a trial")
        shares = np.array([trial.on_target for trial in self.trials])
        return Score((shares > _MOST).mean(), shares.mean(), {"on_target": shares.mean()})
