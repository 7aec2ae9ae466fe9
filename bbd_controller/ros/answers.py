"""A node's answers to a simulation's latest ticks, which the simulator may ask for again."""

from typing import TypeVar

MAX_UNRECORDED = 64  # How many ticks a simulation may be ahead of its recorder.
_Answer = TypeVar("_Answer")


class Answers(dict[int, _Answer]):
    """By the tick's time, in nanoseconds."""

    def keep(self, time_ns: int, answer: _Answer) -> None:
        self[time_ns] = answer
        if len(self) > MAX_UNRECORDED + 1:
            del self[next(iter(self))]
