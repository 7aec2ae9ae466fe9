"""Types and helpers shared by the readers of the storage formats."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

MAX_RECORD_BYTES = 2**28  # Of one message, or of one chunk of them once unpacked.


class Topic(NamedTuple):
    name: str
    type_name: str  # Empty if the messages are in no ROS encoding, and so cannot be decoded.
    is_ros1: bool = False  # Stored in ROS 1's encoding. `Bag.messages` converts it to CDR.


Messages: TypeAlias = Iterator[tuple[Topic, int, bytes]]  # The int is the time of recording, in ns.
Wanted: TypeAlias = Callable[[Topic], bool]  # Called for each topic: whether to yield it.
OnProblem: TypeAlias = Callable[[str], None]  # Called with each problem found in the file.


def report_losses(on_problem: OnProblem, bad_records: int, why: str, orphans: int) -> None:
    if bad_records:
        on_problem(
            f"has {bad_records} damaged chunks or records, which were skipped (the last: {why})"
        )
    if orphans:
        on_problem(f"has {orphans} messages whose topic is lost, which were skipped")
