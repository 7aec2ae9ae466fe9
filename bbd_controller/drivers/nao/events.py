"""Touches, bumps and falls, which may be over before the next reading.

ALMemory.subscriber fails between qi 3 and older NAOqi, and an event's value says little: that of a
fall stays True. So an event has happened when its time stamp has changed.
"""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from bbd_controller.drivers.nao import memory_keys

_EVENTS = (*memory_keys.FALL_EVENTS, *memory_keys.BUMPER_EVENTS, *memory_keys.HEAD_EVENTS)
HELD_S = 0.2  # So that the gate, which hears of a bumper 25 times a second, cannot miss it.


def events_to_poll() -> Iterator[tuple[str, ...]]:
    """Yield those of each reading: all at first, and then the start of a fall and two others.

    Each costs a call, and its stamp keeps until its turn.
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
        """Return the events that are happening, or were within HELD_S.

        `stamped` has some events' answers to ALMemory.getTimestamp, or None for one that was
        never raised. `pressed` names those whose switch is closed now.
        """
        happening = set(pressed)
        for name, answer in stamped.items():
            stamp = tuple(answer[1:]) if answer else self._stamps.get(name)
            if stamp != self._stamps.get(name, stamp):  # The first is from before our time.
                happening.add(name)
            self._stamps[name] = stamp
        self._until_s |= dict.fromkeys(happening, now_s + HELD_S)
        return {name for name, until_s in self._until_s.items() if now_s < until_s}
