"""What a user did to a run: changes of tuning, moved objects and stops.

A simulation logs them as it goes, and a report logs them again from the bag's messages.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from pydantic import TypeAdapter

from bbd_controller.core.brain import TUNING
from bbd_controller.core.scene import Handle, Scene, is_near

OUTCOME_KEY = "interventions"
Place: TypeAlias = tuple[float, ...]  # x and y, and z for an object that can leave the floor.
_SAME_MOVE_S = 0.25  # Places with no drag number are one move if they come this close in time.
_MAX_LISTED = 3  # Of one setting or object, in a sentence. More are counted.


@dataclass
class TuningChange:
    time_s: float  # Of the first tick that has the new value.
    name: str
    before: Any
    after: Any
    kind: Literal["tuning"] = "tuning"

    @property
    def action(self) -> str:
        return f"{self.name} set"

    @property
    def detail(self) -> str:
        return f"to {shown(self.after)} at {self.time_s:.2f} s"


@dataclass
class Move:
    """One drag. The object was at each of `places_m` from the time at that index of `times_s`."""

    time_s: float
    name: str
    from_m: Place
    times_s: list[float]
    places_m: list[Place]
    kind: Literal["move"] = "move"

    @property
    def action(self) -> str:
        return f"{self.name} moved by hand"

    @property
    def detail(self) -> str:
        return f"to {shown(self.places_m[-1])} at {self.times_s[-1]:.2f} s"


@dataclass
class OperatorStop:
    time_s: float
    end_s: float | None = None  # None if the robot was never resumed.
    kind: Literal["stop"] = "stop"
    action = "stopped by the operator"

    @property
    def detail(self) -> str:
        if self.end_s is None:
            return f"at {self.time_s:.2f} s"
        return f"from {self.time_s:.2f} s to {self.end_s:.2f} s"


Intervention: TypeAlias = TuningChange | Move | OperatorStop


class InterventionLog:
    """Detects and stores a user's changes, from a run's states in order of time."""

    def __init__(self) -> None:
        self._entries: list[Intervention] = []
        self._tuning: dict[str, Any] = {}
        self._scene = Scene()
        self._latest_moves: dict[str, tuple[int, Move]] = {}  # By object, with its drag's number.
        self._stop: OperatorStop | None = None

    @property
    def entries(self) -> list[Intervention]:
        return sorted(self._entries, key=lambda entry: (entry.time_s, entry.kind))

    def on_tuning(self, time_s: float, start: Mapping[str, Any], now: Mapping[str, Any]) -> None:
        """`start` is the tuning that the run was set up with, and `now` is that of this tick."""
        for key, value in now.items():
            before = _normalised(self._tuning.get(key, start.get(key, value)))
            self._tuning[key] = after = _normalised(value)
            if after != before:
                self._entries.append(TuningChange(time_s, TUNING + key, before, after))

    def on_scene(self, time_s: float, scene: Scene) -> None:
        before, self._scene = self._scene, scene
        name = scene.moved
        if (place_m := _place_m(scene.handles, name)) is None:
            return
        drag, move = self._latest_moves.get(name, (0, None))
        is_new = move is None or drag != scene.drag
        if move is None or is_new or (not drag and time_s - move.times_s[-1] > _SAME_MOVE_S):
            move = Move(time_s, name, _place_m(before.handles, name) or place_m, [], [])
            self._entries.append(move)
            self._latest_moves[name] = scene.drag, move
        if move.times_s[-1:] == [time_s]:  # The world only sees the last place before a tick.
            move.places_m[-1] = place_m
        else:
            move.times_s.append(time_s)
            move.places_m.append(place_m)

    def on_stop(self, time_s: float, is_stopped: bool) -> None:
        """`is_stopped` says whether an operator's stop is holding the gate."""
        if is_stopped and self._stop is None:
            self._stop = OperatorStop(time_s)
            self._entries.append(self._stop)
        elif self._stop and not is_stopped:
            self._stop.end_s, self._stop = time_s, None


def _normalised(value: Any) -> Any:
    """Return "none" for an empty list of lesions, which may be written either way."""
    return "none" if value == "" else value


def _place_m(handles: Sequence[Handle], name: str) -> Place | None:
    for handle in handles:
        if handle.name == name and is_near(*handle.centre_m):
            return tuple(map(float, handle.centre_m[: 2 if handle.z_m is None else 3]))
    return None


def shown(value: Any) -> str:
    """Return a setting's value, or a place, as text."""
    if isinstance(value, tuple):
        return f"({', '.join(f'{each_m:.2f}' for each_m in value)}) m"
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:g}" if isinstance(value, float) else str(value)


def details(entries: Sequence[Intervention]) -> str:
    """Return the values and times of entries that have the same `action`."""
    if len(entries) <= _MAX_LISTED:
        return ", ".join(entry.detail for entry in entries)
    return f"{len(entries):,} times, first {entries[0].detail} and last {entries[-1].detail}"


def describe(entries: Iterable[Intervention]) -> str:
    """Return a sentence that names every setting and object that was changed, or nothing."""
    by_action = defaultdict(list)
    for entry in entries:
        by_action[entry.action].append(entry)
    clauses = [f"{action} {details(own)}" for action, own in by_action.items()]
    return f"Interventions: {'; '.join(clauses)}." if clauses else ""


def tunings_among(entries: Iterable[Intervention]) -> list[TuningChange]:
    return [entry for entry in entries if isinstance(entry, TuningChange)]


def moves_among(entries: Iterable[Intervention]) -> list[Move]:
    return [entry for entry in entries if isinstance(entry, Move)]


def as_json(entries: Sequence[Intervention]) -> Any:
    return TypeAdapter(list[Intervention]).dump_python([*entries], mode="json") if entries else []


def moves_in(outcome: Mapping[str, Any]) -> list[Move]:
    return moves_among(in_outcome(outcome))


def in_outcome(outcome: Mapping[str, Any]) -> list[Intervention]:
    listed = outcome.get(OUTCOME_KEY)
    return TypeAdapter(list[Intervention]).validate_python(listed) if listed else []
