"""Running a long evolution or training as a sequence of short jobs.

Each returns the run's checkpoint, so an interruption or a dead worker loses one segment at most.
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
from bbd_controller.jobs.job import Plan, write_files
from bbd_controller.jobs.serialization import with_original_paths

Work: TypeAlias = Callable[[Path, OnProgress], Outcome]  # Starts or resumes in that folder.
SEGMENT_S = 20.0
_RESUME_TIME_FACTOR = 10  # A segment lasts at least this many times its time to resume.


class _Pause(Exception):
    pass


class _Segment(NamedTuple):
    files: dict[str, bytes]
    fraction: float
    outcome: Outcome | None  # None if there is more to do.
    failure: str
    is_user_error: bool


def _run_segment(
    work: Work, files: dict[str, bytes], shown_folder: str, reached: float, segment_s: float
) -> _Segment:
    start_s, end_s = time.monotonic(), math.inf

    def pause_when_due(fraction: float, _: str) -> None:
        nonlocal end_s, reached
        if reached < fraction < 1:
            reached, now_s = fraction, time.monotonic()
            resuming_s = now_s - start_s if files else 0  # A new run was more likely compiling.
            end_s = min(end_s, now_s + max(segment_s, _RESUME_TIME_FACTOR * resuming_s))
            if now_s >= end_s:
                raise _Pause

    with tempfile.TemporaryDirectory() as scratch:
        write_files(folder := Path(scratch), files)
        outcome, failure, is_user_error = None, "", False
        try:
            outcome = work(folder, pause_when_due)
        except _Pause:
            pass
        except Failure as error:
            failure = with_original_paths(str(error).replace(scratch, shown_folder))
            is_user_error = isinstance(error, UserError)
        written = {file.name: file.read_bytes() for file in folder.iterdir()}
        return _Segment(written, reached, outcome, failure, is_user_error)


def in_segments(
    work: Work, folder: Path, checkpoint: str, on_progress: Callable[[float], None]
) -> Plan[Outcome]:
    saved = folder / checkpoint
    files, reached = {checkpoint: saved.read_bytes()} if saved.exists() else {}, 0.0
    for number in count(1):
        job = partial(_run_segment, work, files, str(folder), reached, SEGMENT_S)
        segment: _Segment = (yield {(name := f"segment {number}"): [job]})[name][0]
        write_files(folder, segment.files)
        if segment.failure:
            raise (UserError if segment.is_user_error else Failure)(segment.failure)
        if segment.outcome is not None:
            break
        files, reached = segment.files, segment.fraction
        on_progress(reached)
    return segment.outcome or {}
