"""Types and helpers shared by the readers of the storage formats."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

MAX_RECORD_BYTES = 2**28  # Of one message, or of one chunk of them once unpacked.


class Topic(NamedTuple):
    name: str
    type_name: str  # Empty if the messages are in no ROS encoding, and so cannot be decoded.
    is_ros1: bool = False  # Stored in ROS 1's encoding. A `Bag` converts it to CDR.


Messages: TypeAlias = Iterator[tuple[Topic, int, bytes]]  # The int is the time of recording, in ns.
Wanted: TypeAlias = Callable[[Topic], bool]  # Called for each topic: whether to yield it.
OnProblem: TypeAlias = Callable[[str], None]  # Called with each problem found in the file.


class Contents:
    """The topics that a sequential reader has met in a file, and what it has had to skip."""

    def __init__(self, wanted: Wanted, on_problem: OnProblem) -> None:
        self._wanted, self.on_problem = wanted, on_problem
        self.topics: dict[int, Topic | None] = {}  # By number. An unwanted one is None.
        self.orphans = self._bad_records = 0
        self._why = ""

    def add_topic(self, number: int, topic: Topic) -> None:
        self.topics[number] = topic if self._wanted(topic) else None

    def skip_record(self, error: Exception, at: int, is_complete: bool) -> None:
        self._bad_records, self._why = self._bad_records + is_complete, f"{error}, at byte {at:,}"

    def report_losses(self) -> None:
        if self._bad_records:
            damage = f"has {self._bad_records} damaged chunks or records"
            self.on_problem(f"{damage}, which were skipped (the last: {self._why})")
        if self.orphans:
            self.on_problem(f"has {self.orphans} messages whose topic is lost, which were skipped")
