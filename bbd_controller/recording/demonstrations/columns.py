"""Decides which of a demonstration's columns is which signal, whatever its kind of file."""

from collections.abc import Callable, Sequence
from difflib import get_close_matches

from bbd_controller.adapters.ball import BALL_SIGNALS
from bbd_controller.core.errors import UserError
from bbd_controller.core.joint_names import JointNames, plain
from bbd_controller.recording.demonstrations.settings import SignalsConfig

_BALL = {plain(name): name for name in BALL_SIGNALS}
_MAX_LISTED = 8


def _listed(names: Sequence[str]) -> str:
    return ", ".join(name[:60] for name in names[:_MAX_LISTED]) + ", ..." * (
        len(names) > _MAX_LISTED
    )


class Columns:
    """Without `taught_joints`, the first file's joints are taught, and all must have those."""

    def __init__(self, config: SignalsConfig, warn: Callable[[str], None]) -> None:
        self._config, self._warn, self._model = config, warn, config.joint_model
        self._names = JointNames(self._model)
        self.joints = list(config.taught_joints)
        self.example = (self.joints or config.teachable_joints)[0]
        self._first = ""

    @property
    def signals(self) -> list[str]:
        return [*BALL_SIGNALS * self._config.vision.used, *self.joints]

    def is_known(self, name: str) -> bool:
        return plain(name) in _BALL or bool(self._names.find(name)[1])

    def choose(
        self, place: str, names: Sequence[str], kind: str = "", has_others: bool = False
    ) -> list[str]:
        """Return the signal of each name, or "". All taught joints are among them.

        `kind` is what a name heads in such a file. One that `has_others` usually holds joints that
        the robot's description lacks.
        """
        try:
            found = self._names.match(names, self._config.demonstrations.prefix)
        except ValueError as error:
            raise UserError(f"{place}: {error}") from None
        chosen = [found.get(name) or _BALL.get(plain(name), "") for name in names]
        for signal in filter(None, dict.fromkeys(chosen)):
            if chosen.count(signal) > 1:
                raise UserError(f"{place}: there are two columns for {signal}")
        mimics = self._model.kinematics.joints.keys() - self._model.joints.keys()
        explained = {*chosen, *mimics} - {""}  # As are a second arm's copies of the chosen joints.
        others = (name for name, signal in zip(names, chosen, strict=True) if not signal)
        strange = [name for name in others if self._names.find(name)[1] not in explained]
        wanted = self._config.taught_joints or self._config.teachable_joints
        if missing := [joint for joint in wanted if joint not in chosen]:
            self._refuse_strange(place, [] if has_others else strange, missing, chosen)
        if not self._config.taught_joints:
            self._adopt_joints(place, [joint for joint in wanted if joint in chosen])
        elif missing:
            advice = self._advice(chosen)
            raise UserError(f"{place}: there is no {kind}{', '.join(missing)}{advice}")
        if not self._first:
            self._first = place
            self._tell(names, chosen, [] if has_others else strange)
        return chosen

    def _advice(self, chosen: Sequence[str]) -> str:
        usable = ",".join(joint for joint in self._config.teachable_joints if joint in chosen)
        advice = f"; to teach the joints that it has, add --set taught_joints=[{usable}]"
        return advice * bool(usable)

    def _refuse_strange(
        self, place: str, strange: Sequence[str], missing: Sequence[str], chosen: Sequence[str]
    ) -> None:
        """A name that is unknown, where a joint is missing, may be meant for that joint."""
        lacking = {plain(joint): joint for joint in missing}
        for name in strange[:1]:
            nearest = lacking[get_close_matches(plain(name[:60]), lacking, 1, 0)[0]]
            raise UserError(
                f"{place}: unknown joint or column {name[:60]!r}; the nearest valid one is "
                f"{nearest!r}. It lacks {_listed(missing)}: use the robot's names"
                + (self._advice(chosen) or ", or give another --robot")
            )

    def _adopt_joints(self, place: str, joints: list[str]) -> None:
        if not joints:
            raise UserError(f"{place}: it has none of {_listed(self._config.teachable_joints)}")
        if self.joints and joints != self.joints:
            shared = [joint for joint in joints if joint in self.joints]
            odd = sorted({*joints} ^ {*self.joints})
            raise UserError(
                f"{_listed(odd)} is in only one of {self._first} and {place}{self._advice(shared)}"
            )
        self.joints = joints

    def _tell(self, names: Sequence[str], chosen: Sequence[str], strange: Sequence[str]) -> None:
        pairs = [(name, to) for name, to in zip(names, chosen, strict=True) if to]
        for name, joint in [(name, to) for name, to in pairs if plain(name) != plain(to)][:1]:
            self._warn(f"{name[:80]} is taken for {joint}, and the other joints likewise")
        unused = [to for _, to in pairs if to not in (*self.joints, *BALL_SIGNALS)]
        if not self._config.taught_joints and (left_out := [*strange, *unused]):
            self._warn(f"left out what is not a joint of the arm: {_listed(left_out)}")
