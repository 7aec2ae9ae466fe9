"""A task's parts, put together for some trials: their fields, walls, adapters and scene."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from types import SimpleNamespace
from typing import Any, ClassVar, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from bbd_controller.core.adapter import InputAdapter
from bbd_controller.core.namespaces import TOPIC_TOKEN
from bbd_controller.core.scene import GOAL, GOALS
from bbd_controller.core.seeds import generator_state
from bbd_controller.core.signals import JOINTS_TOPIC, ODOMETRY_TOPIC, SCAN_TOPIC, Scenery
from bbd_controller.core.user_calls import CodeError, call_user, place_of
from bbd_controller.kernels.compiler import do_nothing, require_equation
from bbd_controller.kernels.population import Layout, Values
from bbd_controller.parts import steps
from bbd_controller.parts.base import Draw, Part, by_trial
from bbd_controller.parts.places import Start, Walls, WheelFaults, Zone
from bbd_controller.sim import arena, placement, walls
from bbd_controller.sim.settings import OPEN_FLOOR, PERFECT_WHEELS, Arena, Conditions

MakeParts: TypeAlias = Callable[[Any, Draw], Mapping[str, Any]]
_TAKEN = {*steps.FIELDS, "walls", SCAN_TOPIC, ODOMETRY_TOPIC, JOINTS_TOPIC}


@lru_cache(8)
def _with_segments(base: Arena, segments: tuple[tuple[float, ...], ...]) -> Arena:
    return base.model_copy(update={"segments": base.segments + segments, "walls": base.has_room})


class Assembly:
    """`make` returns the parts by name. Any other value among them is a plain field."""

    _latest: ClassVar["Assembly | None"] = None

    @classmethod
    def example(cls, make: MakeParts, config: Any) -> "Assembly":
        """Return one trial's, for what all trials share. A batch asks for it several times."""
        latest = cls._latest
        if not (latest and latest._make == make and latest._config is config):
            latest = cls._latest = cls(make, config, 0)
        return latest

    def __init__(self, make: MakeParts, config: Any, seeds: ArrayLike) -> None:
        draw = Draw(seeds)
        self._make, self._config, self._seeds = make, config, draw.seeds
        if not isinstance(given := call_user(make, config, draw), Mapping):
            raise self._refusal("should return a dict of parts by name")
        self.parts = {name: part for name, part in given.items() if isinstance(part, Part)}
        self._fields: dict[str, Any] = {}  # First values.
        for name, part in given.items():
            try:
                if isinstance(part, Part):
                    values = part.values(name, config, draw.seeds)
                    self._fields |= {name: values} if values else {}
                else:
                    self._fields[name] = by_trial(part, len(draw.seeds))
            except ValueError as error:
                raise self._refusal(f"has {name}: {error}") from None
        for name in self._fields:
            if name in _TAKEN or not TOPIC_TOKEN.fullmatch(str(name)):
                raise self._refusal(f"cannot have a part named {name!r}; rename it")
        given_arena = getattr(config, "arena", None)  # A user's config may have another `arena`.
        base = given_arena if isinstance(given_arena, Arena) else OPEN_FLOOR
        solid, drawn = (
            tuple(
                row for _, part in self._of(Walls) if part.solid == wanted for row in part.segments
            )
            for wanted in (True, False)
        )
        faults = self._only(WheelFaults)
        wheels = self.parts[faults].faults if faults else PERFECT_WHEELS  # type: ignore[attr-defined]
        self.conditions = Conditions(_with_segments(base, solid), wheels)
        self._seen = _with_segments(self.conditions.arena, drawn)

    def _refusal(self, problem: str) -> CodeError:
        return CodeError(f"{place_of(self._make)}: {self._make.__qualname__} {problem}")

    def _of(self, kind: type[Part]) -> Iterator[tuple[str, Any]]:
        return ((name, part) for name, part in self.parts.items() if isinstance(part, kind))

    def _only(self, kind: type[Part]) -> str:
        names = [name for name, _ in self._of(kind)]
        if len(names) > 1:
            raise self._refusal(f"can have one {kind.__name__}, and has {' and '.join(names)}")
        return names[0] if names else ""

    @property
    def is_empty(self) -> bool:
        return not (self.parts or self._fields or self._seen.has_walls)

    def layout(self) -> Layout:
        """Return that of `world.task`."""
        own = {
            name: self.parts[name].layout(v) if name in self.parts else v.shape[:-1]
            for name, v in self._fields.items()
        }
        return {**steps.FIELDS, **own, "walls": walls.layout(self._seen)}

    def values(self) -> Values:
        """Return the first values of the world's fields, and refuse a start inside a wall."""
        config, (x_m, y_m, heading_rad) = self._config, self._start()
        if self.conditions.arena.has_walls:  # One seed's grid serves all, and is kept.
            self.example(self._make, config)._space().require_starts(x_m + 1j * y_m)
        sides = tuple((*a, *b) for a, b in pairwise(arena.corners(self._seen)))
        task = {
            "dt_s": config.dt_s,
            "generator": generator_state(self._seeds, "task"),
            "walls": walls.constants(config, Conditions(_with_segments(self._seen, sides))),
        }
        turn = heading_rad / math.tau
        pose = {"x_m": x_m, "y_m": y_m, "heading_turn": turn - np.rint(turn)}
        return {"task": task | self._fields, "body": pose}

    def _placed(self) -> Any:
        """Return the config as sim/placement.py reads it."""
        robot = {name: getattr(self._config, name) for name in ("body", "limits", "lidar")}
        return SimpleNamespace(arena=self.conditions.arena, **robot)

    def _start(self) -> tuple[Any, ...]:
        if name := self._only(Start):
            return tuple(self._fields[name].values())
        home_m = placement.home_m(self._placed()) if self.conditions.arena.map else 0j
        return tuple(np.array([[home_m.real], [home_m.imag], [0.0]]))

    def _space(self) -> Any:
        """Return where the first trial's robot can go, and refuse a goal that it cannot reach."""
        x_m, y_m, _ = self._start()
        space = placement.space_of(self._placed(), (x_m[0], y_m[0]))
        if isinstance(self.parts.get(GOAL), Zone):
            goal = {field: value[0] for field, value in self._fields[GOAL].items()}
            space.require_goal((goal["x_m"], goal["y_m"]), goal["radius_m"])
        return space

    def steps(self, own: steps.Steps) -> steps.Steps:
        kinds: Any = tuple((name, type(part)) for name, part in self.parts.items())
        for kind in (own, *(kind for _, kind in kinds)):
            for step in (getattr(kind, phase) for phase in own._fields):
                if step is not do_nothing:
                    require_equation(step)
        return steps.joined(kinds, own)

    def sensors(self) -> dict[str, tuple[str, Part, InputAdapter]]:
        """Return the name, the part and a new adapter for each topic."""
        found: dict[str, tuple[str, Part, InputAdapter]] = {}
        for name, part in self.parts.items():
            if adapter := part.adapter(name, self._config):
                first = found.setdefault(adapter.topic, (name, part, adapter))[0]
                if first != name and not (part.reading and "{}" not in part.reading):
                    raise self._refusal(f"has {first} and {name}, which both use {adapter.topic}")
        return found

    def adapters(self, own: Sequence[InputAdapter]) -> list[InputAdapter]:
        """The task's `own` adapters replace those of its parts on the same topics."""
        stock = {topic: adapter for topic, (*_, adapter) in self.sensors().items()}
        return list((stock | {adapter.topic: adapter for adapter in own}).values())

    def readings(self) -> dict[str, str]:
        """Return the world's field for each topic."""
        sensors = self.sensors().items()
        return {t: f"task.{p.reading.format(name)}" for t, (name, p, _) in sensors if p.reading}

    def scenery(self) -> Scenery:
        """Return the first trial's walls. Its goal is the part so named, or the first object."""
        objects = [n for n, part in self.parts.items() if type(part).handle is not Part.handle]
        if not objects:
            return arena.scenery(self._seen)
        name = next((each for each in GOALS if each in objects), objects[0])
        x_m, y_m, radius_m = (
            float(self._fields[name].get(field, [0])[0]) for field in ("x_m", "y_m", "radius_m")
        )
        return arena.scenery(self._seen, (x_m, y_m), radius_m)._replace(goal_name=name)
