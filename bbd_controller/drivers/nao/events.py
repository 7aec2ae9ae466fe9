"""Detects touches, bumps and falls that may end between two readings.

ALMemory.subscriber fails between qi 3 and older NAOqi, and an event's value is unreliable: a fall's
stays True. So an event is detected by a change of its timestamp.
"""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from bbd_controller.drivers.nao import memory_keys

_EVENTS = (*memory_keys.FALL_EVENTS, *memory_keys.BUMPER_EVENTS, *memory_keys.HEAD_EVENTS)
HELD_S = 0.2  # Long enough that the gate, which gets the bumpers at 25 Hz, cannot miss it.


def events_to_poll() -> Iterator[tuple[str, ...]]:
    """Yield the events to poll in each reading: all at first, then the fall and two others.

    Each event costs a call, and its timestamp persists until it is polled.
    """
    yield _EVENTS
    while True:
        for first in range(1, len(_EVENTS), 2):
            yield (_EVENTS[0], *_EVENTS[first : first + 2])


class Events:
    def __init__(self) -> None:
        self._stamps: dict[str, Any] = {}
        self._until_s: dict[str, float] = {}

    def active(
        self, stamped: Mapping[str, Any], pressed: Collection[str], now_s: float
    ) -> set[str]:
        """Return the events that are active now or were within HELD_S.

        `stamped` maps polled events to their ALMemory.getTimestamp result, or to None if never
        raised. `pressed` names the events whose switch is closed now.
        """
        happening = set(pressed)
        for name, answer in stamped.items():
            stamp = tuple(answer[1:]) if answer else self._stamps.get(name)
            if stamp != self._stamps.get(name, stamp):  # The first stamp predates this connection.
                happening.add(name)
            self._stamps[name] = stamp
        self._until_s |= dict.fromkeys(happening, now_s + HELD_S)
        return {name for name, until_s in self._until_s.items() if now_s < until_s}
