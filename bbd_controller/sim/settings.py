"""Settings of the arena and of a simulated robot's disturbances."""

import json
import zlib
from base64 import b64decode, b64encode
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, TypeAlias

import numpy as np
from pydantic import BeforeValidator, ConfigDict, PlainSerializer, ValidationInfo, field_validator

from bbd_controller.core.config import Settings, Span, setting
from bbd_controller.core.files import user_path

SERVO_LAG_S = 0.05  # An estimate: the NAO's makers give none.
MAX_WALLS, _MOST_SEGMENTS = 10_000, 1000  # Of a map, and given. Each fits a node's command line.
FARTHEST_M = 1000  # From the origin. There float32 still resolves a tenth of a millimetre.
TRACED = "arena.traced"  # The one setting that is not for people to read.
Place: TypeAlias = tuple[float, float]


def coordinates(value: Any, shape: tuple[int, ...], form: str) -> Any:
    """Return numbers, or their text, as nested lists of that shape; -1 is any length."""
    try:
        numbers = np.array(json.loads(value) if isinstance(value, str) else value, float)
    except (ValueError, TypeError, RecursionError, OverflowError):
        raise ValueError(f"should be {form}") from None
    if numbers.shape == (0,) and shape[0] < 0:
        return []
    if numbers.shape != tuple(numbers.size // shape[-1] if n < 0 else n for n in shape):
        raise ValueError(f"should be {form}")
    if not (abs(numbers) <= FARTHEST_M).all():
        raise ValueError(f"should be in metres, within {FARTHEST_M} of the origin")
    return numbers.tolist()


def _as_segments(value: Any) -> Any:
    is_blank = isinstance(value, str) and not value
    rows = coordinates([] if is_blank else value, (-1, 4), "a list of walls, each [x0, y0, x1, y1]")
    if len(rows) > _MOST_SEGMENTS:
        raise ValueError(f"should have {_MOST_SEGMENTS:,} walls at most")
    if any(row[:2] == row[2:] for row in rows):
        raise ValueError("should have two different ends for each wall")
    return rows


def _as_switch(value: Any) -> Any:
    if str(value).lower() not in ("auto", "true", "false", "yes", "no", "on", "off", "0", "1"):
        raise ValueError("should be true, false or auto")
    return value


# It is written as text, because a ROS parameter cannot be a list of lists.
_Segments = Annotated[
    tuple[tuple[float, float, float, float], ...],
    BeforeValidator(_as_segments),
    PlainSerializer(json.dumps, return_type=str, when_used="json"),
]


class Arena(Settings):
    """Solid walls, which the lidar and the camera see.

    Example:
        arena: Arena = Arena(segments=[[0, 0, 4, 0], [4, 0, 4, 3]])
    """

    model_config = ConfigDict(validate_default=True)

    walls: Annotated[bool | Literal["auto"], BeforeValidator(_as_switch)] = setting(
        "A rectangular room about the origin. auto: unless there are segments or a map.",
        default=False,
    )
    length_m: float = setting("Size of the rectangular room along x.", 0.5, 100, 7.0)
    width_m: float = setting("Size of the rectangular room along y.", 0.5, 100, 6.0)
    margin_m: float = setting("The robot and its goal are placed this far from walls.", 0, 10, 0.5)
    segments: _Segments = setting("More walls, each as [x0, y0, x1, y1] in metres.", default=())
    map: str = setting("A map_server YAML file; in a config, relative to that file.", default="")
    speckle_m2: float = setting("A lone speck up to this size on a map is noise.", 0, 1, 0.005)
    traced: str = setting("Set for you: the map's walls, for when its file is absent.", default="")

    @field_validator("map")
    @classmethod
    def _absolute(cls, name: str) -> str:
        return name and str(user_path(name).absolute())

    @field_validator("traced")
    @classmethod
    def _trace(cls, stored: str, info: ValidationInfo) -> str:
        """The walls travel with the settings: to nodes and clusters, into brain files and bags."""
        name, speckle_m2 = info.data.get("map"), info.data.get("speckle_m2")
        if not name or speckle_m2 is None:
            return ""
        from bbd_controller.sim import occupancy_map  # OpenCV loads slowly.

        source = f"{zlib.crc32(f'{name} {speckle_m2}'.encode(errors='replace')):08x}:"
        try:
            outlines_m = occupancy_map.trace(Path(name), speckle_m2)
        except occupancy_map.AbsentFileError:
            if not stored.startswith(source):
                raise
            outlines_m = _outlines_m(stored)
        return source + ";".join(b64encode(m.astype("<c8").tobytes()).decode() for m in outlines_m)

    @property
    def has_own_walls(self) -> bool:
        return bool(self.segments or self.map)

    @property
    def has_room(self) -> bool:
        """Whether it has the rectangular room."""
        return not self.has_own_walls if self.walls == "auto" else bool(self.walls)

    @property
    def has_walls(self) -> bool:
        return self.has_room or self.has_own_walls

    @property
    def outlines_m(self) -> list[np.ndarray]:
        """The closed lines round the map's free space, each as corners x + iy."""
        return _outlines_m(self.traced) if self.map else []


@lru_cache(8)
def _outlines_m(traced: str) -> list[np.ndarray]:
    try:
        lines = traced.partition(":")[2].split(";")
        outlines_m = [np.frombuffer(b64decode(line), "<c8").astype(complex) for line in lines]
        is_near = all(abs(each).max() < 2 * FARTHEST_M for each in outlines_m)
        if is_near and sum(map(len, outlines_m)) <= MAX_WALLS:
            return outlines_m
    except ValueError:
        pass
    raise ValueError("is damaged, and the map's file is absent; it should hold walls")


class WheelFaults(Settings):
    wheel_lag_s: Span = setting("Time constant with which a wheel follows its command.", 0, 10)
    wheel_gain: Span = setting("Speed reached over speed asked, drawn for each wheel.", 0, 2)


OPEN_FLOOR = Arena()
PERFECT_WHEELS = WheelFaults(wheel_lag_s=(0, 0), wheel_gain=(1, 1))


class Conditions(NamedTuple):
    """The arena and the disturbances that a task sets for its simulated body."""

    arena: Arena = OPEN_FLOOR
    wheels: WheelFaults = PERFECT_WHEELS
    servo_lag_s: tuple[float, float] = (SERVO_LAG_S, SERVO_LAG_S)  # Each trial draws one.
    is_weakened: bool = False  # The task sets the wheels' gains, and a speed limit of the base.
    seen_segments: int = 0  # Solid, and placed by the task: see sim/segments.py.
    low_segments: int = 0  # The same, but below the lidar's beam.

    @property
    def has_echoes(self) -> bool:
        """Whether there is anything for a lidar to find."""
        return self.arena.has_walls or self.seen_segments > 0


class Disturbances(WheelFaults):
    """Each trial samples one value from each range."""

    sensor_delay_s: Span = setting("Age of a range reading when it arrives.", 0, 100)
    sensor_rate_hz: Span = setting("New range readings a second, at most one a tick.", 0.1, 1000)
    range_noise_m: Span = setting("Standard deviation of the noise on each reading.", 0, 1)
    beacon_height_m: Span = setting(
        "Height of the beacon above the range sensor.", 0, 10, (0.0, 0.0)
    )
