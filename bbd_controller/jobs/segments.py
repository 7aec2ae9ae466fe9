"""A long run that keeps a record from which it can go on, done elsewhere in legs.

The record comes home after each leg, so an interruption or a dead worker loses one leg at most.
"""

import math
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple, TypeAlias

from bbd_controller.core.errors import Failure, UserError
from bbd_controller.core.log import OnProgress
from bbd_controller.core.signals import Outcome
from bbd_controller.jobs.job import Plan, keep
from bbd_controller.jobs.serialization import with_original_paths

Work: TypeAlias = Callable[[Path, OnProgress], Outcome]  # It begins or resumes in that folder.
LEG_S = 20.0
_TIMES_THE_START = 10  # A leg is longer if getting back to where the last one ended takes long.


class _Pause(Exception):
    pass


class _Leg(NamedTuple):
    files: dict[str, bytes]
    share: float
    outcome: Outcome | None  # None if there is more to do.
    failure: str
    is_mistake: bool


def _leg(work: Work, files: dict[str, bytes], home: str, reached: float, leg_s: float) -> _Leg:
    began_s, end_s = time.monotonic(), math.inf

    def show(share: float, _: str) -> None:
        nonlocal end_s, reached
        if reached < share < 1:
            reached, now_s = share, time.monotonic()
            end_s = min(end_s, now_s + max(leg_s, _TIMES_THE_START * (now_s - began_s)))
            if now_s >= end_s:
                raise _Pause

    with tempfile.TemporaryDirectory() as scratch:
        keep(folder := Path(scratch), files)
        outcome, failure, is_mistake = None, "", False
        try:
            outcome = work(folder, show)
        except _Pause:
            pass
        except Failure as error:
            failure = with_original_paths(str(error).replace(scratch, home))
            is_mistake = isinstance(error, UserError)
        written = {file.name: file.read_bytes() for file in folder.iterdir()}
        return _Leg(written, reached, outcome, failure, is_mistake)


def in_segments(
    work: Work, folder: Path, record: str, tell: Callable[[float], None]
) -> Plan[Outcome]:
    files = {record: (folder / record).read_bytes()} if (folder / record).exists() else {}
    reached = 0.0
    for number in count(1):
        job = partial(_leg, work, files, str(folder), reached, LEG_S)
        leg: _Leg = (yield {(name := f"leg {number}"): [job]})[name][0]
        keep(folder, leg.files)
        if leg.failure:
            raise (UserError if leg.is_mistake else Failure)(leg.failure)
        if leg.outcome is not None:
            break
        files, reached = leg.files, leg.share
        tell(reached)
    return leg.outcome or {}
