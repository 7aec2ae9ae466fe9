"""What the readers of the two storage formats have in common."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

MAX_RECORD_BYTES = 2**28  # Of one message, or of one chunk of them once unpacked.


class Topic(NamedTuple):
    name: str
    type_name: str  # Empty if the messages are not CDR, and so cannot be decoded.


Messages: TypeAlias = Iterator[tuple[Topic, int, bytes]]  # The int is the time of recording, in ns.
Wanted: TypeAlias = Callable[[Topic], bool]  # Is told of each topic, and says whether to yield it.
Complain: TypeAlias = Callable[[str], None]  # Is told what is wrong with the file.
